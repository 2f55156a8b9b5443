"""Flags a sentence that may report what only the researcher could know: a pilot, an approval, a coefficient.

The model then judges it, and reads the unflagged sentences too. All patterns are matched against folded text.
"""

import re
from functools import lru_cache

from research_plans.citations.claims import FUTURE
from shamra import text

_SUBJECTS = (
    re.compile(r"\bpilot|preliminary|استطلاعي"),
    re.compile(r"approv|clearance|permission|\birb\b|وافق"),
    re.compile(r"cronbach|alpha|α|kappa|الفا\b|ثبات"),
)
# As in "and have two experts review the guide", which is a step to take.
_ARRANGING = (
    r"(?:^|(?<=and )|(?<=then )|(?<=[,.;] ))have (?!been|already|\w+ed\b|(?:\w+ )?(?:approval|permission|clearance))"
)
_DONE = re.compile(
    rf"\b(was|were|has|(?<!will )(?<!to )(?!{_ARRANGING})have)\b|= ?0?\.[5-9]"
    r"|\b[وف]?(اجري|اجرت|اجريت|(اظهر|حصل|تم|بلغ|قام|وافق|كان)ت?)\b"
)
_PAST = re.compile(r"(?<!is )(?<!are )(?<!be )\b(\w{3,}ed|found)\b")  # In a plan's future, these are adjectives.
_CONDITION = re.compile(r"\b(once|after|until|before|if|when|unless|no|not|yet)\b|\b[وف]?(لن|لم|لا|اذا|حتي|بعد)\b")
_OWN = re.compile(r"\b(i|my|we|our|already|لدي|سبق)\b")
_PLAIN = re.compile(r"ethic|\birb\b|committee|pilot(ed|.tested| study)|اخلاقي|لجنه|دراسه استطلاعيه")
_FIGURE = re.compile(r"\d+(?:[.,٫]\d+)?")


def may_be_invented(sentence: str, own_words: str) -> bool:
    """Whether it seems to report such a thing as done, without the researcher having told us of it."""
    folded = text.fold(sentence)
    if folded.endswith(("?", "؟")) or not (subjects := {subject for subject in _SUBJECTS if subject.search(folded)}):
        return False
    if not (done := _done(folded)) or _CONDITION.search(folded, 0, done.end()):
        return False
    told_of, figures = _told(own_words)
    return not (subjects & told_of and set(_FIGURE.findall(folded)) <= figures)


def is_plain(sentence: str) -> bool:
    """Whether a flagged sentence so plainly reports an approval or a pilot that no model may clear the flag."""
    folded = text.fold(sentence)
    is_past = _DONE.search(folded) or re.search(r"\b(we|i|our)\b", folded)
    return bool(is_past and _PLAIN.search(folded)) and not FUTURE.search(folded)


def _done(folded: str) -> re.Match[str] | None:
    return _DONE.search(folded) or (None if FUTURE.search(folded) else _PAST.search(folded))


@lru_cache(maxsize=32)
def _told(own_words: str) -> tuple[set[re.Pattern[str]], set[str]]:
    """The subjects and the figures of what the researcher reported. A topic with such a word reports nothing."""
    said = (one for one in map(text.fold, text.sentences(own_words)) if _OWN.search(one) or _done(one))
    told = " ".join(one for one in said if not (_CONDITION.search(one) or FUTURE.search(one) or "need" in one))
    return {subject for subject in _SUBJECTS if subject.search(told)}, set(_FIGURE.findall(told))

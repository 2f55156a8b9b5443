"""Decides whether a paper supports a claim. Code alone can refute a figure or a quotation.

`supported` needs a model's verdict, confirmed by shared words. Too few of those prove nothing, and only send the claim
to a second reading. The thresholds were chosen on SciFact's training claims: see benchmarks/citations.py.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from discovery.values import Record
from research_plans.citations import figures, markup, passages
from research_plans.citations.claims import WHOLLY_QUOTED, Claim
from research_plans.values import Check
from shamra import text

SHORTEST_QUOTATION = 5  # Fewer words in quotation marks are usually a term.
# A claim is doubted as `little_overlap` if its source holds under a third of its subject words, and fewer than four.
LEAST_SHARE, ENOUGH_TERMS = 0.33, 4
LEAST_BORROWED = 0.15  # The share that is enough for a sentence about the student's own study: see `_borrows`.

_NEGATION = re.compile(r"\b(no|not|never|neither|cannot|failed|unable)\b(?! only)|n['’]t\b|\b[وف]?(لا|لم|لن|ليس|عدم)\b")
_UP = re.compile(r"\b(increas|higher|rais|rose|improv|enhanc|greater|better)|زياد|زاد|ارتفع|ارتفاع|تحسن")
_MORE, _LESS = re.compile(r"\bmore\b|اكثر"), re.compile(r"\b(less|fewer)\b|اقل")
_DOWN = re.compile(r"\b(decreas|lower|reduc|fell|wors|declin|impair)|انخف|نقص|تراجع|خفض")


@dataclass(frozen=True)
class Opinion:
    """A model's verdict on a claim."""

    verdict: str
    passages: Sequence[int]  # Their numbers in `passages.of`, from 1.
    translation: str = ""  # The claim in the source's language, translated without seeing the source.


def by_code(claim: Claim, records: Mapping[str, Record], own_words: str = "") -> Check:
    """Checks a claim with no model. A figure from the researcher's `own_words` need not be in any paper."""
    record, wording = records[claim.key], claim.wording
    cited = [records[key] for key in claim.keys]

    def result(verdict: str, reason: str, passage: str = "", detail: str = "") -> Check:
        return Check(claim.offset, claim.key, claim.text, verdict, reason, [passage] if passage else [], detail)

    if (whole := WHOLLY_QUOTED.fullmatch(wording)) and (passage := passages.find_quotation(whole[1], record)):
        return result("quoted", "quoted", passage)
    if not record.abstract:
        return result("unchecked", "no_abstract")
    # A missing figure or quotation could come from another of the sentence's sources that has no abstract.
    all_readable = all(other.abstract for other in cited)
    passage = ""
    for quotation in _quotations(wording):
        passage = passage or passages.find_quotation(quotation, record)
        if all_readable and not any(passages.find_quotation(quotation, other) for other in cited):
            return result("unsupported", "quotation_not_found", detail=text.shorten(quotation, 200))
    passage = passage or passages.closest(wording, record)
    if all_readable and (missing := _missing_figures(claim.attributed, cited, own_words)):
        return result("unsupported", "figure_not_found", passage, ", ".join(missing))
    if not in_other_script(wording, record) and not claim.is_about_an_absence:
        if _is_far_off(claim.own_part, claim, record):
            return result("unsupported", "unrelated")
        if _has_little_overlap(claim.own_part, record):
            return result("unsupported", "little_overlap", passage)
    return result("unchecked", "not_judged", passage)


def with_opinion(check: Check, claim: Claim, record: Record, opinion: Opinion) -> Check:
    """Combines a model's verdict with a check that code left open. Code must confirm a verdict of `supported`."""
    listed = passages.of(record)
    named = [listed[number - 1] for number in dict.fromkeys(opinion.passages) if 1 <= number <= len(listed)]
    wording = claim.own_part
    if in_other_script(claim.wording, record):
        wording = "" if in_other_script(opinion.translation, record) else opinion.translation
    if opinion.verdict == "contradicted" and named:
        return replace(check, verdict="contradicted", reason="judged", passages=named)
    is_far_off = wording and not claim.is_about_an_absence and _is_far_off(wording, claim, record)
    if opinion.verdict != "supported":
        return replace(check, verdict="unsupported", reason="judged", passages=named or check.passages)
    if named and claim.is_about_an_absence:
        return replace(check, verdict="unchecked", reason="absence", passages=named)
    if named and (_borrows(wording, claim, record) or (not is_far_off and _confirms(named, wording, claim, record))):
        return replace(check, verdict="supported", reason="judged", passages=_shown(named, claim, record))
    if is_far_off:
        return replace(check, verdict="unsupported", reason="unrelated", passages=named)
    return replace(check, verdict="unchecked", reason="unconfirmed", passages=named)


def needs_a_second_reading(check: Check) -> bool:
    """Whether a model named supporting passages, but `with_opinion` could not confirm them by shared words."""
    return check.reason in ("unrelated", "unconfirmed") and bool(check.passages)


def as_paraphrase(check: Check, claim: Claim, record: Record) -> Check:
    """Marks a claim as supported because the second reading found nothing in it that the passages do not say."""
    return replace(check, verdict="supported", reason="paraphrase", passages=_shown(check.passages, claim, record))


def without_opinion(check: Check, failure: str) -> Check:
    """Records that the model did not answer. Any doubt that code raised is kept."""
    is_doubted = check.is_faulty or not check.key
    return replace(check, reason=check.reason if is_doubted else "check_failed", failure=failure)


def in_other_script(wording: str, record: Record) -> bool:
    return text.language_of(wording) != text.language_of(record.abstract)


def _has_little_overlap(wording: str, record: Record) -> bool:
    subject = passages.subject_of(wording)
    if len(subject) < 3 or len(passages.found_in(subject, record.text)) >= ENOUGH_TERMS:
        return False
    # A word of the title says more about what a paper is on than one from its body.
    share = passages.share_found(subject, record.text) + passages.share_found(subject, record.title) / 3
    return share < LEAST_SHARE


def _is_far_off(wording: str, claim: Claim, record: Record) -> bool:
    """Whether it is `unrelated`: it has little overlap, and shares at most one subject word with the paper.

    Most paraphrases share more. A summary of several papers is `unrelated` only if it shares none.
    """
    shared = passages.found_in(passages.subject_of(wording), record.text)
    return _has_little_overlap(wording, record) and len(shared) < (1 if claim.is_shared else 2)


def _quotations(wording: str) -> list[str]:
    """Returns the pieces of each quotation, split at ellipses and bracketed insertions."""
    quoted = (found[found.lastindex or 0] for found in markup.QUOTATION.finditer(wording))
    long = (quotation for quotation in quoted if text.count_words(quotation) >= SHORTEST_QUOTATION)
    return [piece for quotation in long for piece in re.split(r"…|\.\.\.|\[.*?\]", quotation) if text.words(piece)]


def _missing_figures(wording: str, cited: Sequence[Record], own_words: str) -> list[str]:
    known = {figure for record in cited for figure in figures.available(record.text)}
    known |= {str(year) for record in cited for year in (record.year, record.hijri_year)}
    known -= figures.percentages(wording) - {f for r in cited for f in figures.available_as_percentages(r.text)}
    own, claimed = (f" {text.normalise(content)} " for content in (own_words, wording))

    def is_own(figure: str) -> bool:
        counted = re.findall(rf" {re.escape(text.normalise(figure))} \w+ ", claimed)
        return bool(counted) and all(phrase in own for phrase in counted)

    return [figure for figure in figures.stated(wording) if figure not in known and not is_own(figure)]


def _borrows(wording: str, claim: Claim, record: Record) -> bool:
    """A sentence about the student's own study takes little from its source: an idea, a scale, a method."""
    taken = passages.subject_of(wording)
    return claim.is_about_the_plan and bool(taken) and passages.share_found(taken, record.text) >= LEAST_BORROWED


def _confirms(named: Sequence[str], wording: str, claim: Claim, record: Record) -> bool:
    """Whether the passages that the model named visibly bear on the claim. `wording` is in their language, or empty."""
    passage = " ".join(named)
    shared_figures = set(filter(figures.is_distinctive, figures.stated(claim.wording))) & figures.available(passage)
    if not wording:
        return len(shared_figures) >= 2
    subject = passages.subject_of(wording) or set(text.vocabulary(wording))
    # Naming the paper's topic is not enough: what the claim says of it must be there too.
    said = subject - passages.found_in(subject, record.title)
    least = 0.1 if claim.is_shared else 0.2
    if len(said) > 1 and not shared_figures and passages.share_found(said, record.abstract) < least:
        return False
    # A passage often leaves unsaid what the title has named.
    shared = passages.found_in(subject, passage) | shared_figures
    with_title = shared | passages.found_in(subject, record.title)
    needed = 1 if claim.is_shared else min(2, len(subject))
    return bool(shared) and len(with_title) >= needed and not _reverses(wording, subject, passage)


def _reverses(wording: str, subject: set[str], passage: str) -> bool:
    """Whether the claim keeps a passage's words but negates or reverses them, which overlap alone would accept."""
    if passages.share_found(subject, passage) < 0.75:
        return False
    mine, theirs = text.fold(wording), text.fold(passage)
    cues = (_NEGATION, _UP, _DOWN, _MORE, _LESS)
    denies, up, down, more, less = ((bool(cue.search(mine)), bool(cue.search(theirs))) for cue in cues)
    near_copy = passages.share_found(passages.subject_of(passage), wording) >= 0.75
    turned = {(True, False), (False, True)}
    if near_copy and (denies == (False, True) or {more, less} == turned):
        return True
    return denies == (True, False) or {up, down} == turned


def _shown(named: Sequence[str], claim: Claim, record: Record) -> list[str]:
    """The named passages, closest first, and after them any that holds one of the claim's other figures."""
    wording, listed = claim.wording, passages.of(record)
    subject = passages.subject_of(wording)
    shown = sorted(named, key=lambda passage: (passage == listed[0], -len(passages.found_in(subject, passage))))
    for figure in filter(figures.is_distinctive, figures.stated(wording)):
        if figure not in figures.available(" ".join(shown)):
            shown += [passage for passage in listed if figure in figures.available(passage)][:1]
    return shown

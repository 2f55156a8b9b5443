"""Reads a title as its concepts: what is studied, in whom, where and how. It needs no model and no papers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from discovery.ranking import places
from discovery.ranking import title_words as lists
from discovery.ranking.title_words import Word, spelt
from shamra import text

# Both are matched against folded words, from the start of a word.
_ENGLISH_KIND = (
    r"(?:(?:qualitative|quantitative|mixed[- ]methods?|comparative|empirical|exploratory|descriptive|analytical|critical"
    r"|cross[- ]sectional|longitudinal|(?:retro|pro)spective|cohort|(?:multiple[- ])?case|case-control|field|pilot"
    r"|(?:quasi-)?experimental|correlational|phenomenological|ethnographic|narrative|grounded theory|systematic|scoping"
    r"|literature|bibliometric|doctrinal|randomi[sz]ed|controlled|observational|interview|survey|action|panel data) )"
)
_ENGLISH_STUDY = "(?:study|studies|analysis|review|trial|investigation|inquiry|exploration|survey|research|approach)"
_ENGLISH_METHOD = re.compile(
    rf"(?:(?:an? )?(?:{_ENGLISH_KIND}+{_ENGLISH_STUDY}|meta-analysis)|an? (?:study|review|survey|ethnography))"
    r"(?: and meta-analysis)?(?= (?:of|on|in|into|at|among|with|from|using|across) | $)"
)
_ARABIC_METHOD = re.compile(
    r"(?:دراسه|مقاربه|قراءه|مراجعه|بحث)(?: و?(?:ميداني|تحليلي|مقارن|تطبيقي|وصفي|قياسي|استطلاعي|استكشافي|تجريبي|شبه|نقدي"
    r"|نظري|مسحي|تاصيلي|فقهي|قانوني|سوسيولوجي|تاريخي|ارتباطي|نوعي|كمي|كيفي|عيادي|تقويمي|احصايي|منهجي|اسلوبي|سيميايي|لساني"
    r"|تداولي|اجرايي|ل?حال)ه?\b)+"
)
_EXAMPLE = frozenset(text.words("نموذجا أنموذجا"))
_SOME = frozenset(text.words("بعض عينة sample selected"))
_DETERMINERS = frozenset(text.words("the a an their its his her our"))
_ASKING = frozenset(text.words("why how what when do does did can"))
_LINKING = frozenset(text.words("amid beyond despite regarding concerning around throughout amongst داخل أثناء"))
_OF_PEOPLE = frozenset(text.words("among amongst لدى عند"))
_VIEWS = frozenset(text.words("نظر منظور اتجاهات تصورات عينة"))


@dataclass(frozen=True)
class Concepts:
    phenomena: tuple[str, ...] = ()  # What is studied, as noun phrases in the title's words.
    population: str = ""
    setting: str = ""  # A place, or a kind of institution such as "primary care", which may be subject matter too.
    method: str = ""  # Thesis wording, such as «دراسة ميدانية».


@dataclass
class _Phrase:
    start: int
    lead: list[str]  # The function words and verbs between it and the phrase before.
    words: list[Word] = field(default_factory=list)
    opens_part: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.words)

    @property
    def head(self) -> Word:
        return self.words[0 if self.words[0].is_arabic else -1]


@lru_cache(maxsize=256)
def concepts_in(title: str) -> Concepts:
    words = lists.words_of(title)
    method, located = _method(words), places.place_words(words)
    skipped = {*method, *places.period_words(words), *(at for at, word in enumerate(words) if word.key in _EXAMPLE)}
    phenomena: list[str] = []
    spans: dict[str, range] = {}
    last = ""
    for phrase in _phrases(words, skipped, located):
        role = _role(phrase, located, last, after_method=bool(method) and phrase.start > method[0] > 0)
        if role == last and role in spans and _extends(phrase, role) and phrase.start - spans[role].stop <= 3:
            spans[role] = range(spans[role].start, phrase.end)
        elif role == "setting" and (role not in spans or located.isdisjoint(spans[role])):
            some = phrase.start > 0 and words[phrase.start - 1].key == "بعض"
            spans[role] = range(phrase.start - some, phrase.end)
        elif role == "population" and role not in spans:
            spans[role] = range(phrase.start, phrase.end)
        if role == "phenomenon" or (role == "population" and not _names_people(phrase) and "with" in phrase.lead):
            phenomena.append(_as_term(_without_frames(phrase.words), words))
        last = role
    population, setting = (_as_term([words[at] for at in spans.get(r, ())], words) for r in ("population", "setting"))
    distinct = {tuple(text.terms(name)): name for name in reversed(phenomena) if text.terms(name)}
    named = tuple(name for name in dict.fromkeys(phenomena) if name in distinct.values())
    return Concepts(named, population, setting, spelt([words[at] for at in method]).lower())


def incidental_terms(title: str) -> set[str]:
    """The stems that only name a place, a period or the kind of thesis, and so are never required of a paper."""
    words = lists.words_of(title)
    incidental = {*_method(words), *places.place_words(words), *places.period_words(words)}
    incidental |= {at for at, word in enumerate(words) if _is_thesis_wording(word, words[at + 1 : at + 2])}
    incidental |= {at + 1 for at, word in enumerate(words[:-1]) if (word.key, words[at + 1].key) == ("وجهه", "نظر")}

    def stems(wanted: bool) -> set[str]:
        chosen = (word for at, word in enumerate(words) if (at in incidental) == wanted)
        return {stem for word in chosen for stem in text.terms(word.written)}

    # A title that is nothing but a place is about that place.
    return stems(True) - stems(False) if stems(False) else set()


def _is_thesis_wording(word: Word, following: list[Word]) -> bool:
    pair = (word.key, following[0].key if following else "")
    return (
        word.is_relation or word.key in {*_EXAMPLE, "بعض"} or pair in {("وجهه", "نظر"), ("عينه", "من"), ("case", "of")}
    )


def _method(words: list[Word]) -> range:
    """English thesis wording counts only where it opens the title or a subtitle: elsewhere it may be the subject."""
    for at, word in enumerate(words):
        if word.is_arabic or at == 0 or word.opens_part:
            ahead = words[at : at + 10]
            ahead = ahead[: next((n for n, later in enumerate(ahead) if n and later.opens_part), len(ahead))]
            keys = "".join(f"{w.clitic if n else ''}{w.key} " for n, w in enumerate(ahead))
            if found := (_ARABIC_METHOD if word.is_arabic else _ENGLISH_METHOD).match(keys):
                return range(at, at + len(found[0].split()))
    return range(0)


def _phrases(words: list[Word], skipped: set[int], located: set[int]) -> Iterator[_Phrase]:
    """The noun phrases: what lies between function words, verbs, clitics and punctuation."""
    phrase = _Phrase(0, [], opens_part=True)
    asks = False
    for at, word in enumerate(words):
        asks = word.key in _ASKING or (asks and not word.opens_part)
        is_verb = at not in located and _is_verb(words, at, bool(phrase.words), asks)
        links = at in skipped or is_verb or word.is_relation or word.key in _LINKING or word.is_stop_word
        links = links and not (phrase.words and _binds(words, at))
        if phrase.words and (links or _begins_a_phrase(words, at, located)):
            yield phrase
            phrase = _Phrase(at, [])
        if not phrase.words:
            if word.opens_part:
                phrase = _Phrase(at, [], opens_part=True)
            phrase.lead += [*word.clitic, *([word.key] if links else [])]
            phrase.start = at
        if not links:
            phrase.words.append(word)
        asks = asks and not is_verb
    if phrase.words:
        yield phrase


def _is_verb(words: list[Word], at: int, in_phrase: bool, asks: bool) -> bool:
    word, after = words[at], words[at + 1] if at + 1 < len(words) and not words[at + 1].gap.strip() else None
    if word.is_arabic or word.is_stop_word or not word.key.isalpha():
        return False
    before = words[at - 1] if in_phrase and not word.gap.strip() else None
    if (
        before
        and before.key in lists.PEOPLE
        and not before.is_possessive
        and (asks or word.key.endswith(("ing", "ed")))
    ):
        return True
    if not after:
        return False
    if after.key in _DETERMINERS or (before and word.key.endswith("ed") and after.is_stop_word and after.key != "and"):
        return True
    if text.stem(word.key) not in lists.VERBS:
        return False
    if word.key.endswith("ing"):
        return word.key not in ("developing", "working", "living") or (not before and at == 0) or after.is_stop_word
    is_plain = not re.search("(ion|ment|ance|ity|ive|al|er|or|ed|ysis|osis)s?$", word.key)
    return (
        is_plain and after.key != "of" and (bool(asks and before) or (at > 0 and words[at - 1].key in ("to", "that")))
    )


def _binds(words: list[Word], at: int) -> bool:
    """Whether a function word is part of a term, as in "quality of life" and «التعليم عن بعد»."""
    keys = [word.key for word in words[at - 1 : at + 2]]
    if words[at].gap.strip():
        return False
    if keys[1] == "غير" or keys[1:] == ["عن", "بعد"] or keys[:2] == ["عن", "بعد"]:
        return True
    if keys[1] != "of" or len(keys) < 3:
        return False
    left, right = words[at - 1], words[at + 1]
    if left.key in lists.NAMED_INSTITUTIONS | lists.DIVISIONS or right.key in ("color", "colour"):
        return not right.is_stop_word
    is_last = at + 2 == len(words) or words[at + 2].is_stop_word or bool(words[at + 2].gap.strip())
    is_last = is_last or _is_verb(words, at + 2, True, False)
    return is_last and not (left.among(lists.FRAMES) or right.is_stop_word or right.key in lists.PEOPLE | lists.PLACES)


def _begins_a_phrase(words: list[Word], at: int, located: set[int]) -> bool:
    before, word = words[at - 1], words[at]
    if word.gap.strip(" \"'«»“”‘’") or (before.is_possessive and (before.key in lists.PEOPLE or at - 1 in located)):
        return True
    if word.clitic == "ل":  # «الحماية القانونية للمستهلك» is one term.
        return word.among(lists.PEOPLE | lists.FRAMES | lists.INSTITUTIONS) or before.among(lists.FRAMES)
    if word.clitic == "و" and word.is_definite and at > 1:  # So is «المؤسسات الصغيرة والمتوسطة».
        return not (before.is_definite and words[at - 2].is_definite and _are_adjectives(before, word, words[at + 1 :]))
    if word.among(lists.PEOPLE) and word.is_arabic and before.among(lists.FRAMES):
        return True
    return bool(word.clitic) or (word.is_arabic and before.is_definite and word.key == "دراسه")


def _are_adjectives(first: Word, second: Word, following: list[Word]) -> bool:
    is_last = not following or not following[0].is_definite or bool(following[0].clitic)
    alike = first.key.endswith(("ي", "يه")) and first.key[-1] == second.key[-1] and second.key.endswith(("ي", "يه"))
    return second.key == "المتوسطه" or (is_last and alike)


def _names_people(phrase: _Phrase) -> bool:
    return phrase.head.among(lists.PEOPLE) if phrase.head.is_arabic else phrase.head.key in lists.PEOPLE


def _role(phrase: _Phrase, located: set[int], last: str, after_method: bool) -> str:
    lead = set(phrase.lead)
    if not _without_frames(phrase.words):
        return "views" if phrase.words[-1].key in _VIEWS else "frame"
    if _names_people(phrase) or lead & _OF_PEOPLE or (last == "views" and not lead - {"من"}):
        return "population"
    if last == "population" and not phrase.opens_part and phrase.lead in (["with"], ["living", "with"]):
        return "population"
    own = [at in located for at in range(phrase.start, phrase.end)]
    is_inside = bool(lead & places.LOCATIVES) or ("ب" in lead and not any(map(lists.is_relation, lead)))
    is_institution = phrase.head.among(lists.INSTITUTIONS | lists.DIVISIONS)
    if all(own) or (any(own) and (is_inside or after_method or (is_institution and (lead or phrase.start)))):
        return "setting"
    return "setting" if is_institution and "from" not in lead and (is_inside or after_method) else "phenomenon"


def _extends(phrase: _Phrase, role: str) -> bool:
    """Whether it goes on with the population or the setting before it: "parents of children with autism"."""
    joiners = {"of", "and", "the", "و"} | (
        {"with", "living"} if role == "population" else {*places.LOCATIVES, "ب", "ل"}
    )
    return not phrase.opens_part and set(phrase.lead) <= joiners


def _without_frames(words: list[Word]) -> list[Word]:
    if all(word.among(lists.FRAMES) or word.key in _SOME for word in words):
        return []
    while words[0].is_arabic and words[0].key in lists.FRAMES:
        words = words[1:]
    return words


def _as_term(chosen: list[Word], title: list[Word]) -> str:
    """Without the capitals that it owes only to standing in a title."""
    if not chosen or chosen[0].is_arabic:
        return spelt(chosen)
    title_case = lists.is_title_case(title)
    names = {id(title[at]) for at in places.place_words(title)}

    def cased(word: Word, written: str) -> str:
        is_name = (
            id(word) in names
            or word.key in lists.NATIONALITIES | lists.PLACES | lists.PROPER
            or (word.is_possessive and word.key not in lists.PEOPLE)
        )
        if is_name or not (title_case or word is title[0] or word.opens_part):
            return written
        return "-".join(
            part.lower() if part[1:].islower() or (len(part) > 6 and part.isupper()) else part
            for part in written.split("-")
        )

    return " ".join(cased(word, written) for word, written in zip(chosen, spelt(chosen).split(" "), strict=False))

"""Reads a title as its concepts: what is studied, in whom, where and how. It needs no model and no papers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from discovery.ranking import places
from discovery.ranking import title_words as lists
from discovery.ranking.capitals import Capitals
from discovery.ranking.title_words import Word, spelt
from shamra import text

# Both are matched against folded words, from the start of a word.
_ENGLISH_KIND = (
    r"(?:(?:qualitative|quantitative|mixed[- ]methods?|comparative|empirical|exploratory|descriptive|analytical"
    r"|critical|cross[- ]sectional|longitudinal|(?:retro|pro)spective|cohort|(?:multiple[- ])?case|case-control|field"
    r"|pilot|(?:quasi-)?experimental|correlational|phenomenological|ethnographic|narrative|grounded theory|systematic"
    r"|scoping|literature|bibliometric|doctrinal|randomi[sz]ed|controlled|observational|interview|survey|action) )"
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
_EMPTY_ALONE = frozenset(text.words("selected knowledge access lived بعض برنامج محافظة"))
_DETERMINERS = frozenset(text.words("the a an their its his her our"))
_ASKING = frozenset(text.words("why how what when do does did can"))
_LINKING = frozenset(text.words("amid beyond despite regarding concerning around throughout amongst داخل أثناء"))
_OF_PEOPLE = frozenset(text.words("among amongst لدى عند"))
_UNDER = frozenset(text.words("under بين وفق"))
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
    phenomena: list[list[Word]] = []
    spans: dict[str, list[range]] = {"population": [], "setting": []}
    last = ""
    for phrase in _phrases(words, skipped, located):
        role = _role(phrase, located, last, after_method=bool(method) and phrase.start > method[0] > 0)
        if role in spans and role == last and _extends(phrase, role) and phrase.start - spans[role][-1].stop <= 3:
            spans[role][-1] = range(spans[role][-1].start, phrase.end)
        elif role in spans:
            some = phrase.start > 0 and words[phrase.start - 1].key == "بعض"
            is_named_so = role == "population" and (last == "views" or not _OF_PEOPLE.isdisjoint(phrase.lead))
            start = phrase.end - len(_without_frames(phrase.words)) - some
            spans[role].insert(0 if is_named_so and not some else len(spans[role]), range(start, phrase.end))
        if role == "phenomenon" or (role == "population" and not _names_people(phrase) and "with" in phrase.lead):
            phenomena.append(_without_frames(phrase.words))
        last = role
    population, setting = _chosen(spans["population"], spans["setting"], words, located)
    # Whom or what else the title names is studied too: "bullying of nurses", in a study among managers.
    others = [span for span in (*spans["population"], *spans["setting"]) if span not in (population, setting)]
    phenomena += [words[span.start : span.stop] for span in others if located.isdisjoint(span)]
    as_in_prose = Capitals(words).as_in_prose
    named: dict[tuple[str, ...], str] = {}
    for chosen in phenomena:
        if not _only_refers_back(chosen):
            named.setdefault(tuple(text.terms(spelt(chosen))), as_in_prose(chosen))
    return Concepts(
        tuple(name for stems, name in named.items() if stems),
        as_in_prose(words[population.start : population.stop]),
        as_in_prose(words[setting.start : setting.stop]),
        spelt([words[at] for at in method]).lower(),
    )


def _chosen(people: list[range], sites: list[range], words: list[Word], located: set[int]) -> tuple[range, range]:
    """The population and the setting. A named place comes before a kind of place, which is then what is studied."""
    setting = next((span for span in sites if not located.isdisjoint(span)), sites[0] if sites else range(0))
    population = next(
        iter(people or [span for span in sites if span != setting and located.isdisjoint(span)]), range(0)
    )
    names = [at for at in population if at in located and not words[at].nationality]
    if names and not setting:  # «طلبة جامعة بسكرة»
        owners = (at for at in population if at < names[0] and words[at].among(lists.INSTITUTIONS))
        start = next(owners, names[0])
        setting = range(start, population.stop if words[start].is_arabic else names[-1] + 1)
    return population, setting


def _only_refers_back(words: list[Word]) -> bool:
    """Whether it ends in a pronoun, as «آليات مكافحتها» does, and so means nothing on its own."""
    last = words[-1].bare
    has_pronoun = re.fullmatch("(?!ال)...+(ها|هم|هما|ته)", last) or (
        last[-1:] == "ه" and words[-1].key[:-1] in lists.FRAMES
    )
    return len(words) <= 2 and bool(has_pronoun)


def studies_laws(title: str) -> bool:
    """Whether it is set in a body of law and names no people, so that its material is texts."""
    concepts = concepts_in(title)
    words = lists.words_of(concepts.setting)
    return bool(words) and not concepts.population and words[0 if words[0].is_arabic else -1].among(lists.LAWS)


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
        if phrase.words and (links or _begins_a_phrase(words, at, located, _names_people(phrase))):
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
    if not before and word.key.endswith(("izing", "ifying")):
        return True
    if text.stem(word.key) not in lists.VERBS:
        return False
    if word.key.endswith("ing"):
        return word.key not in ("developing", "teaching", "coping") or (at == 0 and word.key == "developing")
    is_plain = word.among(lists.PLAIN_VERBS)
    return (
        is_plain and after.key != "of" and (bool(asks and before) or (at > 0 and words[at - 1].key in ("to", "that")))
    )


def _binds(words: list[Word], at: int) -> bool:
    """Whether a function word is part of a term, as in "quality of life" and «التعليم عن بعد»."""
    keys = [word.key for word in words[at - 1 : at + 2]]
    if words[at].gap.strip():
        return False
    if keys[1] in ("غير", "غيرها") or keys[1:] in (["عن", "بعد"], ["من", "النوع"]) or keys[:2] == ["عن", "بعد"]:
        return True
    if keys[1] != "of" or len(keys) < 3:
        return False
    left, right = words[at - 1], words[at + 1]
    if left.key in lists.NAMED_INSTITUTIONS | lists.DIVISIONS or right.key in ("color", "colour"):
        return not right.is_stop_word
    ends = (
        n
        for n in range(at + 1, min(len(words), at + 6))
        if words[n].is_stop_word or words[n].gap.strip() or _is_verb(words, n, True, False)
    )
    owner = words[at + 1 : next(ends, len(words))]
    is_alone = at == 1 or words[at - 2].is_stop_word or bool(left.gap.strip()) or _is_verb(words, at - 2, True, False)
    if not owner or len(owner) > (3 if is_alone else 1) or left.among(lists.FRAMES | lists.PEOPLE | _EMPTY_ALONE):
        return False
    return not any(word.key in lists.PEOPLE | lists.PLACES for word in owner) and not owner[-1].among(
        lists.INSTITUTIONS
    )


def _begins_a_phrase(words: list[Word], at: int, located: set[int], has_people: bool) -> bool:
    before, word = words[at - 1], words[at]
    if word.gap.strip(" \"'«»“”‘’") or (before.is_possessive and (before.key in lists.PEOPLE or at - 1 in located)):
        return True
    if word.key == "غيرها":
        return False
    if word.clitic == "ل":  # «الحماية القانونية للمستهلك» is one term.
        return word.among(lists.PEOPLE | lists.FRAMES | lists.INSTITUTIONS) or before.among(lists.FRAMES) or has_people
    if word.clitic == "و" and word.is_definite and at > 1:  # So is «المؤسسات الصغيرة والمتوسطة».
        return not (before.is_definite and words[at - 2].is_definite and _are_adjectives(before, word, words[at + 1 :]))
    if word.among(lists.PEOPLE) and word.is_arabic and before.among(lists.FRAMES):  # «اتجاهات الطلبة»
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
    if last == "population" and not phrase.opens_part and phrase.lead in (["with"], ["living", "with"], ["who"]):
        return "population"
    own = [at in located for at in range(phrase.start, phrase.end)]
    is_inside = bool(lead & places.LOCATIVES) or ("ب" in lead and not any(map(lists.is_relation, lead)))
    # In English a law may be a law of nature.
    is_law = phrase.head.among(lists.LAWS) and (phrase.head.is_arabic or any(own) or "under" in lead)
    is_inside = is_inside or (is_law and bool(lead & _UNDER or last in ("setting", "frame")))
    is_institution = (
        is_law
        or phrase.head.among(lists.INSTITUTIONS)
        or (phrase.head.is_arabic and phrase.head.key in lists.DIVISIONS and any(own))
    )
    if all(own) or (any(own) and (is_inside or after_method or (is_institution and (lead or phrase.start)))):
        return "setting"
    return "setting" if is_institution and "from" not in lead and (is_inside or after_method) else "phenomenon"


def _extends(phrase: _Phrase, role: str) -> bool:
    """Whether it goes on with the population or the setting before it: "parents of children with autism"."""
    joiners = {"of", "and", "the", "و"} | (
        {"with", "living", "who"} if role == "population" else {*places.LOCATIVES, "ب", "ل"}
    )
    return not phrase.opens_part and set(phrase.lead) <= joiners


def _without_frames(words: list[Word]) -> list[Word]:
    if all(word.among(lists.FRAMES | _EMPTY_ALONE) for word in words):
        return []
    while words[0].is_arabic and (words[0].key in lists.FRAMES or [w.key for w in words[:2]] == ["تنميه", "مهارات"]):
        words = words[1:]
    return words

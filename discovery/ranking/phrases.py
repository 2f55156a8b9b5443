"""Extracts the key words and phrases of a topic or a set of papers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from discovery.ranking.clitics import Clitics
from discovery.ranking.concepts import concepts_in, incidental_terms
from discovery.ranking.key_terms import key_terms
from discovery.ranking.title_words import NUMBERED
from discovery.records.record import Record, in_script_of
from shamra import text

# Words that describe any study, and so say nothing about its subject.
GENERIC = frozenset(
    text.terms("""
    study research paper article thesis dissertation analysis investigation exploring examining assessing evaluation
    effect effectiveness impact role influence relationship factor case approach use using based new novel proposed
    result finding aim objective purpose conclusion background method methodology review systematic literature show
    showed shown found present include including provide significant different various several many one two three
    first second important high higher low well compared comparison level perspective improving enhancing understanding
    recent future need abstract author reserved elsevier published ltd et al respectively total overall
    participants sample conducted used make made suggest identified affect across multiple potential main key
    دراسة بحث ورقة بحثية مقال مقالة أطروحة تحليل تحليلية ميدانية تطبيقية أثر تأثير دور فاعلية فعالية مدى واقع علاقة
    علاقته علاقتها استخدام باستخدام تحقيق لتحقيق نموذجا أنموذجا حالة ضوء ظل إطار وجهة نظر مقترح مستوى درجة هدف هدفت
    تهدف يهدف نتائج توصلت خلصت أظهرت أهم أهمية موضوع مجال مختلف عدة عديد خاصة يعد تعد يعتبر تعتبر يمكن إبراز معرفة
    تعرف تسليط الضوء كلمات مفتاحية ملخص جانب بشكل شكل سبيل طريق وجود عدم ضرورة أصبح أصبحت عينة تكونت منهج اتبعت
    استخدمت أوصت توصي قائم قائمة
    مفهوم اهتماما بالغا أحد إحدى كبير صلة دالة إحصائيا شبه تجريبي ضابطة وصفي
    """)
)
# These name a subject in a topic only together with another word, as in التنمية المستدامة or "software development".
WEAK = frozenset(text.terms("development developing application تنمية تحسين تطوير"))

_NUMBER = re.compile(r"\d{1,5}(?:\.\d)?")
_CLAUSE_BREAK = re.compile(r"(?!(?<=\d)\.\d)[^\w\s'’\u064b-\u065f\u0670-]|\n| - ")
_NOTICE = re.compile(r"(?:Copyright:? ?)?(?:©|\([Cc]\) ?[12]\d{3}|\(PsycI).*|\bCopyright [12]\d{3}.*")
_JOINED_AND = re.compile(r"^و(?=ال)")


@dataclass(frozen=True)
class Phrase:
    words: str
    stems: tuple[str, ...]


def subject_terms(content: str) -> list[str]:
    """The distinct stems that name a subject. A topic made of general words alone keeps those."""
    every = list(dict.fromkeys(text.terms(content)))
    numbers = {term for run in runs(content) for _, stems in run for term in stems.split() if term.isdigit()}
    return [term for term in every if term not in GENERIC and (not term.isdigit() or term in numbers)] or every


def without_notice(content: str) -> str:
    """Without the publisher's notice that ends many abstracts, so that "copyright" is left to the papers about it."""
    return _NOTICE.sub("", content)


def runs(content: str, clitics: Clitics | None = None) -> Iterator[list[tuple[str, str]]]:
    """Each stretch of subject words between punctuation and function words, as (word, stem).

    A number that is part of a name is one item with the word before it: ("type 2", "type 2").
    """
    for clause in _CLAUSE_BREAK.split(without_notice(content)):
        run: list[tuple[str, str]] = []
        for written in clause.split():
            word = _JOINED_AND.sub("", written).strip("'’-")
            stems = clitics.terms(word) if clitics else text.terms(word)
            if run and _completes_a_name(run[-1][0], word):
                run[-1] = f"{run[-1][0]} {word}", " ".join([run[-1][1], *stems])
                continue
            is_subject = len(word) > 1 and any(stem not in GENERIC and not stem.isdigit() for stem in stems)
            if run and (not is_subject or _JOINED_AND.match(written)):
                yield run
                run = []
            if is_subject:
                run.append((word if _is_acronym(word) else word.lower(), " ".join(stems)))
        if run:
            yield run


def _completes_a_name(before: str, word: str) -> bool:
    if not _NUMBER.fullmatch(word):
        return False
    is_a_year = len(word) == 4 and text.western_digits(word).startswith(("19", "20"))
    is_numbered = text.fold(before).removeprefix("ال") in NUMBERED
    return is_numbered or (before.isupper() and not is_a_year) or bool(re.fullmatch(r"\d\.0", word))


def _is_acronym(word: str) -> bool:
    return word[1:] != word[1:].lower() and not (word.isupper() and sum(map(str.isalpha, word)) > 5)


def clitics_in(records: Sequence[Record], *others: str) -> Clitics:
    return Clitics([*(" ".join([record.text, *record.keywords]) for record in records), *others])


def spelt(run: Sequence[tuple[str, str]], clitics: Clitics | None = None) -> str:
    """The phrase as text, without the clitics of its first word, which belong to the sentence around it."""
    first, *others = (word for word, _ in run)
    return " ".join([clitics.bare(first) if clitics else first, *others])


def _phrase(run: Sequence[tuple[str, str]], clitics: Clitics | None = None) -> Phrase:
    return Phrase(spelt(run, clitics), tuple(stem for _, stem in run))


def topic_phrases(topic: str, clitics: Clitics | None = None) -> list[Phrase]:
    """A topic's own phrases, with long ones cut into pairs from their end."""
    found = []
    for run in runs(topic, clitics):
        cuts = [0, *range(2 + len(run) % 2, len(run), 2), len(run)]
        found += [_phrase(run[start:end], clitics) for start, end in pairwise(cuts)]
    return list({phrase.stems: phrase for phrase in found}.values())


def unmentioned(topic: str, records: Sequence[Record]) -> list[str]:
    """What the topic studies, and in whom, where no record in its language has all the words, in whatever order."""
    clitics = clitics_in(records, topic)
    held = [set(clitics.terms(" ".join([record.text, *record.keywords]))) for record in in_script_of(topic, records)]
    optional = WEAK | incidental_terms(topic)
    wanted = {words: set(clitics.terms(words)) - optional for words in _subjects(topic)}
    return [words for words, stems in wanted.items() if held and not any(stems <= some for some in held)]


def _subjects(topic: str) -> list[str]:
    """A population loses the place that it is named with, as in «طلبة جامعة بسكرة»."""
    concepts = concepts_in(topic)
    people = concepts.population.removesuffix(concepts.setting).strip()
    repeats = any(phenomenon in people for phenomenon in concepts.phenomena)
    return [
        *concepts.phenomena,
        *([people] if (" " in people or people == concepts.population != "") and not repeats else []),
    ]


def keywords(topic: str, records: Sequence[Record], most: int = 8) -> list[str]:
    """The topic's concepts, then the terms of its papers, from each language in turn."""
    chosen = {frozenset(text.terms(words)): words for words in _subjects(topic)[: most - 2]}
    by_language = [
        key_terms([record for record in records if record.language == language])
        for language in sorted({record.language for record in records})
    ]
    terms = [term for rank in zip_longest(*by_language) for term in rank if term]
    shared = [term for term in terms if len(term.about) >= (2 if len(term.stems) > 1 else 4)]
    terms = [term for term in terms if len(term.stems) > 1]
    # One paper's term says little about the topic, so it only fills a short list.
    for pool, room in ((shared, most), (terms, most - 3)):
        for term in pool:
            if (
                len(chosen) < room
                and not term.is_part_of(topic)
                and not any(term.restates(words) for words in chosen.values())
            ):
                chosen[term.stems] = term.words
    for phrase in topic_phrases(topic):
        if len(chosen) < most - 3 and not set(phrase.stems) <= WEAK | incidental_terms(topic):
            chosen.setdefault(frozenset(text.terms(phrase.words)), phrase.words)
    return list(chosen.values())

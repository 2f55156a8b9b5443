"""Extracts the key words and phrases of a topic or a set of papers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from discovery.ranking.clitics import Clitics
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
    recent future need abstract author copyright reserved elsevier published ltd et al respectively total overall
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

_CLAUSE_BREAK = re.compile(r"[^\w\s'’\u064b-\u065f\u0670-]|\n| - ")
_JOINED_AND = re.compile(r"^و(?=ال)")


@dataclass(frozen=True)
class Phrase:
    words: str
    stems: tuple[str, ...]


def subject_terms(content: str) -> list[str]:
    """The distinct stems that name a subject. A topic made of general words alone keeps those."""
    every = list(dict.fromkeys(text.terms(content)))
    return [term for term in every if term not in GENERIC and not term.isdigit()] or every


def runs(content: str, clitics: Clitics | None = None) -> Iterator[list[tuple[str, str]]]:
    """Each stretch of subject words between punctuation and function words, as (word, stem)."""
    for clause in _CLAUSE_BREAK.split(content):
        run: list[tuple[str, str]] = []
        for written in clause.split():
            word = _JOINED_AND.sub("", written).strip("'’-")
            stems = clitics.terms(word) if clitics else text.terms(word)
            is_subject = len(word) > 1 and any(stem not in GENERIC and not stem.isdigit() for stem in stems)
            if run and (not is_subject or _JOINED_AND.match(written)):
                yield run
                run = []
            if is_subject:
                run.append((word if _is_acronym(word) else word.lower(), " ".join(stems)))
        if run:
            yield run


def _is_acronym(word: str) -> bool:
    return word[1:] != word[1:].lower() and not (word.isupper() and len(word) > 5)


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
    """The topic's phrases that none of the records in its language holds."""
    clitics = clitics_in(records, topic)
    stems = [f" {' '.join(clitics.terms(record.text))} " for record in in_script_of(topic, records)]
    wanted = [phrase for phrase in topic_phrases(topic, clitics) if stems and not set(phrase.stems) <= WEAK]
    return [phrase.words for phrase in wanted if not any(f" {' '.join(phrase.stems)} " in held for held in stems)]


def recurring_phrases(records: Sequence[Record]) -> list[tuple[Phrase, set[int]]]:
    """Phrases that several records share, most prominent first, each with the positions of its records."""
    holders: dict[tuple[str, ...], set[int]] = defaultdict(set)
    spellings: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    prominence: Counter[tuple[str, ...]] = Counter()
    clitics = clitics_in(records)
    for position, record in enumerate(records):
        for content, weight in ((record.title, 1), ("\n".join(record.keywords), 2), (record.abstract, 0)):
            for run in runs(content, clitics):
                for size in (2, 3, 4):
                    for phrase in (_phrase(run[at : at + size], clitics) for at in range(len(run) - size + 1)):
                        holders[phrase.stems].add(position)
                        spellings[phrase.stems][phrase.words] += 1
                        prominence[phrase.stems] += weight
    # A phrase that is part of a longer one 80% of the time, as "support vector" is, is not a term of its own.
    pieces = {
        piece
        for stems in spellings
        for piece in (stems[:-1], stems[1:])
        if len(piece) > 1 and spellings[stems].total() >= 0.8 * spellings[piece].total()
    }
    few = len(records) < 3  # So few records share little, so any phrase of their titles and keywords counts.
    shared = [s for s in holders if (len(holders[s]) >= 2 or (few and prominence[s])) and s not in pieces]
    shared = [stems for stems in shared if len(set(stems)) == len(stems)]  # Drops repeats, as in طالبًا وطالبة.
    shared.sort(key=lambda stems: (-len(holders[stems]) - prominence[stems], stems))
    return [(Phrase(spellings[stems].most_common(1)[0][0], stems), holders[stems]) for stems in shared]


def keywords(topic: str, records: Sequence[Record], most: int = 8) -> list[str]:
    """The topic's phrases, then those of its papers, from each language in turn."""
    chosen = [phrase for phrase in topic_phrases(topic) if len(phrase.stems) > 1][: most - 3]
    by_language = [
        [phrase for phrase, _ in recurring_phrases([record for record in records if record.language == language])]
        for language in sorted({record.language for record in records})
    ]
    from_papers = [phrases[rank] for rank in range(30) for phrases in by_language if rank < len(phrases)]
    single_words = [_phrase([word]) for run in runs(topic) for word in run if word[1] not in WEAK]
    for phrase in from_papers:
        if len(chosen) < most and all(not set(phrase.stems) & set(other.stems) for other in chosen):
            chosen.append(phrase)
    for phrase in [*from_papers, *single_words]:
        if len(chosen) < most - 3 and phrase.stems not in {other.stems for other in chosen}:
            chosen.append(phrase)
    return [phrase.words for phrase in chosen]

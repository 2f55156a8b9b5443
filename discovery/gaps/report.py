"""What a set of records lacks. A gap is a statement about these records, never about the literature."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from discovery.gaps.topics import WELL_STUDIED, Subjects, Topic, vocabulary_of
from discovery.ranking import phrases
from discovery.records.record import Record
from shamra import text

FEWEST_RECORDS, MOST_ANALYSED = 10, 2000  # With fewer records, a gap cannot be told from chance.
MOST_GAPS, MOST_CLUSTERS = 12, 12
NEAREST = 4  # Papers listed with a gap that no paper mentions.
LEAST_EXPECTED = 1.0  # Two topics with no paper in common are a gap only if chance would give them this many.


@dataclass
class Gap:
    kind: str  # `under_researched`, `missing_integration` or `contradiction`.
    topics: list[str]
    papers: list[int]  # The ids of the nearest papers, or of the two that disagree.
    counts: list[int] = field(default_factory=list)  # Papers on each topic.
    passages: list[str] = field(default_factory=list)


@dataclass
class GapReport:
    size: int
    clusters: list[dict[str, Any]] = field(default_factory=list)  # `name` and `papers`.
    joint: list[list[int]] = field(default_factory=list)  # Papers on each pair of clusters.
    years: list[tuple[int, int]] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    contradictions: str = "no_model"  # Or `pending`, `assessed`, `too_few`, `not_asked`, or the code of a failure.
    failure: str = ""  # The provider's own message about that failure.


def analyse(papers: Mapping[int, Record], query: str, *, with_query_parts: bool = True) -> GapReport:
    """`papers` is by id, best first. A Boolean query's parts are synonyms, so a rare one is no gap."""
    ids, records = list(papers), list(papers.values())
    report = GapReport(len(ids), years=sorted(Counter(record.year for record in records if record.year).items()))
    if len(ids) < FEWEST_RECORDS:
        return report

    def named(positions: list[int]) -> list[int]:
        return [ids[at] for at in positions]

    subjects = Subjects(records, query)
    well_studied = subjects.well_studied()
    topics = sorted(well_studied[:MOST_CLUSTERS], key=lambda topic: -len(topic.papers))
    report.clusters = [{"name": topic.name, "papers": named(sorted(topic.papers))} for topic in topics]
    report.joint = [[len(one.papers & other.papers) for other in topics] for one in topics]
    for topic in [*_rare_parts_of(query if with_query_parts else "", subjects), *subjects.under_researched(MOST_GAPS)][
        :MOST_GAPS
    ]:
        touching = sorted(subjects.together(topic))
        nearest = touching or _nearest(subjects, topic)
        report.gaps.append(Gap("under_researched", [topic.name], named(nearest), [len(touching)]))
    for one, other in _never_combined(subjects, well_studied):
        nearest = [*_nearest(subjects, other, one.papers)[:2], *_nearest(subjects, one, other.papers)[:2]]
        counts = [len(one.papers), len(other.papers)]
        report.gaps.append(Gap("missing_integration", [one.name, other.name], named(nearest), counts))
    return report


def having_all(topics: Sequence[str], records: Sequence[Record]) -> list[int]:
    """The positions of the records with every word of these topics, which is how the report counts a gap's papers."""
    if not topics:
        return []
    clitics = phrases.clitics_in(records, *topics)
    words = set(clitics.terms(" ".join(topics)))
    return [at for at, record in enumerate(records) if words and words <= vocabulary_of(record, clitics)]


def _rare_parts_of(query: str, subjects: Subjects) -> list[Topic]:
    """The query's phrases that few records have. Another phrase must be common, or the language may be the cause."""
    parts = phrases.topic_phrases(query, subjects.clitics)
    asked = [Topic(phrase.stems, spellings=Counter([phrase.words])) for phrase in parts]
    counts = [len(subjects.together(topic)) for topic in asked]
    comparable = max(counts, default=0) >= WELL_STUDIED
    rare = (topic for topic, count in zip(asked, counts, strict=True) if comparable and count < WELL_STUDIED)
    return [topic for topic in rare if not topic.words <= phrases.WEAK]


def _never_combined(subjects: Subjects, topics: list[Topic]) -> list[tuple[Topic, Topic]]:
    """Pairs of topics that share no paper, the most surprising first. No topic is in more than three pairs."""
    apart = [
        (len(one.papers) * len(other.papers) / subjects.size, one, other)
        for one, other in combinations(topics, 2)
        if not one.papers & other.papers and text.is_arabic(one.name) == text.is_arabic(other.name)
    ]
    chosen: list[tuple[Topic, Topic]] = []
    uses: Counter[str] = Counter()
    for expected, one, other in sorted(apart, key=lambda pair: -pair[0]):
        unphrased = len(subjects.together(one, other))  # Papers that may join them in other words.
        if expected >= max(LEAST_EXPECTED, 2 * unphrased) and max(uses[one.name], uses[other.name]) < 3:
            chosen.append((one, other))
            uses.update([one.name, other.name])
    return chosen[:MOST_GAPS]


def _nearest(subjects: Subjects, topic: Topic, among: set[int] | None = None) -> list[int]:
    positions = sorted(range(subjects.size) if among is None else among)
    return sorted(positions, key=lambda at: -len(topic.words & subjects.vocabularies[at]))[:NEAREST]

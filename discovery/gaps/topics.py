"""The subjects that a set of papers is about, found without a model.

A phrase counts as a subject when authors put it in titles or keywords. Filler such as "future work" recurs too, but
only in abstracts, and once in each. So where a paper has no keywords, what its abstract repeats stands in for them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from discovery.ranking import phrases
from discovery.ranking.clitics import Clitics
from discovery.records.record import Record
from shamra import text

Stems = tuple[str, ...]
WELL_STUDIED = 5
MOST_TOPICS = 24
_NOT_A_NOUN = re.compile(r"(?:ed|ly|al|ive|ous|ble|ful|ic|ary|ent|ant)$")
# Kinds of paper and of publisher's note, which say nothing of the subject.
_ABOUT_THE_PAPER = frozenset(
    text.terms("""review survey systematic scoping literature meta overview perspective lesson insight challenge
    opportunity future direction agenda introduction editorial chapter preliminary pilot novel comprehensive exploratory
    empirical comparative bibliometric cohort retrospective prospective article controlled major priority journal
    others against achieving cross-sectional mapping off near along around across beyond behind ahead away versus
    مراجعة قراءة أنموذجا نموذجا ورقة بحثية المقال مداخلة ميدانية تحليلية مقارنة موضوع إشكالية تسليط الضوء""")
)
# Added to the query's own words, these name nothing new.
_FILLERS = frozenset(text.terms("technique model algorithm tool related based السنة الأولى الثانية الثالثة العملية"))


@dataclass
class Topic:
    stems: Stems
    holders: set[int] = field(default_factory=set)  # Positions of the papers that have it anywhere.
    titled: set[int] = field(default_factory=set)
    keyworded: set[int] = field(default_factory=set)  # As a whole keyword.
    repeated: set[int] = field(default_factory=set)
    spellings: Counter[str] = field(default_factory=Counter)

    @property
    def name(self) -> str:
        return self.spellings.most_common(1)[0][0]

    @property
    def named(self) -> set[int]:
        return self.titled | self.keyworded | self.repeated

    @property
    def words(self) -> set[str]:
        return set(" ".join(self.stems).split())


def vocabulary_of(record: Record, clitics: Clitics) -> frozenset[str]:
    return frozenset(clitics.terms(" ".join([record.text, *record.keywords])))


class Subjects:
    def __init__(self, records: Sequence[Record], query: str) -> None:
        self.clitics = clitics = phrases.clitics_in(records, query)
        self.size, self.query = len(records), set(clitics.terms(query))
        self.vocabularies = [vocabulary_of(record, clitics) for record in records]
        self.all: dict[Stems, Topic] = {}
        runs = [list(phrases.runs(record.abstract[:3000], clitics)) for record in records]
        for at, record in enumerate(records):
            self._name(at, record)
            if not record.keywords:
                counts = Counter(tuple(stem for _, stem in run[i:j]) for run in runs[at] for i, j in _spans(len(run)))
                for stems in (stems for stems, count in counts.items() if count >= (2 if len(stems) > 1 else 3)):
                    self.all.setdefault(stems, Topic(stems)).repeated.add(at)
        for at, abstract in enumerate(runs):
            for run in abstract:
                self._hold(at, run)
        self.having: dict[str, set[int]] = defaultdict(set)
        for at, vocabulary in enumerate(self.vocabularies):
            for word in vocabulary:
                self.having[word].add(at)
        pieces = self._pieces()
        self.candidates = [
            topic for topic in self.all.values() if topic.stems not in pieces and self._is_subject(topic)
        ]

    def _name(self, at: int, record: Record) -> None:
        title = (
            "" if record.abstract.startswith(record.title.rstrip("…. ")) else record.title
        )  # Only its opening words.
        for content, is_title in ((title, True), *((keyword, False) for keyword in record.keywords[:15])):
            runs = list(phrases.runs(content, self.clitics))
            for run in runs:
                for start, end in _spans(len(run)):
                    stems = tuple(stem for _, stem in run[start:end])
                    topic = self.all.setdefault(stems, Topic(stems))
                    topic.titled |= {at} if is_title else set()
                    topic.keyworded |= {at} if not is_title and len(runs) == 1 and end - start == len(run) else set()
        for content in (record.title, *record.keywords[:15]):
            for run in phrases.runs(content, self.clitics):
                self._hold(at, run)

    def _hold(self, at: int, run: list[tuple[str, str]]) -> None:
        stems = tuple(stem for _, stem in run)
        for start, end in _spans(len(run)):
            if topic := self.all.get(stems[start:end]):
                topic.holders.add(at)
                topic.spellings[phrases.spelt(run[start:end], self.clitics)] += 1

    def _pieces(self) -> set[Stems]:
        """ "Support vector" nearly always goes on, so it is only a piece of a longer term."""
        return {
            piece
            for topic in self.all.values()
            for piece in (topic.stems[:-1], topic.stems[1:])
            if piece in self.all and len(topic.named) > 1 and len(topic.named) >= 0.7 * len(self.all[piece].named)
        }

    def _is_subject(self, topic: Topic) -> bool:
        own = topic.words - self.query - phrases.WEAK - phrases.GENERIC - _FILLERS
        if (
            not own
            or topic.words & _ABOUT_THE_PAPER
            or len(topic.named) < 2
            or len(set(topic.stems)) < len(topic.stems)
        ):
            return False
        share = len(topic.named) / len(topic.holders)
        if text.is_arabic(topic.name) and not topic.keyworded:  # A term ends in a definite noun, and a verb never does.
            first, last = topic.name.split()[0], topic.name.split()[-1]
            whole = last.startswith("ال") and not first.startswith(("بال", "لل", "وال", "ي"))
            return (
                whole
                and share >= (0.25 if len(topic.stems) > 1 else 0.4)
                and (len(topic.stems) > 1 or not last.endswith(("ي", "ية")))
            )
        if len(topic.stems) > 1:
            return share >= 0.3 and not re.search("(?:ed|ly)$", topic.name)
        if len(topic.keyworded) >= 2:
            return share >= 0.4
        looks_like_a_noun = (
            not _NOT_A_NOUN.search(topic.name) and not topic.name.endswith("ing") and len(topic.name) > 2
        )
        return len(topic.named) >= 3 and share >= 0.6 and looks_like_a_noun

    def together(self, *topics: Topic) -> set[int]:
        """The papers that have all these words, in any order: the generous count, since a gap must survive it."""
        return set.intersection(*(self.having[word] for topic in topics for word in topic.words))

    def well_studied(self) -> list[Topic]:
        common = [t for t in self.candidates if WELL_STUDIED <= len(t.holders) <= max(0.6 * self.size, WELL_STUDIED)]
        # A word that most of its papers use only in passing, such as "behaviour", gives way to a sharper one.
        ranked = sorted(common, key=lambda t: (-_standing(t) * len(t.named) / len(t.holders), -len(t.stems), t.stems))
        return self._distinct(ranked, MOST_TOPICS)

    def thin(self, most: int) -> list[Topic]:
        """Named by at least two papers, and touched by fewer than five."""
        rare = [topic for topic in self.candidates if len(self.together(topic)) < WELL_STUDIED]
        rare = [topic for topic in rare if len(topic.named) >= 0.6 * len(topic.holders) and _standing(topic) >= 3]
        return self._distinct(sorted(rare, key=lambda t: (-_standing(t), -len(t.stems), t.stems)), most)

    def _distinct(self, ranked: list[Topic], most: int) -> list[Topic]:
        """Without a second name for the same papers, or a topic within another."""
        chosen: list[Topic] = []
        for topic in ranked:
            own = topic.words - self.query
            if len(chosen) < most and not any(
                own <= other.words
                or other.words - self.query <= own
                or len(topic.holders & other.holders) > 0.6 * max(len(topic.holders), len(other.holders))
                for other in chosen
            ):
                chosen.append(topic)
        return chosen


def _standing(topic: Topic) -> float:
    """How firmly authors name it. A phrase says more than a word."""
    return (len(topic.titled) + len(topic.keyworded | topic.repeated)) * (1.5 if len(topic.stems) > 1 else 1)


def _spans(length: int) -> list[tuple[int, int]]:
    return [(start, end) for start in range(length) for end in range(start + 1, min(start + 3, length) + 1)]

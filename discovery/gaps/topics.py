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
WELL_STUDIED = 5  # A topic with fewer papers is under-researched.
MOST_TOPICS = 24  # Missing integrations are sought in every pair of topics, so only the leading ones are taken.
_NOT_A_NOUN = re.compile(r"(?:ed|ly|al|ive|ous|ble|ful|ic|ary|ent|ant|ing)$")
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
    papers: set[int] = field(default_factory=set)  # Positions of the papers that have it anywhere.
    titled: set[int] = field(default_factory=set)
    keyworded: set[int] = field(default_factory=set)  # Those that have it as a whole keyword.
    repeated: set[int] = field(default_factory=set)  # Those without keywords, whose abstract repeats it.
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
    """Every phrase of up to three words that the papers name, and the `candidates` among them that are real topics."""

    def __init__(self, records: Sequence[Record], query: str) -> None:
        self.clitics = clitics = phrases.clitics_in(records, query)
        self.size, self.query = len(records), set(clitics.terms(query))
        self.vocabularies = [vocabulary_of(record, clitics) for record in records]
        self.all: dict[Stems, Topic] = {}
        runs = [list(phrases.runs(record.abstract[:3000], clitics)) for record in records]
        for at, record in enumerate(records):
            self._read_title_and_keywords(at, record)
            if not record.keywords:
                counts = Counter(tuple(stem for _, stem in run[i:j]) for run in runs[at] for i, j in _spans(len(run)))
                for stems in (stems for stems, count in counts.items() if count >= (2 if len(stems) > 1 else 3)):
                    self.all.setdefault(stems, Topic(stems)).repeated.add(at)
        for at, abstract in enumerate(runs):
            for run in abstract:
                self._count_phrases(at, run)
        self.having: dict[str, set[int]] = defaultdict(set)
        for at, vocabulary in enumerate(self.vocabularies):
            for word in vocabulary:
                self.having[word].add(at)
        pieces = self._fragments()
        self.candidates = [t for t in self.all.values() if t.stems not in pieces and self._is_subject(t)]

    def _read_title_and_keywords(self, at: int, record: Record) -> None:
        # Some sources give the abstract's opening words as the title.
        title = "" if record.abstract.startswith(record.title.rstrip("…. ")) else record.title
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
                self._count_phrases(at, run)

    def _count_phrases(self, at: int, run: list[tuple[str, str]]) -> None:
        stems = tuple(stem for _, stem in run)
        for start, end in _spans(len(run)):
            if topic := self.all.get(stems[start:end]):
                topic.papers.add(at)
                topic.spellings[phrases.spelt(run[start:end], self.clitics)] += 1

    def _fragments(self) -> set[Stems]:
        """Phrases that mostly occur inside a longer term, as "support vector" does in "support vector machine"."""
        return {
            piece
            for topic in self.all.values()
            for piece in (topic.stems[:-1], topic.stems[1:])
            if piece in self.all and len(topic.named) > 1 and len(topic.named) >= 0.7 * len(self.all[piece].named)
        }

    def _is_subject(self, topic: Topic) -> bool:
        own = topic.words - self.query - phrases.WEAK - phrases.GENERIC - _FILLERS
        repeats_a_word = len(set(topic.stems)) < len(topic.stems)
        if not own or topic.words & _ABOUT_THE_PAPER or len(topic.named) < 2 or repeats_a_word:
            return False
        share = len(topic.named) / len(topic.papers)
        if text.is_arabic(topic.name) and not topic.keyworded:  # A term ends in a definite noun, and a verb never does.
            first, last = topic.name.split()[0], topic.name.split()[-1]
            whole = last.startswith("ال") and not first.startswith(("بال", "لل", "وال", "ي"))
            if len(topic.stems) > 1:
                return whole and share >= 0.25
            return whole and share >= 0.4 and not last.endswith(("ي", "ية"))
        if len(topic.stems) > 1:
            return share >= 0.3 and not re.search("(?:ed|ly)$", topic.name)
        if len(topic.keyworded) >= 2:
            return share >= 0.4
        looks_like_a_noun = len(topic.name) > 2 and not _NOT_A_NOUN.search(topic.name)
        return len(topic.named) >= 3 and share >= 0.6 and looks_like_a_noun

    def together(self, *topics: Topic) -> set[int]:
        """The papers with all these words, in any order. It counts generously, so that a gap is not claimed wrongly."""
        return set.intersection(*(self.having[word] for topic in topics for word in topic.words))

    def well_studied(self) -> list[Topic]:
        common = [t for t in self.candidates if WELL_STUDIED <= len(t.papers) <= max(0.6 * self.size, WELL_STUDIED)]
        # A word that most of its papers use only in passing, such as "behaviour", ranks below a more specific one.
        ranked = sorted(common, key=lambda t: (-_prominence(t) * len(t.named) / len(t.papers), -len(t.stems), t.stems))
        return self._distinct(ranked, MOST_TOPICS)

    def under_researched(self, most: int) -> list[Topic]:
        """The topics that at least two papers name, and fewer than five mention."""
        rare = [topic for topic in self.candidates if len(self.together(topic)) < WELL_STUDIED]
        rare = [topic for topic in rare if len(topic.named) >= 0.6 * len(topic.papers) and _prominence(topic) >= 3]
        return self._distinct(sorted(rare, key=lambda t: (-_prominence(t), -len(t.stems), t.stems)), most)

    def _distinct(self, ranked: list[Topic], most: int) -> list[Topic]:
        """Drops a topic that covers mostly the same papers as a better one, or whose words overlap it wholly."""
        chosen: list[Topic] = []
        for topic in ranked:
            own = topic.words - self.query
            if len(chosen) < most and not any(
                own <= other.words
                or other.words - self.query <= own
                or len(topic.papers & other.papers) > 0.6 * max(len(topic.papers), len(other.papers))
                for other in chosen
            ):
                chosen.append(topic)
        return chosen


def _prominence(topic: Topic) -> float:
    """How often authors name the topic in titles and keywords. A phrase counts for more than a single word."""
    return (len(topic.titled) + len(topic.keyworded | topic.repeated)) * (1.5 if len(topic.stems) > 1 else 1)


def _spans(length: int) -> list[tuple[int, int]]:
    return [(start, end) for start in range(length) for end in range(start + 1, min(start + 3, length) + 1)]

"""Chooses the papers that a plan rests on, among those that its search found relevant."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from django.utils import translation

from discovery.values import Record, best_for_each, distinct, grades, reasons
from research_plans.agents.judge import in_turn
from research_plans.citations import abstracts, sanitiser
from research_plans.values import Choice, SearchPlan, Topic
from shamra import text
from shamra.llm.protocol import LLM, Together

_OVERVIEW = re.compile(r"\b(review|meta-analysis|survey of|a survey|overview)\b|مراجعه|دراسه نظريه|اطار مفاهيمي")
_INSTRUMENT = re.compile(r"\b(psychometric|scale development|validation of an? |measuring )|سيكومتري|بناء مقياس|تقنين")
NEAR_MISS = 0.85  # Of the relevance of the last paper that has a place.
DESCRIPTION_SHOWN, ANSWERS_SHOWN = 600, 2000  # Characters. Each of the judge's calls repeats them.
FEWEST_TO_COVER = 10  # Papers. With fewer, every place goes to the closest.


@dataclass(frozen=True)
class Chooser:
    topic: Topic
    plan: SearchPlan
    relevance: Mapping[Record, float]  # Best first.
    by_meaning: Collection[Record] = ()
    llm: LLM | None = None
    together: Together = in_turn
    rejected: list[str] = field(default_factory=list)  # Filled with the ids of those that the model finds off topic.

    def choose(self, wanted: int, settled: Sequence[Record], retracted: Sequence[Record] = ()) -> list[Choice]:
        """The papers to go with those that the user has `settled`, which are not among them.

        Those may leave no room, so a study of what the student has since narrowed the topic to gets in beyond it.
        """
        room = max(0, wanted - len(settled))
        beyond = max(0, wanted // 2 - room) if self.plan.focus else 0
        if not room + beyond:
            return []
        ranked, graded = self._judged(wanted, [*settled, *retracted])
        chosen = _covering(ranked, room)
        if beyond:
            chosen += [record for record in self._narrowed(ranked, graded) if record not in chosen][:beyond]
        return [Choice(record, ranked[record], self.reason(record, graded[record].why)) for record in chosen]

    def newcomers(self, wanted: int, held: Sequence[Record], retracted: Sequence[Record] = ()) -> list[Choice]:
        """For a written plan: the papers that it lacks, and that would now be among its best."""
        best = distinct(self.relevance, wanted)
        chooser = replace(self, relevance={record: self.relevance[record] for record in best})
        ranked, graded = chooser._judged(wanted, [*held, *retracted])
        return [Choice(record, ranked[record], self.reason(record, graded[record].why)) for record in ranked]

    def _judged(self, wanted: int, unlike: Sequence[Record]) -> tuple[dict[Record, float], dict[Record, grades.Grade]]:
        """The best distinct papers with their relevance, best first, without those that the model rejects."""
        most = to_grade(wanted) if self.llm else 2 * wanted
        shortlist = distinct(_with_abstracts_first(self.relevance), most, unlike)
        graded = dict(zip(shortlist, self._graded(shortlist), strict=True))
        scores = grades.applied([self.relevance[record] for record in shortlist], [g.level for g in graded.values()])
        self.rejected.extend(record.paper_id for record in shortlist if graded[record].level == grades.OFF_TOPIC)
        scored = zip(shortlist, scores, strict=True)
        relevance = dict(sorted(scored, key=lambda item: (-item[1], graded[item[0]].level or grades.USEFUL)))
        return {record: relevance[record] for record in _with_abstracts_first(relevance) if relevance[record]}, graded

    def _narrowed(self, ranked: Iterable[Record], graded: Mapping[Record, grades.Grade]) -> list[Record]:
        in_words = set[Record]().union(*best_for_each(list(self.relevance), self.plan.wordings, self.plan.focus))
        close = (record for record in ranked if graded[record].level != grades.BACKGROUND)
        return [record for record in close if record in in_words or graded[record].level == grades.CLOSE]

    def _graded(self, records: Sequence[Record]) -> list[grades.Grade]:
        if not self.llm:
            return [grades.Grade()] * len(records)
        answers = [text.shorten(answer, ANSWERS_SHOWN // len(self.plan.answers)) for answer in self.plan.answers]
        said = list(filter(None, [text.shorten(self.topic.description, DESCRIPTION_SHOWN), *answers]))
        subject = "\n".join([self.topic.title, *(["The student narrows it to:", *said] if said else [])])
        shown = [replace(record, abstract=" ".join(abstracts.without_notices(record))) for record in records]
        return grades.grade(self.llm, subject, shown, self.topic.language, self.together)

    def reason(self, record: Record, by_model: str = "") -> str:
        with translation.override(self.topic.language):
            wordings = [*self.plan.wordings, *self.plan.focus]
            in_words = reasons.in_words(record, wordings, by_meaning=record in self.by_meaning)
        return sanitiser.plain(by_model, self.topic.language) or in_words


def to_grade(wanted: int) -> int:
    return max(grades.GRADED, wanted * 3 // 2)


def _with_abstracts_first(records: Collection[Record]) -> list[Record]:
    """Without an abstract a paper can back no claim, so it only fills what room is left."""
    return sorted(records, key=lambda record: not record.abstract)


def _covering(ranked: Mapping[Record, float], room: int) -> list[Record]:
    """The best, except that a committee also looks for a review, a theory and an instrument.

    If they lack one of those, a paper that has it and only just missed a place takes the last.
    """
    needs = (
        lambda record: abstracts.has(_OVERVIEW, record.title),
        lambda record: abstracts.has(abstracts.THEORY, record.text),
        lambda record: abstracts.has(_INSTRUMENT, record.title),
    )
    last = min(list(ranked.values())[:room], default=0)
    near = [record for record in ranked if ranked[record] >= NEAR_MISS * last] if room >= FEWEST_TO_COVER else []
    needed = [record for has in needs if (record := next(filter(has, near), None))]
    kept = list(dict.fromkeys([*needed, *ranked]))[:room]
    return [record for record in ranked if record in kept]

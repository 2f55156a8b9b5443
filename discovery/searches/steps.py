"""A search's run. Each step stores its result, and one whose result is stored is skipped."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from django.utils import timezone

from discovery.gaps import contradictions
from discovery.gaps.report import MOST_ANALYSED, analyse
from discovery.models import Search, SourceQuery
from discovery.ranking import grades
from discovery.records.record import Record
from discovery.searches import results, rounds, storage
from discovery.searches.services import give_up_on_sources
from discovery.sources import registry
from discovery.sources.answers import Answer
from discovery.sources.protocol import CitationIndex
from shamra.llm.failures import ModelError
from shamra.providers import current
from shamra.runs import leases, parallel
from shamra.runs.leases import Lease, LeaseLost
from shamra.runs.usage import metered_model

FEWEST_ASKED = 100  # Ranking needs more to choose from than a small limit would bring.
MOST_CHAINED = 1000


def advance(lease: Lease) -> None:
    storage.sweep(lease.writing)
    lease.subject = Search.objects.filter(pk=lease.run.arguments["search"])
    if not (search := lease.subject.first()):
        raise LeaseLost
    steps = Steps(lease, search)
    if not search.for_plan and (not search.ranked_at or search.asking_again):
        steps.find()
    elif steps.stopped or not search.ranked_at:
        steps.rank()
        steps.save(ranked_at=search.ranked_at or timezone.now())
    if search.seeds and not steps.stopped:
        steps.chain()
    if not search.for_plan:
        steps.grade()
        steps.report_gaps()
    if steps.stopped:
        leases.cancel(lease.run)


class Steps:
    def __init__(self, lease: Lease, search: Search) -> None:
        self.lease, self.search = lease, search
        self.stopped = bool(lease.run.arguments.get("stopped"))  # After Stop, no source or model is called.
        # The type of venue is checked afterwards, which leaves fewer.
        wanted = max(search.limit, FEWEST_ASKED) * (1 if search.venue == "all" else 3)
        self.query = search.asked if search.is_systematic else replace(search.asked, limit=wanted)

    def save(self, **values: object) -> None:
        with self.lease.writing():
            Search.objects.filter(pk=self.search.pk).update(**values)
        vars(self.search).update(values)

    def find(self) -> None:
        search = self.search
        self.ask(search.sources if search.sources or search.is_systematic else registry.first_asked(), "database")
        self.rank()
        too_little = rounds.needs_fallback(search, search.results.filter(on_topic=True).count(), search.limit)
        may_fall_back = too_little and not (search.is_systematic or self.stopped)
        if self.ask(registry.fallback(search.sources) if may_fall_back else (), "fallback"):
            self.rank()
        to_chain = search.citation_network and not search.source_queries.filter(role="citations").exists()
        best = search.results.filter(on_topic=True)[: 10 if to_chain else 0].values_list("pk", flat=True)
        self.save(ranked_at=timezone.now(), asking_again=False, seeds=search.seeds or list(best))

    def ask(self, names: Sequence[str], role: str) -> bool:
        """Asks the sources that have not answered yet, or are to be retried. Returns whether there were any."""
        rows, number = self.search.source_queries.filter(role=role), rounds.next_number(self.search)
        with self.lease.writing():
            for name in names:
                rows.get_or_create(search=self.search, role=role, source=name, defaults={"round": number})
            if self.stopped:
                give_up_on_sources(self.search)
        rounds.ask(self.lease, self.search, due := dict.fromkeys(rows.filter(status="running"), self.query))
        return bool(due)

    def rank(self) -> None:
        """The results are out of view while their ranks are written, so that nobody screens them meanwhile."""
        search, ranked_at = self.search, self.search.ranked_at
        ranking = parallel.call(self.lease, partial(results.work_out, search))
        self.save(ranked_at=None, gaps=None)
        if ranked_at and ranking.overrules(search.hits.exclude(screening="").values_list("pk", flat=True)):
            ranking = parallel.call(self.lease, partial(results.work_out, search))
        storage.update(ranking.changed, results.DERIVED, self.lease.writing)
        storage.update(ranking.inheriting, results.DECISIONS, self.lease.writing)
        self.save(doubtful_pairs=ranking.doubtful_pairs, ranked_at=ranked_at)

    def chain(self) -> None:
        """Follows citations in OpenAlex, which takes all the seeds in one call. Other sources get what it could not."""
        seeds = [hit.record for hit in self.search.hits.filter(pk__in=self.search.seeds)]
        number, usable = rounds.next_number(self.search), registry.citation_indexes()
        for name in [name for name in usable if name in self.search.sources] or usable:
            source = registry.build(name, self.search.owner_id)
            assert isinstance(source, CitationIndex)
            if (known := [seed for seed in seeds if source.can_chain(seed)]) and self.follow(source, known, number):
                seeds = [seed for seed in seeds if seed not in known]
        self.rank()
        with self.lease.writing():
            give_up_on_sources(self.search)  # A failed run may have left queries about other seeds unfinished.
            if seeds and (last := self.search.source_queries.last()):
                warnings = {**dict(last.warnings), "unchained": str(len(seeds))}
                SourceQuery.objects.filter(pk=last.pk).update(warnings=list(warnings.items()))
            self.save(seeds=[])

    def follow(self, source: CitationIndex, seeds: list[Record], number: int, most: int = MOST_CHAINED) -> bool:
        """Follows the seeds' citations in both directions. Returns False if the source failed or withheld any."""
        query = self.query if self.search.is_systematic else replace(self.query, limit=most)
        is_forward = {self.row_for(source.name, seeds, forward, number): forward for forward in (True, False)}

        def fill(rows: rounds.Rows, answers: Sequence[Answer]) -> None:
            answers[0].take(lambda: source.chain(seeds, is_forward[rows[0]], query), query.limit)

        due = [(row,) for row in is_forward if row.status in ("running", "failed")]
        rounds.gather(self.lease, self.search, due, fill, query.limit)
        return not any(row.error or "withheld" in dict(row.warnings) for row in is_forward)

    def row_for(self, name: str, seeds: list[Record], forward: bool, number: int) -> SourceQuery:
        """Reuses the row of an earlier query for the same citations, so that they are not counted twice."""
        query = f"{'cites' if forward else 'cited by'}: {' '.join(seed.doi or seed.paper_id for seed in seeds)}"
        values = {"role": "citations", "source": name, "query": query}
        rows = self.search.source_queries.filter(**values)
        with self.lease.writing():
            rows.filter(status="failed").update(status="running", error="", detail="")
            return rows.last() or rows.create(search=self.search, round=number, **values)

    @property
    def may_use_a_model(self) -> bool:
        return bool(current.model() and self.lease.run.arguments.get("with_model", True))

    def grade(self) -> None:
        """With the results in view, a model grades the best. A systematic search leaves all judging to its screener."""
        search = self.search
        if search.is_systematic or self.stopped or search.gaps or not self.may_use_a_model:
            return
        if not (best := [hit for hit in search.results.filter(on_topic=True)[: grades.GRADED] if not hit.grade]):
            return
        asked = metered_model(self.lease, None), search.query, [hit.record for hit in best], search.language
        try:
            graded = parallel.call(self.lease, partial(grades.grade, *asked, parallel.together))
        except ModelError:  # The ranking by words stands. The gap report will name the model's failure.
            return
        for hit, grade in zip(best, graded, strict=True):
            hit.grade, hit.why = grade.level, grade.why
        storage.update(best, ["grade", "why"], self.lease.writing)
        self.rank()

    def report_gaps(self) -> None:
        search = self.search
        studies = (hit for hit in search.results.filter(on_topic=True)[:MOST_ANALYSED] if not hit.record.retracted)
        papers = parallel.call(self.lease, lambda: {hit.pk: hit.record for hit in studies})
        subject = " ".join(self.query.words) if search.is_systematic else search.query
        if (report := search.gaps) is None:
            with_parts = not search.is_systematic
            report = parallel.call(self.lease, partial(analyse, papers, subject, with_query_parts=with_parts))
            comparable = sum(bool(record.abstract) for record in papers.values()) > 1
            report.contradictions = ("pending" if comparable else "too_few") if current.model() else "no_model"
            if not self.lease.run.arguments.get("with_model", True):
                report.contradictions = "not_asked"
            self.save(gaps=report)
        if report.contradictions == "pending" and not self.stopped:
            try:
                model = metered_model(self.lease, None)
                find = partial(contradictions.find, model, papers, report, subject, search.language)
                report.gaps += parallel.call(self.lease, find)
                report.contradictions = "assessed"
            except ModelError as error:  # The search still succeeds, without contradictions.
                report.contradictions, report.failure = error.cause, error.detail
            self.save(gaps=report)

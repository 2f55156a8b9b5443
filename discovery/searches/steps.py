"""A search's run. Each step stores its result, and one whose result is stored is skipped."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial

from django.utils import timezone

from discovery.gaps import contradictions
from discovery.gaps.report import MOST_ANALYSED, GapReport, analyse
from discovery.models import Hit, Search, SourceQuery
from discovery.queries.query import Query
from discovery.records.record import Record
from discovery.searches import results, storage
from discovery.searches.services import CHAINING, give_up_on_sources
from discovery.sources import registry
from discovery.sources.answers import Answer, ask, needs_fallback
from discovery.sources.protocol import CitationIndex, Wording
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
    if not search.ranked_at or search.asking_again:
        steps.find()
    elif steps.stopped:
        steps.rank()
    if search.seeds and not steps.stopped:
        steps.chain()
    steps.report_gaps()
    if steps.stopped:
        leases.cancel(lease.run)


class Steps:
    def __init__(self, lease: Lease, search: Search) -> None:
        self.lease, self.search = lease, search
        self.stopped = bool(lease.run.arguments.get("stopped"))  # Then nobody is asked anything.
        wanted = max(search.limit, FEWEST_ASKED) * (
            1 if search.venue == "all" else 3
        )  # The venue is checked afterwards.
        self.query = search.asked if search.is_systematic else replace(search.asked, limit=wanted)

    def save(self, **values: object) -> None:
        with self.lease.writing():
            Search.objects.filter(pk=self.search.pk).update(**values)
        vars(self.search).update(values)

    def find(self) -> None:
        search = self.search
        self.ask(search.sources if search.sources or search.is_systematic else registry.first_asked(), "database")
        self.rank()
        errors = list(search.source_queries.values_list("error", flat=True))
        too_little = needs_fallback(errors, search.results.filter(on_topic=True).count(), search.limit)
        may_fall_back = too_little and not (search.is_systematic or self.stopped)
        if self.ask(registry.fallback(search.sources) if may_fall_back else (), "fallback"):
            self.rank()
        to_chain = search.citation_network and not search.source_queries.filter(role="citations").exists()
        best = search.results.filter(on_topic=True)[: 10 if to_chain else 0].values_list("pk", flat=True)
        self.save(ranked_at=timezone.now(), asking_again=False, seeds=search.seeds or list(best))

    def ask(self, names: Sequence[str], role: str) -> list[SourceQuery]:
        """Those of them that have not answered yet, and any that are to be asked again."""

        def one(answer: Answer) -> Answer:
            if answer.name not in registry.enabled():
                return replace(answer, status="failed", error="disabled")
            return ask(registry.build(answer.name, self.search.owner_id), self.query, answer)

        rows = self.search.source_queries.filter(role=role)
        with self.lease.writing():
            for name in names:
                rows.get_or_create(search=self.search, role=role, source=name)
            if self.stopped:
                give_up_on_sources(self.search)
        return self.gather(dict.fromkeys(rows.filter(status="running"), one))

    def gather(self, jobs: Mapping[SourceQuery, Callable[[Answer], Answer]]) -> list[SourceQuery]:
        """Side by side, with each source's progress saved twice a second."""
        awaited = {row: Answer(row.source, Wording(row.query)) for row in jobs}

        def show_progress() -> None:
            for row, answer in awaited.items():
                progress = {"query": answer.wording.text, "retrieved": max(row.retrieved, len(answer.found))}
                SourceQuery.objects.filter(pk=row.pk).update(**progress, reported=answer.reported or row.reported)

        def fetch(row: SourceQuery) -> int:
            """Adds to what an earlier attempt brought, which may have been screened since."""
            row.searched_at = timezone.now()
            answer = jobs[row](awaited[row])
            held = set(Hit.objects.filter(source_query=row).values_list("received__record__paper_id", flat=True))
            new = [found for paper_id, found in answer.found.items() if paper_id not in held]
            room = max(0, self.limit_of(row.role) - len(held))
            if len(new) > room and answer.status == "complete":
                answer.status = "truncated"
            return len(held) + storage.insert(row, map(storage.packed, new[:room]), self.lease.writing)

        def store(row: SourceQuery, retrieved: int) -> None:
            answer = awaited.pop(row)
            for name in ("status", "error", "detail", "warnings"):
                setattr(row, name, getattr(answer, name))
            row.query, row.limits, row.retrieved = answer.wording.text, answer.wording.limits, retrieved
            row.reported = row.reported if answer.reported is None else answer.reported
            row.translation = answer.translation or row.translation
            row.save()

        parallel.side_by_side(self.lease, {row: partial(fetch, row) for row in jobs}, store, flush=show_progress)
        return list(jobs)

    def limit_of(self, role: str) -> int:
        return MOST_CHAINED if role == "citations" and not self.search.is_systematic else self.query.limit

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
        """In OpenAlex, which takes all the papers in one call. The other sources take those that it could not."""
        seeds = [hit.record for hit in self.search.hits.filter(pk__in=self.search.seeds)]
        query = replace(self.query, limit=self.limit_of("citations"))
        usable = [name for name in CHAINING if name in registry.enabled()]
        for name in [name for name in usable if name in self.search.sources] or usable:
            source = registry.build(name, self.search.owner_id)
            assert isinstance(source, CitationIndex)
            if known := [seed for seed in seeds if source.can_chain(seed)]:
                rows = {self.row_for(name, known, forward): forward for forward in (True, False)}
                due = [row for row in rows if row.status in ("running", "failed")]
                self.gather({row: partial(_follow, source, known, rows[row], query) for row in due})
                if not any(row.error or "withheld" in dict(row.warnings) for row in rows):
                    seeds = [seed for seed in seeds if seed not in known]
        self.rank()
        with self.lease.writing():
            give_up_on_sources(self.search)  # Left by a run that failed, for other papers.
            if seeds and (last := self.search.source_queries.last()):
                warnings = {**dict(last.warnings), "unchained": str(len(seeds))}
                SourceQuery.objects.filter(pk=last.pk).update(warnings=list(warnings.items()))
            self.save(seeds=[])

    def row_for(self, name: str, seeds: list[Record], forward: bool) -> SourceQuery:
        """The same links, followed again, are not counted twice."""
        query = f"{'cites' if forward else 'cited by'}: {' '.join(seed.doi or seed.paper_id for seed in seeds)}"
        rows = self.search.source_queries.filter(role="citations", source=name, query=query)
        with self.lease.writing():
            rows.filter(status="failed").update(status="running", error="", detail="")
            return rows.last() or self.search.source_queries.create(role="citations", source=name, query=query)

    def report_gaps(self) -> None:
        search = self.search
        studies = (hit for hit in search.results.filter(on_topic=True)[:MOST_ANALYSED] if not hit.record.retracted)
        papers = parallel.call(self.lease, lambda: {hit.pk: hit.record for hit in studies})
        subject = " ".join(self.query.words) if search.is_systematic else search.query
        if search.gaps is None:
            report = parallel.call(
                self.lease, partial(analyse, papers, subject, with_query_parts=not search.is_systematic)
            )
            comparable = sum(bool(record.abstract) for record in papers.values()) > 1
            report.contradictions = ("pending" if comparable else "too_few") if current.model() else "no_model"
            if not self.lease.run.arguments.get("with_model", True):
                report.contradictions = "not_asked"
            self.save(gaps=asdict(report))
        report = GapReport.from_stored(search.gaps or {})
        if report.contradictions == "pending" and not self.stopped:
            try:
                find = partial(
                    contradictions.find, metered_model(self.lease, None), papers, report, subject, search.language
                )
                report.gaps += parallel.call(self.lease, find)
                report.contradictions = "assessed"
            except ModelError as error:  # The search stands without them.
                report.contradictions, report.failure = error.cause, error.detail
            self.save(gaps=asdict(report))


def _follow(source: CitationIndex, seeds: list[Record], forward: bool, query: Query, answer: Answer) -> Answer:
    return answer.take(lambda: source.chain(seeds, forward, query), query.limit)

"""A search's run. Each step stores its result, and one whose result is stored is skipped."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial

from django.db import connection
from django.utils import timezone

from discovery.gaps import contradictions
from discovery.gaps.report import MOST_ANALYSED, GapReport, analyse
from discovery.models import Hit, Search, SourceQuery
from discovery.queries import CitationIndex, Query, Wording
from discovery.records import Record
from discovery.search import Answer, ask, needs_fallback
from discovery.searches import results
from discovery.searches.services import CHAINING
from discovery.sources import registry
from shamra.llm.failures import ModelError
from shamra.providers import current
from shamra.runs import parallel
from shamra.runs.leases import Lease, LeaseLost
from shamra.runs.usage import metered_model

FEWEST_ASKED = 100  # Ranking needs more to choose from than a small limit would bring.
MOST_CHAINED = 1000


def advance(lease: Lease) -> None:
    if not (search := Search.objects.filter(pk=lease.run.arguments["search"]).first()):
        raise LeaseLost
    steps = Steps(lease, search)
    if not search.ranked_at:
        steps.find()
    if search.seeds:
        steps.chain()
    steps.report_gaps()


class Steps:
    def __init__(self, lease: Lease, search: Search) -> None:
        self.lease, self.search = lease, search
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
        if too_little and not search.is_systematic and (fallback := registry.fallback(search.sources)):
            self.ask(fallback, "fallback")
            self.rank()
        self.write(parallel.call(self.lease, partial(results.inherit_decisions, search)), results.DECISIONS)
        to_chain = search.citation_network and not search.source_queries.filter(role="citations").exists()
        seeds = search.results.filter(on_topic=True)[: 10 if to_chain else 0]
        self.save(ranked_at=timezone.now(), seeds=list(seeds.values_list("pk", flat=True)))

    def ask(self, names: Sequence[str], role: str) -> None:
        def one(answer: Answer) -> Answer:
            if answer.name not in registry.enabled():
                return replace(answer, status="failed", error="disabled")
            return ask(registry.build(answer.name, self.search.owner_id), self.query, answer)

        answered = set(
            self.search.source_queries.filter(role=role).exclude(status="running").values_list("source", flat=True)
        )
        self.gather([(Answer(name), one) for name in names if name not in answered], role)

    def gather(self, jobs: Sequence[tuple[Answer, Callable[[Answer], Answer]]], role: str) -> list[Answer]:
        """Side by side, with each source's progress saved twice a second."""
        with self.lease.writing():
            self.search.source_queries.filter(status="running").delete()  # Left by a run that was cut off.
            rows = [SourceQuery.objects.create(search=self.search, source=answer.name, role=role) for answer, _ in jobs]
        landed: dict[int, Answer] = {}

        def show_progress() -> None:
            for at, (answer, _job) in enumerate(jobs):
                if at not in landed:
                    SourceQuery.objects.filter(pk=rows[at].pk).update(
                        retrieved=len(answer.found), reported=answer.reported
                    )

        def store(at: int, answer: Answer) -> None:
            landed[at] = answer
            told = {
                name: getattr(answer, name)
                for name in ("status", "reported", "translation", "error", "detail", "warnings")
            }
            sent = {"query": answer.wording.text, "limits": answer.wording.limits, "retrieved": len(answer.found)}
            SourceQuery.objects.filter(pk=rows[at].pk).update(**told, **sent)
            hits = (
                Hit(search=self.search, source_query=rows[at], received=found.to_stored())
                for found in answer.found.values()
            )
            Hit.objects.bulk_create(hits)

        work = {at: partial(job, answer) for at, (answer, job) in enumerate(jobs)}
        parallel.side_by_side(self.lease, work, store, flush=show_progress)
        return list(landed.values())

    def rank(self) -> None:
        changed, doubtful = parallel.call(self.lease, partial(results.work_out, self.search))
        with self.lease.writing():
            self.write(changed, results.DERIVED)
            self.save(doubtful_pairs=doubtful, gaps=None)

    def write(self, hits: list[Hit], names: list[str]) -> None:
        """What bulk_update does, without building a CASE for each of 10,000 rows."""
        columns = [column for column in Hit._meta.fields if column.name in names]
        update = f"UPDATE discovery_hit SET {', '.join(f'{column.name} = %s' for column in columns)} WHERE id = %s"
        rows = [[*(c.get_db_prep_save(getattr(hit, c.name), connection) for c in columns), hit.pk] for hit in hits]
        with self.lease.writing(), connection.cursor() as cursor:
            cursor.executemany(update, rows)

    def chain(self) -> None:
        """In OpenAlex, which takes all the papers in one call. The other sources take those that it could not."""
        seeds = [hit.record for hit in self.search.hits.filter(pk__in=self.search.seeds)]
        limit = self.query.limit if self.search.is_systematic else MOST_CHAINED
        query = replace(self.query, limit=limit)
        usable = [name for name in CHAINING if name in registry.enabled()]
        for name in [name for name in usable if name in self.search.sources] or usable:
            source = registry.build(name, self.search.owner_id)
            assert isinstance(source, CitationIndex)
            if known := [seed for seed in seeds if source.can_chain(seed)]:
                jobs = [(Answer(name), partial(_follow, source, known, forward, query)) for forward in (True, False)]
                if not any(
                    answer.error or ("withheld", "") in answer.warnings for answer in self.gather(jobs, "citations")
                ):
                    seeds = [seed for seed in seeds if seed not in known]
        self.rank()
        with self.lease.writing():
            if seeds and (last := self.search.source_queries.last()):
                SourceQuery.objects.filter(pk=last.pk).update(warnings=[*last.warnings, ("unchained", str(len(seeds)))])
            self.save(seeds=[])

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
        if report.contradictions == "pending":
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
    listed = " ".join(seed.doi or seed.paper_id for seed in seeds)
    answer.wording = Wording(f"{'cites' if forward else 'cited by'}: {listed}")
    return answer.take(lambda: source.chain(seeds, forward, query), query.limit)

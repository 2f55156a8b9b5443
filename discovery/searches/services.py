"""Every change to a search that a user can ask for. Pages, the API and the command all come through here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import IO, Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from discovery.dedupe import same_work
from discovery.formats.faults import BadFile
from discovery.formats.reading import open_file
from discovery.gaps.report import Gap
from discovery.models import Acquisition, Hit, Paper, Search, SourceQuery
from discovery.queries import Found
from discovery.records import Record
from discovery.sources import registry
from shamra import text
from shamra.errors import BadInput, Problem
from shamra.runs import leases
from shamra.runs.models import Run

MOST_SYSTEMATIC, MOST_SEEDS, LONGEST_QUERY = 10_000, 50, 200
CHAINING = ("openalex", "semantic_scholar", "pubmed")


@dataclass
class FileSource:
    name: str
    found: list[Found]
    total: int
    unread: int = 0


@dataclass
class SearchRequest:
    """Already checked, by `SearchForm`."""

    query: str
    limit: int
    year_from: int | None = None
    year_to: int | None = None
    venue: str = "all"
    sources: list[str] = field(default_factory=list)
    citation_network: bool = False
    protocol: dict[str, str] | None = None


def read_source(name: str, file: IO[bytes]) -> FileSource:
    """An export from a database that has no API. It is counted as it is, whatever the query."""
    name = text.shorten(text.one_line(name), 200)
    try:
        reading = open_file(file)
        items = list(islice(reading.items(0), MOST_SYSTEMATIC))
        records = [
            replace(item.record, source="file", paper_id=f"file:{name}:{at}")
            for at, item in enumerate(items)
            if item.record
        ]
        if not records:
            raise BadFile("file_empty")
    except BadFile as fault:
        raise BadInput(fault.code, f"{name}: {fault}") from None
    total = reading.total if len(items) == MOST_SYSTEMATIC else len(items)
    return FileSource(name, list(map(Found, records)), total, len(items) - len(records))


@transaction.atomic
def start(
    user: User,
    request: SearchRequest,
    files: Sequence[FileSource] = (),
    parent: Search | None = None,
    relation: str = "refine",
    *,
    with_model: bool = True,
) -> Search:
    """Without `with_model`, no model looks for contradictions: the search is only to find a paper."""
    if not (request.sources or files or registry.first_asked()):
        raise BadInput("invalid_input", _("No source is enabled: check SHAMRA_SOURCES."))
    search = Search.objects.create(
        owner=user,
        **vars(request),
        language=(translation.get_language() or "en")[:2],
        weights=settings.SHAMRA_RANKING_WEIGHTS,
        parent=parent,
        relation=relation if parent else "",
        newest_paper=Paper.objects.aggregate(newest=Max("pk", default=0))["newest"],
    )
    for file in files:
        row = SourceQuery.objects.create(
            search=search,
            source=file.name,
            role="file",
            status="truncated" if file.total > MOST_SYSTEMATIC else "complete",
            reported=file.total,
            retrieved=len(file.found),
            warnings=[("unread", str(file.unread))] if file.unread else [],
        )
        Hit.objects.bulk_create(
            Hit(search=search, source_query=row, received=found.to_stored()) for found in file.found
        )
    return _queue(search, with_model=with_model)


def _queue(search: Search, *, with_model: bool = True) -> Search:
    arguments = {"search": search.pk, "with_model": with_model}
    search.run = Run.objects.create(user=search.owner, kind="search", arguments=arguments)
    search.save(update_fields=["run"])
    return search


def _same_request(search: Search) -> SearchRequest:
    return SearchRequest(**{name: getattr(search, name) for name in SearchRequest.__dataclass_fields__})


def run_again(search: Search) -> Search:
    """As a new search, so that the earlier one stays as it was reported."""
    files = [
        FileSource(
            row.source,
            [Found.from_stored(hit.received) for hit in search.hits.filter(source_query=row)],
            row.reported or 0,
            int(dict(row.warnings).get("unread", 0)),
        )
        for row in search.source_queries.filter(role="file")
    ]
    return start(search.owner, _same_request(search), files, search, "rerun")


def gap_of(search: Search, number: int) -> Gap:
    gaps = (search.gaps or {}).get("gaps", [])
    if not 0 <= number < len(gaps):
        raise Problem("not_found", _("This search has no such gap."), status=404)
    return Gap(**gaps[number])


def topic_of(search: Search, gap: Gap | None = None) -> str:
    """The search's subject in plain words, narrowed to a gap."""
    subject = search.query
    if search.is_systematic:
        protocol = search.protocol or {}
        subject = protocol.get("title") or protocol.get("question") or " ".join(search.asked.words[:8])
    added = [topic for topic in (gap.topics if gap else ()) if not set(text.terms(topic)) <= set(text.terms(subject))]
    return text.one_line(f"{subject}: {' + '.join(added)}" if added else subject)


def try_gap(search: Search, number: int) -> Search:
    """A search aimed at the gap, with no limits on years or venue."""
    gap = gap_of(search, number)
    context = search.asked.words[:3] if gap.kind == "under_researched" else []
    words = dict.fromkeys([*" ".join(gap.topics).lower().split(), *context])
    request = SearchRequest(text.shorten(" ".join(words), LONGEST_QUERY), 100, sources=search.sources)
    return start(search.owner, request, parent=search, relation="gap")


@transaction.atomic
def follow_citations(search: Search, hit_ids: Collection[int] = ()) -> Search:
    """Of the chosen results, or of the top 10."""
    search = Search.objects.get(pk=search.pk)
    if search.is_busy or not search.ranked_at:
        raise Problem("still_running", _("Wait until the search has finished."), status=409)
    if not set(CHAINING) & set(registry.enabled()):
        raise BadInput(
            "invalid_input", _("Citations are followed in OpenAlex, Semantic Scholar or PubMed, and none is enabled.")
        )
    chosen = search.results.filter(pk__in=hit_ids) if hit_ids else search.results[:10]
    search.seeds = list(chosen.values_list("pk", flat=True))
    if not 0 < len(search.seeds) <= MOST_SEEDS:
        raise BadInput("invalid_input", _("Choose 1 to 50 of this search's results."))
    search.save(update_fields=["seeds"])
    return _queue(search)


def cancel(search: Search) -> None:
    if search.run:
        leases.cancel(search.run)


@transaction.atomic
def retry(search: Search) -> Search:
    """Asks the sources that failed or had not answered. One whose records have been screened stays as it is."""
    search = Search.objects.get(pk=search.pk)
    if search.is_busy:
        return search
    screened = search.hits.exclude(screening="").values("source_query")
    failed = search.source_queries.filter(status="failed", role__in=("database", "fallback")).exclude(pk__in=screened)
    if failed.exists():
        failed.delete()
        search.ranked_at = None
        search.save(update_fields=["ranked_at"])
    elif search.status == "done":
        raise Problem("nothing_to_retry", _("There is no failed source to ask again."), status=409)
    return _queue(search)


@transaction.atomic
def delete(search: Search) -> None:
    cancel(search)
    search.hits.all().delete()
    search.delete()


def decide(hit: Hit, stage: str, decision: str, reason: str = "", study: str | None = None) -> None:
    """An empty decision takes the earlier one back. Screening anew also takes back what followed from it."""
    allowed = {"screening": ("", "include", "exclude"), "full_text": ("", "include", "exclude", "not_retrieved")}
    reason = text.shorten(text.one_line(reason), 300)
    if decision not in allowed.get(stage, ()):
        raise BadInput("invalid_input", _("There is no such decision at this stage."))
    if stage == "full_text" and hit.screening != "include":
        raise BadInput("invalid_input", _("Only a record that passed screening can be assessed."))
    if stage == "full_text" and decision == "exclude" and not reason:
        raise BadInput("invalid_input", _("PRISMA asks for the reason why a full text is excluded."))
    if (stage, decision) == ("screening", hit.screening) and decision == "include":
        return
    changes: dict[str, Any] = {"full_text": "", stage: decision, "reason": reason if decision == "exclude" else ""}
    changes |= {} if study is None else {"study": text.shorten(text.one_line(study), 200)}
    Hit.objects.filter(pk=hit.pk).update(**changes, decided_at=timezone.now())


@transaction.atomic
def enqueue(user: User, hits: Sequence[Hit]) -> int:
    """Returns how many were not in the acquisition queue already."""
    queued: dict[str, list[Record]] = {}
    for item in Acquisition.objects.filter(owner=user):
        queued.setdefault(text.normalise(item.record.title), []).append(item.record)
    new = [
        hit
        for hit in hits
        if not any(same_work(hit.record, r) for r in queued.get(text.normalise(hit.record.title), ()))
    ]
    return len(Acquisition.objects.bulk_create(Acquisition(owner=user, found=hit.found.to_stored()) for hit in new))

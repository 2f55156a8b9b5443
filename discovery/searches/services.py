"""Starting, stopping and deleting a search. Pages, the API and the command all come through here."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, islice
from typing import IO

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from discovery.formats.errors import BadFile
from discovery.formats.readers import open_file
from discovery.gaps.report import Gap
from discovery.models import Hit, Paper, Search, SourceQuery
from discovery.records.record import Found
from discovery.searches import storage
from discovery.sources import registry
from shamra import stored, text
from shamra.database import locks
from shamra.errors import BadInput, Problem
from shamra.runs import leases
from shamra.runs.execution import execute_here
from shamra.runs.models import Run

MOST_SYSTEMATIC, MOST_SEEDS, LONGEST_QUERY = 10_000, 50, 200
MOST_FILES, MOST_IN_FILES = 100, 300_000
RANKED_AT_ONCE = 2000  # After Stop, up to this many hits are ranked in the request, without waiting for a worker.


@dataclass
class FileSource:
    name: str
    records: Iterable[str]  # As `storage.packed` gives them.
    kept: int
    total: int
    unread: int = 0
    digest: str = ""


@dataclass
class SearchRequest:
    """What a search asks for, after `SearchForm` has checked it."""

    query: str
    limit: int
    year_from: int | None = None
    year_to: int | None = None
    venue: str = "all"
    sources: list[str] = field(default_factory=list)
    citation_network: bool = False
    protocol: dict[str, str] | None = None
    gap_topics: list[str] = field(default_factory=list)


def read_source(name: str, file: IO[bytes]) -> FileSource:
    """Reads an export from a database that has no API. All of its records count, whatever the query."""
    name = text.shorten(text.one_line(name), 200)
    try:
        reading = open_file(file)
        items = [
            item.record and storage.packed(Found(replace(item.record, source="file", paper_id=f"file:{name}:{at}")))
            for at, item in enumerate(islice(reading.items(0), MOST_SYSTEMATIC))
        ]
        if not (records := [item for item in items if item]):
            raise BadFile("file_empty")
    except BadFile as fault:
        raise BadInput(fault.code, f"{name}: {fault}") from None
    total = reading.total if len(items) == MOST_SYSTEMATIC else len(items)
    return FileSource(name, records, len(records), total, len(items) - len(records), _digest(records))


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _with_unique_names(files: Sequence[FileSource]) -> Iterator[FileSource]:
    """Numbers files that share a name. Many databases call theirs export.ris, and each must count as its own source."""
    taken = set(registry.LABELS)
    given = taken | {file.name for file in files}
    for file in files:
        if file.name in taken:
            name = next(name for n in count(2) if (name := f"{file.name[:190]} ({n})") not in given | taken)
            file = replace(file, name=name, records=map(partial(_in_file, name), file.records))
        taken.add(file.name)
        yield file


def _in_file(name: str, packed: str) -> str:
    found = stored.load(Found, json.loads(packed))
    paper_id = f"file:{name}:{found.record.paper_id.rpartition(':')[2]}"
    return storage.packed(replace(found, record=replace(found.record, paper_id=paper_id)))


def start(
    user: User,
    request: SearchRequest,
    files: Sequence[FileSource] = (),
    parent: Search | None = None,
    relation: str = "refine",
    *,
    with_model: bool = True,
    submission: str = "",
) -> Search:
    """Without `with_model`, no model looks for contradictions: the search is only to find a paper.

    `submission` is the id of the form. If the same form is sent twice, the search that it first made is returned.
    """
    if not (request.sources or files or registry.first_asked()):
        raise BadInput("invalid_input", _("No source is enabled: check SHAMRA_SOURCES."))
    if len(files) > MOST_FILES or sum(file.kept for file in files) > MOST_IN_FILES:
        raise BadInput("invalid_input", _("A search takes up to 100 files, with 300,000 records in all."))
    asked = [submission, vars(request), [file.digest for file in files], parent and parent.pk, relation]
    search = Search(
        owner=user,
        **vars(request),
        language=(translation.get_language() or "en")[:2],
        weights=settings.SHAMRA_RANKING_WEIGHTS,
        parent=parent,
        relation=relation if parent else "",
        submission=submission and _digest(asked),
        newest_paper=Paper.objects.aggregate(newest=Max("pk", default=0))["newest"],
    )
    while earlier := _save_once(search):
        if complete := storage.once_stored(earlier):
            return complete
    try:
        for file in _with_unique_names(files):
            _store(search, file)
        with storage.storing(search):
            search.hidden, search.hidden_at = "", None
            search.save(update_fields=["hidden", "hidden_at"])
            return _queue(search, with_model=with_model)
    except Exception:
        storage.remove(search)
        raise


@transaction.atomic
def _save_once(search: Search) -> Search | None:
    """Saves the search as hidden. If the same form has already made a search, it returns that one instead."""
    locks.hold(User.objects.filter(pk=search.owner_id))
    repeated = Search.objects.filter(owner=search.owner_id, submission=search.submission)
    if search.submission and (earlier := repeated.first()):
        return earlier
    if search.parent:
        storage.locked(search.parent)
    search.hidden, search.hidden_at = "storing", timezone.now()
    search.save()
    return None


def _store(search: Search, file: FileSource) -> None:
    with storage.storing(search):
        row = search.source_queries.create(
            source=file.name,
            role="file",
            status="truncated" if file.total > MOST_SYSTEMATIC else "complete",
            reported=file.total,
            retrieved=file.kept,
            warnings=[("unread", str(file.unread))] if file.unread else [],
        )
    if storage.insert(row, file.records, partial(storage.storing, search)) < file.kept:
        raise storage.gone()  # The search that the records were being copied from has been deleted.


def _queue(search: Search, *, with_model: bool = True, stopped: bool = False) -> Search:
    arguments = {"search": search.pk, "with_model": with_model, "stopped": stopped}
    search.run = Run.objects.create(user=search.owner, kind="search", arguments=arguments)
    search.save(update_fields=["run"])
    return search


def run_again(search: Search, submission: str = "") -> Search:
    """Repeats it as a new search, so that the earlier one stays as it was reported."""
    _refuse_if_for_plan(search)
    files = []
    for row in search.source_queries.filter(role="file"):
        unread = int(dict(row.warnings).get("unread", 0))
        files.append(FileSource(row.source, storage.packed_in(row), row.retrieved, row.reported or 0, unread))
    request = SearchRequest(**{name: getattr(search, name) for name in SearchRequest.__dataclass_fields__})
    return start(search.owner, request, files, search, "rerun", submission=submission)


def gap_of(search: Search, number: int) -> Gap:
    gaps = search.gaps.gaps if search.gaps else []
    if not 0 <= number < len(gaps):
        raise Problem("not_found", _("This search has no such gap."), status=404)
    return gaps[number]


def topic_of(search: Search, gap: Gap | None = None) -> str:
    """The search's subject in plain words, narrowed to a gap."""
    subject = search.query
    if search.is_systematic:
        protocol = search.protocol or {}
        subject = protocol.get("title") or protocol.get("question") or " ".join(search.asked.words[:8])
    added = [topic for topic in (gap.topics if gap else ()) if not set(text.terms(topic)) <= set(text.terms(subject))]
    return text.one_line(f"{subject}: {' + '.join(added)}" if added else subject)


def search_gap(search: Search, number: int, submission: str = "") -> Search:
    """Starts a search that tests the gap, with no limits on years or venue."""
    gap = gap_of(search, number)
    context = search.asked.words[:3] if gap.kind == "under_researched" else []
    words = dict.fromkeys([*" ".join(gap.topics).lower().split(), *context])
    query = text.shorten(" ".join(words), LONGEST_QUERY)
    request = SearchRequest(query, 100, sources=search.sources, gap_topics=gap.topics)
    return start(search.owner, request, parent=search, relation="gap", submission=submission)


@transaction.atomic
def follow_citations(search: Search, hit_ids: Collection[int] = ()) -> Search:
    """Queues citation chaining from the chosen results, or else from the top 10."""
    search = storage.locked(search)
    chosen = search.chosen(hit_ids) if hit_ids else search.results[:10]
    seeds = list(chosen.values_list("pk", flat=True))
    if search.is_busy and seeds and seeds == search.seeds:  # The same request was sent twice.
        return search
    if search.is_busy or not search.ranked_at:
        raise storage.unfinished()
    if not registry.citation_indexes():
        message = _("Citations are followed in OpenAlex, Semantic Scholar or PubMed, and none is enabled.")
        raise BadInput("invalid_input", message)
    if not 0 < len(seeds) <= MOST_SEEDS:
        raise BadInput("invalid_input", _("Choose 1 to 50 of this search's results."))
    search.seeds = seeds
    search.save(update_fields=["seeds"])
    return _queue(search)


def cancel(search: Search) -> None:
    """What the sources have given so far is still ranked and shown."""
    with transaction.atomic():
        search = storage.locked(search)
        if not search.run or not search.is_busy or search.is_stopping:
            return
        leases.cancel(search.run)
        give_up_on_sources(search)
        if search.is_ranked or not search.hits.exists():
            return
        _queue(search, stopped=True)
    if not search.hits.all()[RANKED_AT_ONCE:].exists():
        execute_here(search.run.pk)


def give_up_on_sources(search: Search) -> None:
    for row in search.source_queries.filter(status="running"):
        retrieved = Hit.objects.filter(source_query=row).count()
        SourceQuery.objects.filter(pk=row.pk).update(status="failed", error="stopped", detail="", retrieved=retrieved)


@transaction.atomic
def retry(search: Search) -> Search:
    """Asks the sources that failed or had not answered. What they had given stays, with its decisions."""
    search = storage.locked(search)
    if search.is_busy:
        return search
    failed = search.source_queries.filter(status="failed", role__in=("database", "fallback"))
    if not search.for_plan and failed.update(status="running", error="", detail=""):
        search.asking_again = True
        search.save(update_fields=["asking_again"])
    elif search.status == "done":
        raise Problem("nothing_to_retry", _("There is no failed source to ask again."), status=409)
    return _queue(search)


def delete(search: Search) -> None:
    _refuse_if_for_plan(search)
    storage.remove(search)


def _refuse_if_for_plan(search: Search) -> None:
    if search.for_plan:
        advice = _("Start the plan again to search again, or delete the plan to delete its search.")
        raise Problem("belongs_to_plan", _("This search belongs to a plan."), advice, status=409)

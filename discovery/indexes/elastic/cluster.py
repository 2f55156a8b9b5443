"""Searches the cluster, and keeps it in step with the database.

Each change is sent with the id of its IndexChange row as its version, so a late request cannot undo a newer change.
"""

import hashlib
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from discovery.indexes.elastic import bodies
from discovery.indexes.elastic.transport import ClusterError, reason_of, send
from discovery.indexes.scope import Hits, Scope
from discovery.models import IndexChange, Paper, transactions
from shamra.batches import in_groups
from shamra.database.search_cluster import ClusterConfig

BATCH = 500
SEARCH_SECONDS = 10
BRIEF_SECONDS = 5
Json = dict[str, Any]


class Cluster:
    def __init__(self, config: ClusterConfig) -> None:
        self.config = config

    def matches(self, terms: list[str], scope: Scope, limit: int) -> Hits:
        """The papers in scope that have any of the stems, best first. Check `is_built` before calling it."""
        arabic, english = self.config.aliases
        names = {"ar": arabic, "en": english}.get(scope.language, f"{arabic},{english}")
        counted = self._search(f"{arabic},{english}", bodies.statistics(terms, scope))["aggregations"]
        reply = self._search(names, bodies.query(terms, counted, scope, limit))
        return [(int(hit["_id"]), hit["_score"]) for hit in reply["hits"]["hits"]]

    def _search(self, names: str, body: Json) -> Any:
        path = f"/{names}/_search?allow_partial_search_results=false"
        try:
            return self._post(path, body, SEARCH_SECONDS)
        except ClusterError as error:
            if error.code == "index_unreachable":
                raise
        return self._post(path, body, SEARCH_SECONDS)  # A search during an alias swap can find its index gone.

    def _post(self, path: str, body: Json | list[Json], timeout: float = 60) -> Any:
        if not (reply := send(self.config, "POST", path, body, timeout)):
            raise ClusterError("index_missing")
        return reply

    def _indexes_behind(self, alias: str, timeout: float = 60) -> dict[str, Json]:
        """The alias's indexes by name, each with its metadata: the database that it was built from, and its format."""
        found = send(self.config, "GET", f"/{alias}/_mapping", timeout=timeout) or {}
        built = {name: _metadata(index) for name, index in found.items()}
        if alias in built or not all("shamra" in label for label in built.values()):
            raise ClusterError("index_taken", alias)
        return built

    def is_built(self, timeout: float = 60) -> bool:
        behind = [self._indexes_behind(alias, timeout) for alias in self.config.aliases]
        if {label["shamra"] for indexes in behind for label in indexes.values()} - {_database()}:
            raise ClusterError("index_foreign")  # Its ids would name the wrong papers.
        return all(map(_are_usable, behind))

    def catch_up(self, timeout: float = 60) -> None:
        """Send every change that is waiting, or build the indexes if there are none."""
        if not self.is_built(BRIEF_SECONDS):
            try:
                self.rebuild(lambda done: None, replacing=False)
            except ClusterError:
                if not self.is_built(BRIEF_SECONDS):  # Otherwise another process was quicker.
                    raise
        self._send_changes(sorted(_change_ids(sent=False)), timeout)

    def rebuild(self, progress: Callable[[int], None], *, replacing: bool = True) -> int:
        """Fill new indexes beside the old, then move both aliases in one step."""
        aliases, moment = self.config.aliases, time.time_ns()
        for alias in aliases:
            self._indexes_behind(alias)  # Raises if the name is someone else's.
        covered = _change_ids()  # Not just the last: a lower id may still be committed.
        fresh = [f"{alias}-{moment}" for alias in aliases]
        try:
            for name in fresh:
                if not send(self.config, "PUT", f"/{name}", bodies.definition(_database())):
                    raise ClusterError("index_unreachable", "HTTP 404")
            done = self._fill(fresh, progress)
            self._swap(fresh, replacing)
        except BaseException:
            self._drop_unused(fresh)
            raise
        _mark(sorted(covered & _change_ids(sent=False)), sent=True)
        # Changes made during the rebuild may have gone to the old indexes, so they are sent again.
        _mark(since := sorted(_change_ids() - covered), sent=False)
        self._send_changes(since, 60)
        if replacing:  # A rebuild that was killed leaves its indexes, with papers that may since have been deleted.
            self._drop_unused(name for name in self._all_ours() if name.rpartition("-")[2] < str(moment))
        return done

    def _all_ours(self) -> list[str]:
        found = send(self.config, "GET", f"/{','.join(f'{alias}-*' for alias in self.config.aliases)}/_mapping") or {}
        return [name for name, index in found.items() if _metadata(index).get("shamra") == _database()]

    def _swap(self, fresh: list[str], replacing: bool) -> None:
        """Fails if another rebuild got in between, since an alias can have only one index to write to."""
        if not set(fresh) <= set(self._all_ours()):
            raise ClusterError("index_missing")
        aliases = self.config.aliases
        behind = [self._indexes_behind(alias) for alias in aliases]
        old = [name for names in behind for name in names] if replacing or not all(map(_are_usable, behind)) else []
        actions: list[Json] = [{"remove_index": {"index": name}} for name in old]
        for name, alias in zip(fresh, aliases, strict=True):
            actions.append({"add": {"index": name, "alias": alias, "is_write_index": True}})
        self._post("/_aliases", {"actions": actions})

    def _fill(self, names: Sequence[str], progress: Callable[[int], None]) -> int:
        done = last = 0
        while batch := list(Paper.objects.filter(pk__gt=last)[:BATCH]):
            self._bulk([line for paper in batch for line in _put(paper, names[paper.language != "ar"], 0)], "", 60)
            progress(done := done + len(batch))
            last = batch[-1].pk
        send(self.config, "POST", f"/{','.join(names)}/_refresh")
        return done

    def _drop_unused(self, names: Iterable[str]) -> None:
        with suppress(ClusterError):  # It would hide the failure that made this clean-up necessary.
            used = {name for alias in self.config.aliases for name in self._indexes_behind(alias, 5)}
            for name in set(names) - used:
                send(self.config, "DELETE", f"/{name}", timeout=5)

    def _send_changes(self, change_ids: list[int], timeout: float) -> None:
        for ids in in_groups(change_ids, BATCH):
            if not (batch := list(IndexChange.objects.filter(pk__in=ids))):
                continue  # Later changes have taken their places.
            papers = Paper.objects.in_bulk([change.paper_id for change in batch])
            lines: list[Json] = []
            for change in batch:
                paper = papers.get(change.paper_id)
                home = self.config.aliases[paper.language != "ar"] if paper else ""
                lines += _put(paper, home, change.pk) if paper else []
                # From the other index too, since a correction can change a paper's language.
                lines += [{"delete": _target(a, change.paper_id, change.pk)} for a in self.config.aliases if a != home]
            # With require_alias, an index that was deleted is not made again without its mapping.
            self._bulk(lines, "?require_alias=true&refresh=true", timeout)
            _mark(ids, sent=True)

    def _bulk(self, lines: list[Json], options: str, timeout: float) -> None:
        """A bulk request succeeds even when its items fail."""
        for item in self._post(f"/_bulk{options}", lines, timeout)["items"]:
            [result] = item.values()
            if result.get("error") and result["status"] != 409:  # A conflict means that a newer version is there.
                raise ClusterError("index_failed", reason_of(result["error"]))


def _metadata(index: Json) -> Json:
    return dict(index.get("mappings", {}).get("_meta", {}))


def _are_usable(indexes: dict[str, Json]) -> bool:
    return {label.get("format") for label in indexes.values()} == {bodies.FORMAT}


def _change_ids(**conditions: bool) -> set[int]:
    return set(IndexChange.objects.filter(**conditions).values_list("pk", flat=True))


def _mark(change_ids: Sequence[int], *, sent: bool) -> None:
    def mark(ids: Sequence[int]) -> None:
        # A locked row is being replaced by a later change. Waiting for it could deadlock with that library.
        free = IndexChange.objects.filter(pk__in=ids).select_for_update(skip_locked=True)
        IndexChange.objects.filter(pk__in=list(free.values_list("pk", flat=True))).update(sent=sent)

    transactions.in_short_transactions(in_groups(change_ids, BATCH), mark)


def _target(index: str, paper_id: int, version: int) -> Json:
    return {"_index": index, "_id": str(paper_id), "version": version, "version_type": "external_gte"}


def _put(paper: Paper, index: str, version: int) -> list[Json]:
    return [{"index": _target(index, paper.pk, version)}, bodies.document(paper)]


def _database() -> str:
    """An id for this database, made from the time of its first migration."""
    made = MigrationRecorder(connection).migration_qs.get(app="discovery", name="0001_initial").applied
    return hashlib.sha256(made.isoformat().encode()).hexdigest()[:16]

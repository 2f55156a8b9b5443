"""Asks several sources side by side, and reports how each one fared. Plans and discovery both search through here."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from typing import cast

from django.db import connection

from discovery.queries.query import Query
from discovery.queries.tokenizer import OPERATORS
from discovery.records.record import Found, Record
from discovery.sources.protocol import Catalogue, Page, Source, SourceError, Wording

logger = logging.getLogger(__name__)
REMOTE_QUERIES = 5  # Without a key, OpenAlex allows a hundred searches a day.
FALLBACK_QUERIES = 2  # arXiv allows one request in three seconds.
PLAN_PAGE = 50
ENOUGH = 10
BRIEF_WAIT = 1  # Seconds. After a longer one, a plan's other queries come before the one that was refused.
PATIENCE = 12  # Seconds that a plan loses to one source's refusals.
LATEST = 120  # Seconds that the queries left over may lose after that.
OF_ONE_QUERY, PASSING = ("rejected", "too_long"), ("rate_limited", "server_error")


@dataclass
class SourceReport:
    name: str
    queries: list[str] = field(default_factory=list)
    retrieved: int = 0
    error: str = ""
    detail: str = ""
    warnings: list[tuple[str, str]] = field(default_factory=list)  # Codes and details.
    by_meaning: int = 0  # How many of the records an embedding model found.
    answered: int = 0  # Of the queries.


@dataclass
class Answer:
    """One source's answer to one query, as far as it has come."""

    name: str
    wording: Wording = field(default_factory=lambda: Wording(""))
    found: dict[str, Found] = field(default_factory=dict)
    status: str = "running"  # Then `complete`, `truncated` or `failed`.
    reported: int | None = None
    translation: str = ""
    error: str = ""
    detail: str = ""
    warnings: list[tuple[str, str]] = field(default_factory=list)
    failure: SourceError | None = None

    def take(self, pages: Callable[[], Iterator[Page]], limit: int) -> "Answer":
        """What arrived before a failure is kept."""
        try:
            self.status = "complete" if self._read(pages(), limit) else "truncated"
            if self.status == "complete" and (missing := (self.reported or 0) - len(self.found)) > 0:
                self.warnings.append(("shortfall", str(missing)))
        except SourceError as error:
            self.status, self.error, self.detail = "failed", error.code, error.detail
            self.failure = error
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            logger.warning("The reply of %s had an unexpected shape: %s", self.name, type(error).__name__)
            self.status, self.error = "failed", "bad_reply"
        return self

    def _read(self, pages: Iterator[Page], limit: int) -> bool:
        """Whether that was all."""
        more, stalled = False, 0
        for page in pages:
            self.reported = self.reported if page.reported is None else page.reported
            self.translation, more = page.translation or self.translation, page.more
            self.warnings += [warning for warning in page.warnings if warning not in self.warnings]
            new = list({f.record.paper_id: f for f in page.found if f.record.paper_id not in self.found}.values())
            room = limit - len(self.found)
            self.found = self.found | {found.record.paper_id: found for found in new[:room]}
            stalled = 0 if new or page.counts_as_progress else stalled + 1
            if len(new) >= room or stalled == 2 or not more:
                return len(new) <= room and not more
        return not more


def ask(source: Catalogue, query: Query, answer: Answer | None = None, most_pages: int | None = None) -> Answer:
    """Pass `answer` to watch it fill from another thread."""
    filling = answer or Answer(source.name)

    def pages() -> Iterator[Page]:
        filling.wording = source.wording(query)
        filling.warnings += [(code, "") for code in dict.fromkeys(filling.wording.warnings)]
        if not query.expression and set(OPERATORS) & set(query.text.split()):
            filling.warnings.append(("plain_words", ""))
        return islice(source.pages(query, filling.wording.text) if filling.wording.text else [Page([], 0)], most_pages)

    return filling.take(pages, query.limit)


def records_for(source: Catalogue, query: str) -> list[Record]:
    """One page of records. Raises SourceError."""
    answer = ask(source, Query(query, PLAN_PAGE, longest_wait=BRIEF_WAIT), most_pages=1)
    if answer.error:
        raise answer.failure or SourceError(answer.error, answer.detail)
    return [found.record for found in answer.found.values()]


def needs_fallback(errors: Sequence[str], on_topic: int, limit: int) -> bool:
    return on_topic < (limit if any(errors) else min(limit, ENOUGH))


def search(sources: Sequence[Source], queries: Sequence[str]) -> tuple[list[Record], list[SourceReport]]:
    """Every record found, not yet merged or ranked. Queries come most important first."""
    with ThreadPoolExecutor() as pool:
        remote = [
            pool.submit(_ask_apart, source, queries[:REMOTE_QUERIES]) for source in sources if source.name != "library"
        ]
        # On this thread, which owns the database connection.
        answers = [_ask_each(source, queries) for source in sources if source.name == "library"]
        answers += [answer.result() for answer in remote]
    return [record for records, _ in answers for record in records], [report for _, report in answers]


def _ask_apart(source: Source, queries: Sequence[str]) -> tuple[list[Record], SourceReport]:
    try:
        return _ask_each(source, queries)
    finally:
        connection.close()


def _ask_each(source: Source, queries: Sequence[str]) -> tuple[list[Record], SourceReport]:
    asking = _Asking(source, queries)
    asking.go_on(PATIENCE)
    result = asking.result()
    if asking.waiting and asking.wait < LATEST:
        threading.Thread(target=asking.fill_the_cache, daemon=True).start()
    return result


class _Asking:
    """A plan's queries to one source. One that is refused does not cost the others."""

    def __init__(self, source: Source, queries: Sequence[str]) -> None:
        self.source, self.waiting = source, deque(queries)
        self.outcomes: dict[str, Sequence[Record] | SourceError] = {}
        self.wait = 0.0  # That the source asked for, before the next query.

    def go_on(self, patience: float) -> None:
        while self.waiting and self.wait <= patience:
            time.sleep(self.wait)
            query = self.waiting.popleft()
            is_first_try, patience, self.wait = query not in self.outcomes, patience - self.wait, 0
            started = time.monotonic()
            try:
                self.outcomes[query] = self.source.search(query)
            except SourceError as error:
                self.outcomes[query] = error
                if error.code in PASSING:
                    self.wait, patience = error.retry_after or 0, patience - (time.monotonic() - started)
                    self.waiting += [query] * (is_first_try and self.wait > BRIEF_WAIT)
                elif error.code not in OF_ONE_QUERY:
                    self.waiting.clear()

    def fill_the_cache(self) -> None:
        """The plan has gone on. Searching again finds these replies at once."""
        try:
            self.go_on(LATEST)
        finally:
            connection.close()

    def result(self) -> tuple[list[Record], SourceReport]:
        errors = [outcome for outcome in self.outcomes.values() if isinstance(outcome, SourceError)]
        answers = [outcome for outcome in self.outcomes.values() if not isinstance(outcome, SourceError)]
        found = {record.paper_id: record for records in answers for record in records}
        report = SourceReport(self.source.name, list(self.outcomes), len(found), answered=len(answers))
        if errors:
            report.error, report.detail = errors[-1].code, errors[-1].detail
        return list(found.values()), report


class Searchable:
    """Makes a Catalogue a Source."""

    def search(self, query: str) -> list[Record]:
        return records_for(cast(Catalogue, self), query)

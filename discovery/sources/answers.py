"""Puts queries to one source, and names how each one went."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from django.db import connection

from discovery.queries.query import Query
from discovery.queries.tokenizer import OPERATORS
from discovery.records.record import Found
from discovery.sources import registry
from discovery.sources.protocol import Page, Source, SourceError, Wording

logger = logging.getLogger(__name__)
PATIENCE = 12  # Seconds that a plan may lose to one source's refusals.
BACKGROUND_PATIENCE = 120  # Seconds that the queries left over may lose after that.
ABOUT_ONE_QUERY = ("rejected", "too_long")  # Errors that say nothing of how the next query will go.
TEMPORARY = ("rate_limited", "server_error")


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
    retry_after: float = 0  # Seconds for which the source asked to be left alone.

    def take(self, pages: Callable[[], Iterator[Page]], limit: int) -> "Answer":
        """What arrived before a failure is kept."""
        self.error = self.detail = ""
        try:
            self.status = "complete" if self._read(pages(), limit) else "truncated"
            if self.status == "complete" and (missing := (self.reported or 0) - len(self.found)) > 0:
                self.warnings.append(("shortfall", str(missing)))
        except SourceError as error:
            self.status, self.error, self.detail = "failed", error.code, error.detail
            self.retry_after = error.retry_after or 0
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


def ask(source: Source, query: Query, answer: Answer | None = None) -> Answer:
    """Pass `answer` to watch it fill from another thread."""
    filling = answer or Answer(source.name)

    def pages() -> Iterator[Page]:
        is_readable = query.expression or registry.takes(source.name, query.text)
        own = query if query.expression else replace(query, text=registry.readable(source.name, query.text))
        filling.wording = source.wording(own) if is_readable else Wording("", ["english_only"])
        filling.warnings = [(code, "") for code in dict.fromkeys(filling.wording.warnings)]
        if not query.expression and set(OPERATORS) & set(query.text.split()):
            filling.warnings.append(("plain_words", ""))
        every = source.pages(query, filling.wording.text) if filling.wording.text else [Page([], 0)]
        return islice(every, None if query.wants == "all" else 1)

    return filling.take(pages, query.limit)


def ask_in_turn(source: Source, queries: Sequence[Query], answers: Sequence[Answer]) -> None:
    """Fills each query's answer. One that the source refuses goes to the end of the line, and costs the others nothing.

    The answer to a query that was never sent stays `running`.
    """
    waiting = deque(zip(queries, answers, strict=True))
    wait = _ask_while_patient(source, waiting, PATIENCE)
    if waiting and wait < BACKGROUND_PATIENCE:
        left = deque((query, replace(answer)) for query, answer in waiting)
        threading.Thread(target=_fill_the_cache, args=[source, left, wait], daemon=True).start()


def _ask_while_patient(source: Source, waiting: deque[tuple[Query, Answer]], patience: float, wait: float = 0) -> float:
    """Returns the seconds that the source wants to pass before the next query."""
    while waiting and wait <= patience:
        time.sleep(wait)
        query, answer = waiting.popleft()
        is_first_try, patience, wait, started = answer.status == "running", patience - wait, 0, time.monotonic()
        if ask(source, query, answer).error in TEMPORARY:
            wait, patience = answer.retry_after, patience - (time.monotonic() - started)
            if is_first_try and query.wants == "best" and wait > query.longest_wait:
                waiting.append((query, answer))
        elif answer.error and answer.error not in ABOUT_ONE_QUERY:
            waiting.clear()
    return wait


def _fill_the_cache(source: Source, waiting: deque[tuple[Query, Answer]], wait: float) -> None:
    """The plan has gone on without these replies. Searching again finds them at once."""
    try:
        _ask_while_patient(source, waiting, BACKGROUND_PATIENCE, wait)
    finally:
        connection.close()

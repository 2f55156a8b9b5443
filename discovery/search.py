"""Asks several sources side by side, and reports how each one fared."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from discovery.records import Record, Source, SourceError

REMOTE_QUERIES = 5  # Without a key, OpenAlex allows a hundred searches a day.


@dataclass
class SourceReport:
    name: str
    queries: list[str] = field(default_factory=list)
    retrieved: int = 0
    error: str = ""
    detail: str = ""
    warnings: list[tuple[str, str]] = field(default_factory=list)  # The library's, as codes and details.
    by_meaning: int = 0  # How many of the records an embedding model found.


def search(sources: Sequence[Source], queries: Sequence[str]) -> tuple[list[Record], list[SourceReport]]:
    """Every record found, not yet merged or ranked. Queries come most important first."""
    with ThreadPoolExecutor() as pool:
        remote = [pool.submit(_ask, source, queries[:REMOTE_QUERIES]) for source in sources if source.name != "library"]
        # On this thread, which owns the database connection.
        answers = [_ask(source, queries) for source in sources if source.name == "library"]
        answers += [answer.result() for answer in remote]
    return [record for records, _ in answers for record in records], [report for _, report in answers]


def _ask(source: Source, queries: Sequence[str]) -> tuple[list[Record], SourceReport]:
    report = SourceReport(source.name)
    found: dict[str, Record] = {}
    for query in queries:
        report.queries.append(query)
        try:
            found |= {record.paper_id: record for record in source.search(query)}
        except SourceError as error:
            report.error, report.detail = error.code, error.detail
            if error.code != "rejected":  # Only a rejection is about the one query.
                break
    report.retrieved = len(found)
    return list(found.values()), report

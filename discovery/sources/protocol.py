"""What every source offers: a query in its own syntax, and pages of records."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from discovery.queries import boolean
from discovery.queries.query import Query
from discovery.records.record import Found, Record


@dataclass
class Page:
    found: list[Found]
    reported: int | None = None  # How many the source says that it has.
    more: bool = False
    translation: str = ""  # How the source says that it understood the query.
    warnings: list[tuple[str, str]] = field(default_factory=list)  # Codes and details.
    counts_as_progress: bool = False  # Without it, two pages with nothing new mean that the source is looping.


@dataclass
class Wording:
    """A query in one source's syntax, with warning codes for the parts that the source does not support."""

    text: str
    warnings: list[str] = field(default_factory=list)
    limits: str = ""  # The filters that are sent with it, such as years.


def fields_in(term: boolean.Term, offered: Set[str]) -> list[str]:
    """The term's fields if the source offers them all, or else none. A lack of keywords alone is overlooked."""
    needed = term.fields if "keywords" in offered else term.fields - {"keywords"}
    return sorted(needed, reverse=True) if needed <= offered else []


def unsupported(
    query: Query, *, truncation: bool = False, tags: bool = False, fields: Set[str] = frozenset()
) -> list[str]:
    """Warning codes for what a source lacks, given what it has: `*`, PubMed's `tags`, and `fields` to search singly."""
    terms = list(boolean.terms_of(query.expression)) if query.expression else []
    limited = [term for term in terms if (term.fields or term.tag) and not (tags and term.tag)]
    kept = [term for term in limited if fields_in(term, fields)]
    lacks = {
        "no_truncation": not truncation and any(t.truncated for t in terms),
        "no_tags": len(kept) < len(limited),
        "no_keywords": any(not term.fields <= fields for term in kept),
        "no_signs": any(term.lost_signs and not (tags and term.tag) for term in terms),
    }
    return [code for code, lacking in lacks.items() if lacking]


class Source(Protocol):
    """A place to search. Both methods raise SourceError."""

    name: str

    def wording(self, query: Query) -> Wording: ...

    def pages(self, query: Query, wording: str) -> Iterator[Page]:
        """Fetches each page only when it is asked for, since the caller stops when it has enough."""


@runtime_checkable
class CitationIndex(Source, Protocol):
    def can_chain(self, seed: Record) -> bool: ...

    def chain(self, seeds: Sequence[Record], forward: bool, query: Query) -> Iterator[Page]:
        """The works that cite the seeds, or those that the seeds cite."""


class SourceError(Exception):
    """A source could not answer. This must never be shown as "no results"."""

    def __init__(self, code: str, detail: str = "", status: int | None = None) -> None:
        super().__init__(code, detail)
        self.code, self.detail, self.status = code, detail, status
        self.retry_after: float | None = None  # The seconds for which the source asked to be left alone.

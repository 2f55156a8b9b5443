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
    counts_as_progress: bool = False  # Even with nothing new. Otherwise, two such pages mean a source that loops.


@dataclass
class Wording:
    """A query in one source's syntax, with the codes of what it cannot honour."""

    text: str
    warnings: list[str] = field(default_factory=list)
    limits: str = ""  # What is sent beside it.


def fields_in(term: boolean.Term, offered: Set[str]) -> list[str]:
    """The term's fields, if a source has them. One that keeps no keywords can still search the others."""
    needed = term.fields if "keywords" in offered else term.fields - {"keywords"}
    return sorted(needed, reverse=True) if needed <= offered else []


def unsupported(
    query: Query, *, truncation: bool = False, tags: bool = False, fields: Set[str] = frozenset()
) -> list[str]:
    """Takes what the source does support: `tags` are PubMed's, and `fields` are those it can search singly."""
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
        """Lazily: the caller stops when it has enough."""


@runtime_checkable
class CitationIndex(Protocol):
    def can_chain(self, seed: Record) -> bool: ...

    def chain(self, seeds: Sequence[Record], forward: bool, query: Query) -> Iterator[Page]:
        """The works that cite the seeds, or those that the seeds cite."""


class SourceError(Exception):
    """A source could not answer. Never to be shown as "no results"."""

    def __init__(self, code: str, detail: str = "", status: int | None = None) -> None:
        super().__init__(code, detail)
        self.code, self.detail, self.status = code, detail, status
        self.retry_after: float | None = None  # The seconds for which the source asked to be left alone.

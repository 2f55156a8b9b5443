"""What is asked of a source, and what comes back."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from discovery import boolean
from discovery.records import Record
from discovery.syntax import OPERATORS
from shamra import text

LONGEST_WAIT = 10
_CONFERENCE = re.compile(
    r"\b(?:conference|symposium|workshop|congress|proceedings(?! of the (?:nat|royal|ieee$)))|مؤتمر|ملتقى", re.I
)


@dataclass(frozen=True)
class Query:
    text: str
    limit: int = 100  # For each source.
    year_from: int | None = None
    year_to: int | None = None
    venue: str = "all"
    expression: boolean.Expression | None = None  # For a systematic search, which is never reworded.
    fresh: bool = False  # Ask again, even if the reply is cached.
    longest_wait: float = LONGEST_WAIT  # Seconds. A source that asks for more is not tried again on the spot.

    @property
    def words(self) -> list[str]:
        """Bare and in lower case: signs are refused by one source or another, and capitals make operators."""
        content = self.text
        if self.expression:
            content = " ".join(term.words for term in boolean.terms_of(self.expression, wanted_only=True))
        written = [word for word in text.WORD.findall(content) if len(word) <= 40 and word not in OPERATORS]
        # In capitals, a function word is a name: WHO, IT, T cells, vitamin A.
        names = (
            set() if content.isupper() else {w for at, w in enumerate(written) if w.isupper() and (at or w not in "AI")}
        )
        return list(dict.fromkeys(word.lower() for word in written if text.terms(word) or word in names))

    def in_years(self, record: Record) -> bool:
        """A systematic search leaves what is unknown to the person who screens."""
        if not record.year:
            return bool(self.expression) or not (self.year_from or self.year_to)
        return (self.year_from or 1) <= record.year <= (self.year_to or 9999)

    def admits(self, record: Record) -> bool:
        """Checked here for every source, since their own filters hide works whose type they do not know."""
        kind = venue_type(record)
        return self.in_years(record) and (self.venue in ("all", kind) or bool(self.expression and not kind))


def venue_type(record: Record) -> str:
    if record.type in ("", "article", "chapter") and _CONFERENCE.search(record.venue):
        return "conference"
    return "journal" if record.type == "article" or (record.venue and not record.type) else record.type


@dataclass(frozen=True)
class Found:
    """A record with what only a search needs of it."""

    record: Record
    open_url: str = ""
    issns: tuple[str, ...] = ()
    nearness: float = 0.0  # Its cosine to the query, if it was found by meaning.

    def to_stored(self) -> dict[str, Any]:
        return {**vars(self), "record": self.record.to_stored()}

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Found":
        return cls(**{**stored, "record": Record.from_stored(stored["record"]), "issns": tuple(stored["issns"])})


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


class Catalogue(Protocol):
    """A source that can be paged through. Both methods raise SourceError."""

    name: str

    def wording(self, query: Query) -> Wording: ...

    def pages(self, query: Query, wording: str) -> Iterator[Page]:
        """Lazily: the caller stops when it has enough."""


@runtime_checkable
class CitationIndex(Protocol):
    def can_chain(self, seed: Record) -> bool: ...

    def chain(self, seeds: Sequence[Record], forward: bool, query: Query) -> Iterator[Page]:
        """The works that cite the seeds, or those that the seeds cite."""

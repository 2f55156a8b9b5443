"""A work as any source describes it."""

import html
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Any, TypedDict, get_type_hints
from urllib.parse import quote

from discovery.records.names import Name
from shamra import stored, text

WORK_TYPES: tuple[str, ...] = ("article", "thesis", "book", "chapter", "conference", "preprint", "report")
WORK_TYPES += ("webpage", "newspaper", "dataset", "statute", "ruling")
LEGAL_TYPES = ("statute", "ruling")
STANDALONE_TYPES = ("thesis", "book", "report", "preprint", "dataset")  # Not published within another work.
NUMBERED_TYPES = ("report", "dataset", "preprint", *LEGAL_TYPES)  # For other kinds, a file's "number" is the issue.
ROLES = ("authors", "editors", "translators")
OUTSIDE_SOURCES = {"openalex": "OpenAlex", "semantic_scholar": "Semantic Scholar", "arxiv": "arXiv"}
OUTSIDE_SOURCES |= {"crossref": "Crossref", "pubmed": "PubMed", "google_scholar": "Google Scholar"}
_RETRACTED_TITLE = re.compile(r"\W*(retracted|withdrawn|retraction)( article| note| notice)?\s*[:\]]", re.IGNORECASE)


class PaperJson(TypedDict):
    """A paper as the API, the commands and JSON files give it."""

    paper_id: str
    title: str
    authors: list[str]
    year: int | None
    hijri_year: int | None
    source_id: str | None
    type: str | None
    venue: str | None
    volume: str | None
    issue: str | None
    pages: str | None
    publisher: str | None
    doi: str | None
    abstract: str | None
    other_title: Annotated[str | None, "The title in the work's other language."]
    other_abstract: str | None
    url: str | None
    degree: Annotated[str | None, "Of a thesis: masters or doctoral."]
    venue_tier: str | None
    citations: int | None
    keywords: list[str]
    language: str
    retracted: bool
    fictional: bool
    source: str
    relevance_score: float | None
    title_markup: Annotated[str | None, "The title as HTML with <i>, <sup> and <sub>, if plain text cannot show it."]
    editors: list[str]
    translators: list[str]
    cut_short: Annotated[list[str], "Those of authors, editors and translators whose list ends in et al."]
    edition: str | None
    place: str | None
    month: int | None
    day: int | None
    original_year: Annotated[int | None, "Of a translation or a reprint."]
    in_press: bool
    number: Annotated[str | None, "Of a report, a statute or a ruling."]
    article_number: str | None
    eprint: Annotated[str | None, "Its number on arXiv."]
    genre: Annotated[str | None, "What a report, a statute or a ruling calls itself."]
    authority: Annotated[str | None, "A ruling's court, or the state that made a statute."]
    division: Annotated[str | None, "A court's chamber, or the faculty of a thesis."]
    venue_date: Annotated[str | None, "When the gazette or the law report came out."]
    accessed: str | None


_OPTIONAL_TEXT = [name for name, hint in get_type_hints(PaperJson).items() if hint == str | None]


@dataclass(frozen=True)
class Record:
    title: str
    abstract: str = ""
    authors: tuple[Name, ...] = ()
    year: int | None = None  # Gregorian, for sorting and filtering.
    hijri_year: int | None = None  # Set when the work is dated in that calendar, and is cited so.
    type: str = ""
    venue: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    publisher: str = ""
    doi: str = ""
    url: str = ""
    language: str = "en"
    keywords: tuple[str, ...] = ()
    citations: int | None = None
    retracted: bool = False
    fictional: bool = False
    source: str = "library"
    source_id: str = ""
    paper_id: str = ""
    degree: str = ""  # Of a thesis: masters or doctoral.
    other_title: str = ""  # The title and the abstract in the work's other language, where it has two.
    other_abstract: str = ""
    repository: str = ""  # The OAI-PMH address that it was harvested from, which knows it by `source_id`.
    title_markup: str = ""  # The title as HTML with <i>, <sup> and <sub>, if plain text cannot show it.
    editors: tuple[Name, ...] = ()
    translators: tuple[Name, ...] = ()
    cut_short: tuple[str, ...] = ()  # Those of authors, editors and translators whose list ended in "et al.".
    edition: str = ""  # A bare number, or words such as "Rev. ed.".
    place: str = ""
    month: int | None = None  # With `day`, in the calendar of the year that is cited.
    day: int | None = None
    original_year: int | None = None  # Of a translation or a reprint. From 1200 to 1499 it may be Hijri.
    in_press: bool = False
    number: str = ""  # Of a report, a statute or a ruling.
    article_number: str = ""
    eprint: str = ""  # Its number on arXiv.
    genre: str = ""  # What a report, a statute or a ruling calls itself: Working paper, مرسوم تنفيذي, قرار.
    authority: str = ""  # A ruling's court, or the state or body that made a statute.
    division: str = ""  # A court's chamber, or the faculty of a thesis.
    venue_date: str = ""  # When the gazette or the law report came out: 2000, 2000-03 or 2000-03-08.
    accessed: str = ""  # When a web page was read, in the same form.

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.abstract}"

    @property
    def tagged_title(self) -> str:
        """With its tags and no entities, as reference managers and people write it."""
        return html.unescape(self.title_markup) or self.title

    @property
    def creators(self) -> tuple[Name, ...]:
        """Whom it is cited by. A book's editors stand in for its authors, but those of a chapter's book do not."""
        return self.authors or (() if self.type == "chapter" or self.is_in_proceedings else self.editors)

    @property
    def is_in_proceedings(self) -> bool:
        return self.type == "conference" and bool(self.venue)

    def as_read_in(self, language: str) -> "Record":
        """With its title and abstract in that language, if it has them in two. It is for comparing, never citing."""
        if not self.other_title or text.language_of(self.other_title) != language:
            return self
        return replace(self, title=self.other_title, abstract=self.other_abstract or self.abstract, language=language)

    @property
    def link(self) -> str:
        if self.doi:
            return f"https://doi.org/{quote(self.doi, safe='/():;')}"
        return quote(self.url or (self.eprint and f"https://arxiv.org/abs/{self.eprint}"), safe="%/:=&?~#+;,@()")

    @property
    def source_label(self) -> str:
        return OUTSIDE_SOURCES.get(self.source, "")

    @property
    def is_citable(self) -> bool:
        """Google Scholar cuts names and venues short, so a work is cited only from another source's record of it."""
        return self.source != "google_scholar"

    def filled_from(self, other: "Record") -> "Record":
        """This record with its gaps filled from another description of the same work."""
        gaps = {f.name: getattr(other, f.name) for f in fields(self) if getattr(self, f.name) in (None, "", ())}
        # These describe another field, so they come only with it.
        gaps["title_markup"] = self.title_markup or (other.title_markup if other.title == self.title else "")
        gaps["cut_short"] = tuple(role for role in ROLES if role in (self if getattr(self, role) else other).cut_short)
        is_one_year = self.year is None or (self.year, self.hijri_year) == (other.year, other.hijri_year)
        dated = other if is_one_year and not self.month else self
        gaps |= {"month": dated.month, "day": dated.day}
        return replace(self, **gaps, retracted=self.retracted or other.retracted)

    def corrected(self, corrections: Mapping[str, Any] | None) -> "Record":
        """With some fields typed over. Corrections are stored as JSON, in the form that the whole record has."""
        return stored.load(Record, vars(self) | dict(corrections)) if corrections else self

    def as_json(self, relevance: float | None = None) -> dict[str, Any]:
        """The fields of `PaperJson`. Most are the record's own, with null for empty text."""
        own = vars(self)
        paper = {name: own.get(name) for name in PaperJson.__annotations__}
        paper |= {name: None for name in _OPTIONAL_TEXT if not paper[name]}
        paper |= {name: list(map(str, own[name])) for name in (*ROLES, "keywords", "cut_short")}
        paper["relevance_score"] = None if relevance is None else round(relevance, 4)
        return paper


def in_script_of(wording: str, records: Iterable[Record]) -> list[Record]:
    """The records whose words can be compared with this wording."""
    arabic = text.language_of(wording) == "ar"
    return [record for record in records if (record.language == "ar") == arabic]


def title_says_retracted(title: str) -> bool:
    return bool(_RETRACTED_TITLE.match(title)) or "(retracted article" in title.lower()


@dataclass(frozen=True)
class Found:
    """A record with what only a search needs of it."""

    record: Record
    open_url: str = ""
    issns: tuple[str, ...] = ()
    nearness: float = 0.0  # Its cosine to the query, if it was found by meaning.


@dataclass(frozen=True)
class DoiCheck:
    """What the registries say of a record's DOI."""

    status: str  # confirmed, registered, retracted, mismatch, not_found or unchecked
    sources: list[str] = field(default_factory=list)  # That answered.
    detail: str = ""  # How a registry describes the work, where it differs.
    date: str = ""

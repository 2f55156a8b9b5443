"""OpenAlex, which has Arabic works and a retraction flag."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from discovery import fields
from discovery.names import parse_name
from discovery.records import Record, SourceError, title_says_retracted
from discovery.sources import http
from shamra import text

SELECT = "id,doi,display_name,publication_year,type,authorships,primary_location,biblio,cited_by_count,is_retracted"
MOST_WORDS = 10
TYPES = {
    **dict.fromkeys(("article", "review", "letter", "editorial"), "article"),
    **{"dissertation": "thesis", "book": "book", "book-chapter": "chapter", "conference-paper": "conference"},
    **{"preprint": "preprint", "report": "report"},
}
NOT_STUDIES = {"paratext", "erratum", "retraction", "peer-review", "dataset", "grant", "supplementary-materials"}


@dataclass
class OpenAlex:
    url: str
    key: str = field(default="", repr=False)
    contact: str = ""
    name: str = "openalex"

    def search(self, query: str) -> list[Record]:
        if not (words := search_words(query)):
            return []
        # No filters. Its language tag is a guess, and a retracted work must be seen to strike out our copy of it.
        params = {"search": words, "per_page": 50, "select": f"{SELECT},abstract_inverted_index"}
        interval = 0.2 if self.key else 1.0
        reply = http.get_json(f"{self.url}/works", params, interval=interval, key=self.key, contact=self.contact)
        try:
            works = [work for work in reply["results"] if work.get("type") not in NOT_STUDIES]
            return [record for work in works if (record := to_record(work)).title]
        except (AttributeError, KeyError, TypeError):
            raise SourceError("bad_reply") from None

    def look_up(self, doi: str) -> Record | None:
        address, params = f"{self.url}/works/doi:{quote(doi, safe='')}", {"select": f"{SELECT},abstract_inverted_index"}
        try:
            work = http.get_json(address, params, interval=0.2, key=self.key, contact=self.contact, paced_with=self.url)
            return record if (record := to_record(work)).title else None
        except SourceError as error:
            if error.status == 404:
                return None
            raise
        except (AttributeError, KeyError, TypeError):
            raise SourceError("bad_reply") from None


def search_words(query: str) -> str:
    """Bare lower-case words: `?`, `*`, `|`, `!` and a long address are refused, and capitals make operators."""
    kept = [word.lower() for word in text.WORD.findall(query) if text.terms(word) and len(word) <= 40]
    return " ".join(list(dict.fromkeys(kept))[:MOST_WORDS])


def to_record(work: dict[str, Any]) -> Record:
    location, biblio = work.get("primary_location") or {}, work.get("biblio") or {}
    title = fields.plain_text(work.get("display_name") or work.get("title") or "")
    names = [
        (authorship.get("author") or {}).get("display_name") or authorship.get("raw_author_name")
        for authorship in work.get("authorships") or []
    ]
    positions = {at: word for word, places in (work.get("abstract_inverted_index") or {}).items() for at in places}
    pages = dict.fromkeys(str(biblio[end]) for end in ("first_page", "last_page") if biblio.get(end))
    work_id = text.one_line(work["id"]).rpartition("/")[2]
    return Record(
        title=title,
        abstract=fields.plain_text(" ".join(positions[at] for at in sorted(positions))),
        authors=tuple(parse_name(name) for name in names if name and text.WORD.search(name)),
        year=fields.years(str(work.get("publication_year")))[0],
        type=TYPES.get(work.get("type") or "", ""),
        venue=fields.plain_text((location.get("source") or {}).get("display_name") or ""),
        volume=text.one_line(str(biblio.get("volume") or "")),
        issue=text.one_line(str(biblio.get("issue") or "")),
        pages=text.one_line("-".join(pages)),
        doi=fields.bare_doi(work.get("doi") or ""),
        url=fields.web_address(location.get("landing_page_url") or work["id"]),
        language=text.language_of(title),
        citations=count if isinstance(count := work.get("cited_by_count"), int) else None,
        retracted=bool(work.get("is_retracted")) or title_says_retracted(title),
        source="openalex",
        source_id=work_id,
        paper_id=f"openalex:{work_id}",
    )

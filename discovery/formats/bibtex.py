"""Reads BibTeX and BibLaTeX.

The parser is our own: bibtexparser 2.1 misreads `#` joins, `%` comments and missing commas, and drops keyless entries.
"""

import re
from collections.abc import Iterable, Iterator

from discovery.formats import bibtex_names, latex
from discovery.formats.entries import Entries, Entry
from discovery.formats.errors import BadRecord
from discovery.formats.files import Text
from discovery.records import dates, fields
from discovery.records.record import ROLES

# An abstract may hold "@name (2020)", so an unusual opening counts only if a key or a field follows it.
OPENING = re.compile(
    r"^[ \t\ufeff]*@[ \t]*[A-Za-z]{3,20}[ \t]*(?:\{|\((?=[^\s,()]{1,200} ?[,=]))"
    r"|^@(?i:article|book|in\w+|misc|\w+thesis|techreport)[ \t]*$"
    r"|(?<=\})[ \t,]{0,9}@[A-Za-z]{3,20}\{(?=[^\s,{}\\]{0,200},)",
    re.MULTILINE,
)
LONGEST_MACRO = 1000  # In characters. Without a limit, each @string could double the one before.
_HEAD = re.compile(r"[\s,\ufeff]*@\s*(\w+)\s*[{(]\s*(?:([^,={}\n]*+),)?")
_GAP = r"(?:[\s,]++|%[^\n]*+)*+"
_FIELD = re.compile(rf"{_GAP}([^\s=,{{}}\"][^=,{{}}\"\n]{{0,80}})\s*+=\s*+")
_END = re.compile(rf"{_GAP}[}})]")
_AFTER_A_STRAY_BRACE = re.compile(r'\s*+\}\s*+,\s*+(\w{1,40})\s*+=\s*+(?=[{"\d])')
_JOIN = re.compile(r"\s*+#\s*+")
_BARE = re.compile(r"[^,#{}\n)]*+")
_DELIMITER = re.compile(r'\\.|[{}"]', re.DOTALL)
_CROSSREF = re.compile(r"\b(?:crossref|xdata)\s*=\s*[{\"]\s*([^{}\"\s]+)", re.IGNORECASE)
_BESIDE_THE_WORK = re.compile(r"\b(?:code|data(?:set)?|slides|supplement\w*)\b", re.IGNORECASE)
_NOT_INHERITED = ("title", "subtitle", "eprint", "doi", "url", "abstract", "keywords", "pages", "note", "source_id")
_Parsed = tuple[str, str, dict[str, str]]  # An entry's type, key and fields.


def read(source: Text) -> Entries:
    parents = _parents(source)
    for line, parsed in _parsed(source):
        if isinstance(parsed, BadRecord):
            yield line, parsed
            continue
        kind, key, found = parsed
        for _ in range(3):  # A chapter in a volume of a set.
            found = _inherited(found, parents.get(found.pop("crossref", found.pop("xdata", "")).lower(), {}))
        if kind != "xdata":
            yield line, _entry(kind, key, found)


def _parents(source: Text) -> dict[str, dict[str, str]]:
    """The entries that others refer to, which may stand anywhere in the file."""
    if not (named := {key.lower() for block in source.blocks() for key in _CROSSREF.findall(block)}):
        return {}
    entries = (parsed for _line, parsed in _parsed(source) if not isinstance(parsed, BadRecord))
    return {key.strip().lower(): found for _kind, key, found in entries if key.strip().lower() in named}


def _inherited(own: dict[str, str], parent: dict[str, str]) -> dict[str, str]:
    book = {f"book{name}": parent[name] for name in ("title", "subtitle") if name in parent}
    return book | {name: value for name, value in parent.items() if name not in _NOT_INHERITED} | own


def _parsed(source: Text) -> Iterator[tuple[int, _Parsed | BadRecord]]:
    macros: dict[str, str] = {}
    for line, chunk in _chunks(source.lines()):
        head = _HEAD.match(chunk)
        if not head or (kind := head[1].lower()) in ("comment", "preamble"):
            continue
        try:
            found = _fields(chunk, head.end(), macros)
        except BadRecord as error:
            yield line, error
            continue
        if kind == "string":
            macros |= {name: value[:LONGEST_MACRO] for name, value in found.items()}
        else:
            yield line, (kind, head[2] or "", found)


def _chunks(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Cuts the file where each entry starts, so that an entry with a missing brace cannot swallow the next."""
    start, pieces = 0, [""]
    for number, line in enumerate(lines, start=1):
        position = 0
        for opening in OPENING.finditer(line) if "@" in line and not line.lstrip().startswith("%") else ():
            yield start, "".join([*pieces, line[position : opening.start()]])
            start, pieces, position = number, [], opening.start()
        pieces.append(line[position:])
    yield start, "".join(pieces)


def _fields(chunk: str, position: int, macros: dict[str, str]) -> dict[str, str]:
    found: dict[str, str] = {}
    while field := _FIELD.match(chunk, position) or _AFTER_A_STRAY_BRACE.match(chunk, position):
        value, position = _value(chunk, field.end(), macros)
        if value.strip():
            name = field[1].strip().lower()
            found.setdefault(name, value.strip() if name in ("note", "annote") else " ".join(value.split()))
        elif field[1].strip() == "source_id":
            found["source_id"] = ""
    if not _END.match(chunk, position):
        raise BadRecord("bad_bibtex", near=chunk[position : position + 60].strip() or chunk.strip()[:60])
    return found


def _value(chunk: str, position: int, macros: dict[str, str]) -> tuple[str, int]:
    parts = []
    while True:
        if chunk[position : position + 1] in ("{", '"'):
            end = _end_of_value(chunk, position)
            parts.append(chunk[position + 1 : end - 1])
        else:
            word = bare[0] if (bare := _BARE.match(chunk, position)) else ""
            end = position + len(word)
            parts.append(macros.get(word.strip().lower(), word.strip()))
        if not (join := _JOIN.match(chunk, end)) or len(parts) > 20:
            return "".join(parts), end
        position = join.end()


def _end_of_value(chunk: str, start: int) -> int:
    closer, depth = "}" if chunk[start] == "{" else '"', 0
    for mark in _DELIMITER.finditer(chunk, start + 1):
        if mark[0] == closer and depth == 0:
            return mark.end()
        depth += (mark[0] == "{") - (mark[0] == "}")
    raise BadRecord("bad_bibtex", near=chunk[start : start + 60])


def _entry(kind: str, key: str, found: dict[str, str]) -> Entry:
    def first(*names: str) -> str:
        return latex.to_text(next((found[name] for name in names if name in found), ""))

    def verbatim(name: str) -> str:
        return re.sub(r"\\url|\\(?=[_%&#$~])|[{}]", "", re.sub(r"\\href(\{[^{}]*\})", r" \1 ", found.get(name, "")))

    # A number in `eprint` may be that of another archive.
    on_arxiv = first("archiveprefix", "eprinttype").lower() in ("arxiv", "")
    in_a_newspaper = "newspaper" in first("entrysubtype").lower()
    venue = first("journal", "journaltitle", "booktitle", "venue") or (
        first("organization") if kind == "online" else ""
    )
    is_linked = kind in ("misc", "online", "unpublished") and re.search(r"\\(?:url|href)", found.get("note", ""))
    linked = fields.address_among(verbatim("note")) if is_linked and not _BESIDE_THE_WORK.search(found["note"]) else ""
    values = {
        "title": first("title"),
        "subtitle": first("subtitle"),
        "abstract": first("abstract"),
        "other_title": first("other_title"),
        "other_abstract": first("other_abstract"),
        "year": first("year", "date"),
        "type": "newspaper" if in_a_newspaper else "book" if kind == "proceedings" else kind,
        "genre": first("type"),
        "venue": ": ".join(filter(None, [venue, first("booksubtitle")])),
        "date": first("date"),
        "month": first("month"),
        "day": first("day"),
        "status": first("pubstate"),
        "original_year": first("origdate", "origyear"),
        "accessed": dates.as_iso(first("urldate")),
        "place": first("address", "location"),
        "eprint": first("eprint", "arxiv", "howpublished") if on_arxiv else "",
        **{name: first(name) for name in ("edition", "number", "authority", "division", "venue_date")},
        "volume": first("volume"),
        "issue": first("issue"),
        "pages": first("pages"),
        "article_number": first("eid", "art_number", "article-number", "articleno"),
        "publisher": first("publisher", "school", "institution", *["organization"] * (kind != "online")),
        "doi": verbatim("doi"),
        "url": verbatim("url") or fields.address_among(verbatim("howpublished")) or linked,
        "language": first("language", "langid"),
        "citations": first("times-cited"),
        "source_id": first("source_id") if "source_id" in found else key,
    }
    keywords = found.get("author_keywords") or found.get("keywords", "")
    listed = [keywords] if ";" in keywords or "؛" in keywords else latex.split(keywords, "[,،]")
    authors, editors, translators = (bibtex_names.read(found.get(role[:-1], "")) for role in ROLES)
    noted = "\n".join(latex.to_text(found.get(name, "")).replace("; ", "\n") for name in ("note", "annote", "addendum"))
    return Entry(values, authors, list(map(latex.to_text, listed)), noted, editors, translators)

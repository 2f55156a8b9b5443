"""Reads and writes BibTeX and BibLaTeX.

The parser is our own: bibtexparser 2.1 misreads `#` joins, `%` comments and missing commas, and drops keyless entries.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from discovery.formats import latex
from discovery.formats.entries import Entries, Entry, notes_for
from discovery.formats.errors import BadRecord
from discovery.formats.files import Text
from discovery.records import fields
from discovery.records.names import Name, parse_name
from discovery.records.record import Record
from shamra import text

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
_TYPES = {"article": "article", "thesis": "phdthesis", "book": "book", "chapter": "incollection"}
_TYPES |= {"conference": "inproceedings", "preprint": "misc", "report": "techreport", "": "misc"}
_VENUES = {"chapter": "booktitle", "conference": "booktitle", "article": "journal"}


def read(source: Text) -> Entries:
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
            yield line, _entry(kind, head[2] or "", found)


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
            found.setdefault(field[1].strip().lower(), " ".join(value.split()))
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
        return re.sub(r"\\url|\\(?=[_%&#$~])|[{}]", "", found.get(name, ""))

    on_arxiv = kind != "article" and first("archiveprefix", "eprinttype").lower() == "arxiv"
    values = {
        "title": ": ".join(filter(None, [first("title"), first("subtitle")])),
        "abstract": first("abstract"),
        "other_title": first("other_title"),
        "other_abstract": first("other_abstract"),
        "year": first("year", "date"),
        "type": "preprint" if on_arxiv and kind in ("misc", "online") else kind,
        "degree": first("type"),
        "venue": first("journal", "journaltitle", "booktitle", "venue"),
        "volume": first("volume"),
        "issue": first("number", "issue"),
        "pages": first("pages", "art_number", "article-number"),
        "publisher": first("publisher", "school", "institution", "organization"),
        "doi": verbatim("doi"),
        "url": verbatim("url") or verbatim("howpublished"),
        "language": first("language", "langid"),
        "citations": first("times-cited"),
        "source_id": first("source_id") if "source_id" in found else key,
    }
    keywords = found.get("author_keywords") or found.get("keywords", "")
    listed = [keywords] if ";" in keywords or "؛" in keywords else _split(keywords, "[,،]")
    people = found.get("author") or found.get("editor", "")
    names = _split(people, r" (?i:and) | و |[;؛]")
    if len(names) == 1 and "{" not in people and people.count("،") > 1:  # An Arabic list, with no "and".
        values["authors"], names = latex.to_text(people), []
    return Entry(
        values, list(map(_name, names)), list(map(latex.to_text, listed)), f"{first('note')} {first('annote')}"
    )


def _split(value: str, separator: str) -> list[str]:
    """Splits at each separator that is outside braces."""
    pieces, start, depth = [], 0, 0
    for mark in re.finditer(rf"(\\.|[{{}}])|{separator}", value):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth == 0 and not mark[1]:
            pieces.append(value[start : mark.start()])
            start = mark.end()
    return [piece.strip() for piece in [*pieces, value[start:]] if piece.strip()]


def _name(written: str) -> Name:
    family, *given = _split(written, "[,،]") or [""]
    if family.startswith("{") and family.endswith("}") and len(_split(family, " ")) == 1:
        return Name(latex.to_text(family), latex.to_text(" ".join(given)))
    *first, last = _split(written, " ")
    if not given and last.startswith("{") and " " in last:  # "Anna {Van Sample}".
        return Name(latex.to_text(last), latex.to_text(" ".join(first)))
    return parse_name(fields.plain_text(latex.to_text(written)))


def write(records: Iterable[Record]) -> Iterator[str]:
    for key, record in with_bibtex_keys(records):
        plain = {
            _VENUES.get(record.type, "venue"): record.venue,
            "year": str(record.year or ""),
            "volume": record.volume,
            "number": record.issue,
            {"thesis": "school", "report": "institution"}.get(record.type, "publisher"): record.publisher,
            "language": record.language,
            "abstract": record.abstract,
            "other_title": record.other_title,
            "other_abstract": record.other_abstract,
            "annote": "; ".join(notes_for(record)),  # Not `note`, which styles print.
        }
        keywords = map(latex.from_text, record.keywords)
        written = {
            "title": f"{{{latex.from_text(record.title)}}}",  # The inner braces keep its capitals.
            "author": " and ".join(map(_written_name, record.authors)),
            **{name: latex.from_text(value) for name, value in plain.items()},
            "pages": latex.from_text(record.pages).replace("-", "--"),
            "doi": _escaped_url(record.doi),
            "url": _escaped_url(record.url),
            "keywords": ", ".join(f"{{{word}}}" if re.search("[,،]", word) else word for word in keywords),
        }
        lines = [f"  {name} = {{{value}}},\n" for name, value in written.items() if value]
        head = f"@{'mastersthesis' if record.degree == 'masters' else _TYPES[record.type]}{{{key},\n"
        yield f"{head}{''.join(lines)}  source_id = {{{latex.from_text(record.source_id)}}}\n}}\n\n"


def with_bibtex_keys(records: Iterable[Record]) -> Iterator[tuple[str, Record]]:
    taken: Counter[str] = Counter()
    for record in records:
        taken[key := _key(record)] += 1
        yield key + (f"-{taken[key]}" if taken[key] > 1 else ""), record


def _escaped_url(value: str) -> str:
    return re.sub(r"[\\{}]", lambda sign: f"%{ord(sign[0]):X}", value)


def _written_name(name: Name) -> str:
    family, given = latex.from_text(name.family), latex.from_text(name.given)
    if given and _split(f"{family}, {given}", " (?i:and) | و ") == [str(name)] and _name(str(name)) == name:
        return str(name)
    return f"{{{family}}}, {{{given}}}" if given else f"{{{family}}}"


_LETTERS = {"ث": "th", "خ": "kh", "ذ": "dh", "ش": "sh", "غ": "gh"}
_ROMAN = str.maketrans(_LETTERS | dict(zip("ابتجحدرزسصضطظعفقكلمنهوي", "abtjhdrzssdtzafqklmnhwy", strict=True)))


def _key(record: Record) -> str:
    """A citation key from the first author and the year. It is ASCII, which every TeX engine accepts."""
    name = record.authors[0].family if record.authors else "".join(record.title.split()[:2])
    return (re.sub("[^a-z]", "", text.fold(name).translate(_ROMAN))[:24] or "work") + str(record.year or "")

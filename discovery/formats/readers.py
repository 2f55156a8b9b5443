"""Recognises a file's format from its content, checks its size, and reads its records."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import IO

from discovery.formats import bibtex, csl, delimited, dois, endnote, files, jsonl, nbib, ris, wos, xlsx
from discovery.formats.entries import Entries, Entry, to_record
from discovery.formats.errors import BadFile, BadRecord
from discovery.records.record import Record

MOST_RECORDS = 500_000
LookUp = Callable[[str], Record]
_TAGGED = {"ris": ris, "nbib": nbib, "wos": wos, "bibtex": bibtex}
_SIGNATURES = {"ris": "\ufeff?TY  - ", "nbib": r"\ufeff?PMID- \d+\n[A-Z]{2}", "wos": "PT [A-Z]\nA[UF] "}
_SIGNATURES |= {"bibtex": r"\ufeff?@[A-Za-z]{4,13}\{[^\s,]*,", "utf-16": "[^\n\0]{0,4}(?:\0[^\n\0]){4}"}


@dataclass
class Item:
    """The result of reading one entry: a record, import errors, or both."""

    line: int | None
    record: Record | None
    faults: list[BadRecord]
    ignored: Sequence[str] = ()  # The headings of the columns that were not read.


@dataclass
class Reading:
    format: str
    total: int  # About how many items there are.
    items: Callable[[int], Iterator[Item]]  # Takes how many to skip, for a resumed import. May raise BadFile.


def open_file(file: IO[bytes], look_up: LookUp | None = None, *, as_dois: bool = False) -> Reading:
    """Raises BadFile. A list of DOIs needs `look_up`, which raises BadRecord."""
    data = files.unpacked(file)
    if files.is_workbook(data):
        return _reading("xlsx", xlsx.count(data), partial(xlsx.read, data))
    source = files.Text(data)
    start = source.start()
    if as_dois or (dois.is_a_list(start) and not delimited.Table(source).header.fit):
        return _listed_dois(source, look_up)
    opening = start.lstrip()
    if opening.startswith("<") and re.match(r"<(?:\?xml|!|xml|records?\b|html)", opening, re.IGNORECASE):
        total = endnote.count(source)
        if not (total and re.search("<(?:titles|ref-type|contributors)", start, re.IGNORECASE)):
            raise BadFile("document", kind="HTML") if "<html" in start.lower() else BadFile("other_xml")
        return _reading("endnote-xml", total, partial(endnote.read, source))
    if re.match(r"(?:(?:```|//|#)[^\n{]*+\n\s*+){0,20}+(?:\[\s*[{\]]|\{[ \t]*\n)", opening) or csl.wrapper_length(
        start
    ):
        name = "csl-json" if re.search(r'"(?:issued|author|container-title|custom)"', start) else "json"
        return _reading(name, csl.count(source, MOST_RECORDS), partial(csl.read, source))
    # The format that appears first wins, since an abstract may quote another format.
    signs = {name: found.start() for name, module in _TAGGED.items() if (found := module.OPENING.search(start))}
    if found := re.search(r'^[ \t]*\{[ \t]*"', start, re.MULTILINE):
        signs["jsonl"] = found.start()
    name = min(signs, key=signs.__getitem__, default="")
    table = delimited.Table(source) if not name or signs[name] else None
    if table and table.header.fit and (not name or (table.header.fit > 1 and _header_in(table, start[: signs[name]]))):
        return _reading(table.format, table.count(MOST_RECORDS), table.read)
    if name == "jsonl":
        return _reading(name, source.count(jsonl.OPENING), lambda: jsonl.entries(source.lines()))
    if name:
        return _reading(name, source.count(_TAGGED[name].OPENING), partial(_read_tagged, name, source))
    if table and len(table.header.columns) > 1:
        raise BadFile("no_title_column", headings=", ".join(filter(None, table.header.cells)))
    raise BadFile("unknown_format" if opening else "file_empty")


def _read_tagged(name: str, source: files.Text) -> Entries:
    """Yields the format's entries, then an error if the file also holds records in another format."""
    yield from _TAGGED[name].read(source)
    others = re.compile("\n(?:" + "|".join(sign for other, sign in _SIGNATURES.items() if other != name) + ")")
    line = 1
    for block in source.blocks():
        if found := others.search(f"\n{block}"):
            yield line + block.count("\n", 0, found.start()), BadRecord("joined_formats")
            return
        line += block.count("\n")


def _header_in(table: delimited.Table, before: str) -> bool:
    return table.header_line <= before.count("\n")


def _reading(name: str, total: int, entries: Callable[[], Entries]) -> Reading:
    if total > MOST_RECORDS:
        raise BadFile("too_many_records")

    def items(skip: int) -> Iterator[Item]:
        for number, (line, entry) in enumerate(islice(entries(), skip, None), start=skip):
            if number == MOST_RECORDS:  # Records without their opening line escape the count.
                raise BadFile("too_many_records")
            yield _item(line, entry) if isinstance(entry, Entry) else Item(line, None, [entry])

    return Reading(name, total, items)


def _item(line: int | None, entry: Entry) -> Item:
    try:
        return Item(line, to_record(entry), entry.faults, entry.ignored)
    except BadRecord as error:
        return Item(line, None, [error], entry.ignored)


def _listed_dois(source: files.Text, look_up: LookUp | None) -> Reading:
    listed = list(islice(dois.read(source.lines()), dois.MOST_DOIS + 1))
    if len(listed) > dois.MOST_DOIS:
        raise BadFile("too_many_dois")
    if not look_up:
        raise BadFile("dois_only")

    def items(skip: int) -> Iterator[Item]:
        for line, doi in listed[skip:]:
            try:
                yield Item(line, look_up(doi), []) if isinstance(doi, str) else Item(line, None, [doi])
            except BadRecord as error:
                yield Item(line, None, [error])

    return Reading("dois", len(listed), items)

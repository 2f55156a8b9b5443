"""Reads an OAI-PMH reply. Repositories send much that is not XML, so it is mended first."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from xml.etree.ElementTree import Element, ParseError, SubElement

from defusedxml.ElementTree import fromstring

from discovery.formats import dublin_core, mods
from discovery.formats.entries import to_record
from discovery.formats.errors import BadRecord
from discovery.records.record import Record
from shamra import text

_ROOT = re.compile(r"<((?:\w{1,20}:)?OAI-PMH)(?:\s[^<>]*+)?>")
_ENCODING = re.compile(rb"<\?xml[^>]{0,60}encoding=[\"']((?:windows|cp|iso)[\w-]{1,12})", re.IGNORECASE)
_AMPERSAND = re.compile(
    r"<!\[CDATA\[[^\]]*+(?:\](?!\]>)[^\]]*+)*+|&(?:#(\d{1,7}|x[0-9a-fA-F]{1,6});|(?!(?:amp|lt|gt|quot|apos);))"
)
_RECORD = re.compile(r"(?=<record[\s>])")
_IDENTIFIER = re.compile(r"<identifier>([^<]*)")


class NotOaiPmh(ValueError):
    """The reply is something else, or was cut short."""


@dataclass(frozen=True)
class Item:
    identifier: str
    datestamp: datetime | None
    content: Record | BadRecord | None  # None if the repository has deleted it.


class Reply:
    def __init__(self, body: bytes) -> None:
        self._root = _parsed(body)
        self.date = moment(self.value("responseDate"))
        self.errors = {
            error.get("code", ""): text.shorten(text.one_line(error.text or ""), 160)
            for error in self._root.iterfind("{*}error")
        }
        self.token = self.value("*/{*}resumptionToken")
        size = self._root.find("*/{*}resumptionToken[@completeListSize]")
        written = "" if size is None else size.attrib["completeListSize"]
        self.total = int(written) if re.fullmatch("[0-9]{1,9}", written) else 0

    def value(self, path: str) -> str:
        return self._root.findtext(path if path.startswith("*") else f"{{*}}{path}", "").strip()

    def identity(self, name: str) -> str:
        return text.one_line(self.value(f"Identify/{{*}}{name}"))

    @property
    def is_a_list(self) -> bool:
        return any(self._root.find(path) is not None for path in ("{*}ListRecords", "*/{*}record"))

    @property
    def mods_prefix(self) -> str:
        """The name that a list of formats gives to MODS."""
        for offered in self._root.iterfind("*/{*}metadataFormat"):
            prefix = offered.findtext("{*}metadataPrefix", "").strip()
            if prefix.startswith("mods") or offered.findtext("{*}metadataNamespace", "").strip() == mods.NAMESPACE:
                return prefix
        return ""

    def items(self) -> Iterator[Item]:
        for record in self._root.iterfind("*/{*}record"):
            identifier, stamp = (
                record.findtext(f"{{*}}header/{{*}}{name}", "") for name in ("identifier", "datestamp")
            )
            deleted = record.find("{*}header[@status='deleted']") is not None
            yield Item(text.one_line(identifier), moment(stamp), None if deleted else _content(record))


def moment(written: str) -> datetime | None:
    """A datestamp of either granularity."""
    try:
        found = datetime.fromisoformat(written.strip())
        found = found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
    return found.replace(microsecond=0) if found.year >= 1900 else None


def _content(record: Element) -> Record | BadRecord:
    metadata = record.find("{*}metadata/*")
    if metadata is None:
        return BadRecord("bad_xml")
    reader = mods if metadata.tag == f"{{{mods.NAMESPACE}}}mods" else dublin_core
    entry = dublin_core.entry_of(reader.described(metadata))
    if "\ufffd" in entry.values["title"]:
        return BadRecord("bad_xml")
    try:
        return to_record(entry)
    except BadRecord as fault:
        return fault


def _parsed(body: bytes) -> Element:
    """Only the root element is read. That leaves out PHP's warnings, and any DTD, so no entity is expanded."""
    written = text.printable(_decoded(body))
    if not (root := _ROOT.search(written)) or (end := written.rfind(f"</{root[1]}")) < root.end():
        raise NotOaiPmh

    def parse(content: str) -> Element:
        element: Element = fromstring(f"{root[0]}{content}</{root[1]}>")
        return element

    content = _AMPERSAND.sub(_escaped, written[root.end() : end])
    try:
        return parse(content)
    except ParseError:
        pass
    # One damaged record must not hold up the rest for ever, so each is now parsed alone.
    start, *records = _RECORD.split(content)
    try:
        whole = parse(start + (records[-1].rpartition("</record>")[2] if records else ""))
    except ParseError:
        raise NotOaiPmh from None
    listed = SubElement(whole, "ListRecords")
    for record in records:
        try:
            listed.extend(parse("".join(record.rpartition("</record>")[:2]) or record))
        except ParseError:
            header = SubElement(SubElement(listed, "record"), "header")
            SubElement(header, "identifier").text = found[1] if (found := _IDENTIFIER.search(record)) else ""
    return whole


def _decoded(body: bytes) -> str:
    """The protocol allows only UTF-8, but some old servers declare another encoding."""
    declared = _ENCODING.search(body[:200])
    try:
        return body.decode(declared[1].decode() if declared else "utf-8", "replace")
    except LookupError:
        return body.decode("utf-8", "replace")


def _escaped(found: re.Match[str]) -> str:
    """Escapes a bare ampersand, and drops a reference to a character that XML forbids."""
    if not found[1]:
        return "&amp;" if found[0] == "&" else found[0]
    code = int(found[1][1:], 16) if found[1].startswith("x") else int(found[1])
    character = text.printable(chr(code)) if code <= 0x10FFFF else ""
    return f"&#{ord(character)};" if character else ""

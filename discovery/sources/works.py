"""Makes a service's work into a Found, cleaned exactly as an imported record is."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from discovery.formats.entries import Entry, to_record
from discovery.formats.errors import BadRecord
from discovery.records import fields
from discovery.records.names import Name
from discovery.records.record import Found


def found(
    source: str,
    values: Mapping[str, Any],
    authors: Iterable[str | Name] = (),
    *,
    editors: Iterable[str | Name] = (),
    keywords: Iterable[str] = (),
    open_url: str | None = "",
    issns: Iterable[str | None] = (),
) -> list[Found]:
    """Returns a list of one, or an empty list if the work has no title."""
    written = {name: str(value).encode(errors="ignore").decode() for name, value in values.items() if value is not None}
    try:
        record = to_record(Entry(written, list(authors), list(keywords), editors=list(editors)))
    except BadRecord:
        return []
    record = replace(record, source=source, paper_id=f"{source}:{record.source_id or record.doi or record.title}")
    return [Found(record, fields.web_address(open_url or ""), fields.issns(issns))]

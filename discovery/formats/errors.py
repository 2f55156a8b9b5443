"""Import errors and their messages. They are stored as codes, so that a report reads in either language."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from discovery.records.labels import FIELDS
from shamra import text
from shamra.errors import BadInput

MESSAGES = {
    # The whole file is refused.
    "file_too_large": _("The file holds more than 200 MB. Split it into smaller files."),
    "too_many_records": _("The file holds more than 500,000 records. Split it into smaller files."),
    "file_damaged": _("The file is damaged or cut short. Download or save it again."),
    "file_empty": _("The file holds no record."),
    "unknown_format": _(
        "The file holds no record that Shamra can read. It reads RIS, BibTeX, PubMed, Web of Science, EndNote XML, "
        "CSL-JSON, JSON Lines, lists of DOIs, and CSV or Excel sheets with a “Title” column."
    ),
    "document": _("This is a %(kind)s document. Export the references from a database or a reference manager."),
    "old_excel": _("This is an older or password-protected Office file. Save it as .xlsx or CSV, with no password."),
    "archive": _("This archive does not hold exactly one file. Unpack it, and import the files."),
    "other_xml": _("This XML is not an EndNote export. Export the references as RIS, or in PubMed format."),
    "xml_entities": _("The XML declares entities, which Shamra never expands. Export it again, or use RIS."),
    "unknown_encoding": _("The file's text encoding is unknown, mixed or damaged. Save the file as UTF-8."),
    "no_title_column": _("No column is headed “Title” or “العنوان”. The headings are: %(headings)s"),
    "too_many_dois": _("Up to 500 DOIs can be looked up at a time."),
    "no_lookup": _("DOIs are looked up in Crossref or OpenAlex, and this installation may call neither."),
    "dois_only": _("The file lists DOIs only, so there are no records to compare."),
    # A part of the file is skipped.
    "sheet_skipped": _("The sheet “%(name)s” was not read, because it has no title column."),
    "joined_formats": _("Records in another format or encoding start here, and were not read. Import them separately."),
    # One record is left out.
    "no_title": _("The record has no title."),
    "long_title": _("The title is longer than 2,000 characters."),
    "lost_letters": _("The title's letters were turned into question marks when the file was saved. Save it as UTF-8."),
    "bad_bytes": _("The line is not UTF-8 text. Save the file as UTF-8."),
    "bad_json": _("The record is not valid JSON."),
    "not_an_object": _("The line is not a JSON object. Put one record on each line."),
    "bad_bibtex": _("The BibTeX entry cannot be read near “%(near)s”. Check its braces, quotes and commas."),
    "bad_xml": _("The XML is damaged here, so this record cannot be read."),
    "bad_identifier": _("The record's identifier is missing, or is longer than 500 characters."),
    "open_quote": _("A quotation mark in this row is never closed."),
    "extra_cells": _("The row has more cells than there are headings. Put quotes around text that holds “%(mark)s”."),
    "bad_field": _("The field “%(field)s” cannot be read: %(value)s"),
    "not_a_doi": _("There is no DOI in “%(value)s”."),
    "doi_unknown": _("No work was found under the DOI %(doi)s. Check it, or type the record in."),
    "lookup_failed": _("The DOI %(doi)s could not be looked up, because %(source)s failed. Try it again later."),
    # One record is kept, with a warning.
    "field_dropped": _("The record was kept without its field “%(field)s”, which cannot be read: %(value)s"),
    "field_is_date": _("The record was kept without its field “%(field)s”, which the spreadsheet turned into a date."),
    "long_abstract": _("The record was kept with only the first 50,000 characters of its abstract."),
    "long_authors": _(
        "The record was kept with its authors cut short. It can hold 20,000 names of up to 500 characters, and "
        "400,000 characters in all."
    ),
    "long_field": _("The record was kept with only the first %(limit)s characters of its field “%(field)s”."),
    "long_field_dropped": _("The record was kept without its field “%(field)s”, which is over %(limit)s characters."),
    "cut_short": _("The file ends in the middle of this record. It was kept, but check that it is whole."),
}


def explain(code: str, details: dict[str, Any]) -> str:
    label = FIELDS.get(details.get("field", ""))
    return str(MESSAGES[code]) % (details | {"field": label} if label else details)


def _shortened(details: dict[str, object]) -> dict[str, str]:
    return {name: text.shorten(text.one_line(str(value)[:1000]), 120) for name, value in details.items()}


class BadRecord(ValueError):
    """An import error in one record. The rest of the file is still read."""

    def __init__(self, code: str, **details: object) -> None:
        self.code, self.details = code, _shortened(details)

    def __str__(self) -> str:
        return explain(self.code, self.details) if self.code in MESSAGES else self.code


class BadFile(BadInput):
    def __init__(self, code: str, **details: object) -> None:
        self.details = _shortened(details)
        super().__init__(code, explain(code, self.details))

"""The labels that users see for a record's fields, kinds of work and degrees."""

from typing import Any

from django.utils.translation import gettext_lazy as _

TYPES = {
    "article": _("Journal article"),
    "thesis": _("Thesis"),
    "book": _("Book"),
    "chapter": _("Book chapter"),
    "conference": _("Conference paper"),
    "report": _("Report"),
    "preprint": _("Preprint"),
    "webpage": _("Web page"),
    "newspaper": _("Newspaper article"),
    "dataset": _("Dataset"),
    "statute": _("Statute"),
    "ruling": _("Court ruling"),
}
DEGREES = {"masters": _("Master's"), "doctoral": _("Doctoral")}
FIELDS: dict[str, Any] = {
    "title": _("Title"),
    "authors": _("Authors"),
    "editors": _("Editors"),
    "translators": _("Translators"),
    "year": _("Year"),
    "original_year": _("Year of the original"),
    "type": _("Kind of work"),
    "degree": _("Degree, for a thesis"),
    "genre": _("Kind of law, ruling or report"),
    "number": _("Number of the law, ruling or report"),
    "authority": _("Court or state"),
    "division": _("Chamber or faculty"),
    "edition": _("Edition"),
    "venue": _("Journal, conference or book"),
    "venue_date": _("Date of the gazette or law report"),
    "volume": _("Volume"),
    "issue": _("Issue"),
    "pages": _("Page numbers"),
    "article_number": _("Article number"),
    "publisher": _("Publisher or university"),
    "place": _("Place of publication"),
    "eprint": _("arXiv number"),
    "accessed": _("Date accessed"),
    "doi": "DOI",
    "url": _("Web address"),
    "keywords": _("Keywords"),
    "citations": _("Times cited"),
    "abstract": _("Abstract"),
    "other_title": _("Title in the other language"),
    "other_abstract": _("Abstract in the other language"),
}

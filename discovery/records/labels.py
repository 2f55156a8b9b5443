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
}
DEGREES = {"masters": _("Master's"), "doctoral": _("Doctoral")}
FIELDS: dict[str, Any] = {
    "title": _("Title"),
    "authors": _("Authors"),
    "year": _("Year"),
    "type": _("Kind of work"),
    "degree": _("Degree, for a thesis"),
    "venue": _("Journal, conference or book"),
    "volume": _("Volume"),
    "issue": _("Issue"),
    "pages": _("Page numbers"),
    "publisher": _("Publisher or university"),
    "doi": "DOI",
    "url": _("Web address"),
    "keywords": _("Keywords"),
    "citations": _("Times cited"),
    "abstract": _("Abstract"),
    "other_title": _("Title in the other language"),
    "other_abstract": _("Abstract in the other language"),
}

"""Typing or correcting one record. It is cleaned exactly as an imported one is."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from discovery.formats.entries import Entry, to_record
from discovery.formats.errors import BadRecord
from discovery.records import dates, fields, limits
from discovery.records.labels import DEGREES, FIELDS, TYPES
from discovery.records.name_lists import written_out
from discovery.records.record import ROLES, Record
from shamra import stored
from shamra.forms import mark, marks_of

_ALSO_CHANGES = {"year": ["hijri_year", "month", "day", "in_press"], "title": ["title_markup"]}
_ALSO_CHANGES |= {role: ["cut_short"] for role in ROLES} | {"pages": ["article_number"], "issue": ["number"]}
_ALSO_CHANGES |= {"publisher": ["authority"], "venue": ["eprint"]}
# The details of a reference in the form's order, with the kinds of work that have each. "" is all of them.
DETAILS = {
    "genre": "report statute ruling",
    "number": "report dataset statute ruling",
    "authority": "statute ruling",
    "division": "thesis ruling",
    "degree": "thesis",
    "venue": "",
    "venue_date": "statute ruling",
    "volume": "article book chapter conference statute ruling other",
    "issue": "article newspaper conference statute ruling other",
    "pages": "article newspaper chapter conference statute ruling other",
    "article_number": "article",
    "editors": "book chapter conference",
    "translators": "book chapter",
    "edition": "book chapter",
    "original_year": "book chapter",
    "publisher": "thesis book chapter conference report preprint dataset other",
    "place": "thesis book chapter conference report",
    "eprint": "preprint",
    "accessed": "webpage",
}


def _text(name: str, rows: int = 0, direction: str = "auto", **options: Any) -> forms.CharField:
    """The field has no `maxlength`, since a browser would silently cut pasted text to it."""
    attrs: dict[str, Any] = {"dir": direction}
    widget = forms.Textarea(attrs | {"rows": rows}) if rows else forms.TextInput(attrs)
    return forms.CharField(label=FIELDS[name], widget=widget, **{"required": False, **options})


def _too_long(name: str) -> str:
    if name in ROLES:
        return str(_("A record can hold 20,000 names of up to 500 characters, and 400,000 characters in all."))
    return _("This field can hold up to %(limit)s characters.") % {"limit": f"{limits.LONGEST[name]:,}"}


def typed_date(year: int | None, month: int | None, day: int | None, in_press: bool) -> str:
    return " ".join(filter(None, [dates.iso(year, month, day), str(_("in press")) * in_press]))


def typed(record: Record) -> dict[str, Any]:
    """A record as the form shows it."""
    values = {name: getattr(record, name) for name in PaperForm.base_fields if name != "shown"} | {
        **{role: "\n".join(written_out(getattr(record, role), role in record.cut_short)) for role in ROLES},
        "title": record.tagged_title,
        "year": typed_date(record.hijri_year or record.year, record.month, record.day, record.in_press)
        + (f" / {record.year}" if record.hijri_year else ""),
        "original_year": str(record.original_year or ""),
        "keywords": "; ".join(record.keywords),
    }
    return values | {"shown": marks_of(values)}


class PaperForm(forms.Form):
    type = forms.ChoiceField(label=FIELDS["type"], required=False, choices=[*TYPES.items(), ("", _("Other"))])
    degree = forms.ChoiceField(label=FIELDS["degree"], required=False, choices=[("", "—"), *DEGREES.items()])
    title = _text("title", rows=1)
    authors = _text(
        "authors",
        rows=2,
        help_text=_("One on each line, as “Family, Given”. Put an organisation in braces, as {Example Press}."),
    )
    editors = _text("editors", rows=1)
    translators = _text("translators", rows=1)
    year = _text("year", help_text=_("Gregorian or Hijri: 2019, 1440, a date such as 2019-03-14, or “in press”."))
    original_year = _text("original_year")
    genre = _text("genre", help_text=_("Such as Act, Decree, Judgment or Working paper."))
    number = _text("number")
    authority = _text("authority")
    division = _text("division")
    edition = _text("edition")
    venue_date = _text("venue_date")
    article_number = _text("article_number", direction="ltr")
    place = _text("place")
    eprint = _text("eprint", direction="ltr")
    accessed = _text("accessed")
    venue = _text("venue")
    volume = _text("volume")
    issue = _text("issue")
    pages = _text("pages", direction="ltr")
    publisher = _text("publisher")
    doi = _text("doi", direction="ltr")
    url = _text("url", direction="ltr")
    abstract = _text("abstract", rows=3, help_text=_("A plan can cite only what the abstract says."))
    other_title = _text("other_title", rows=1)
    other_abstract = _text("other_abstract", rows=3)
    keywords = _text("keywords", help_text=_("Separate them with semicolons."))
    retracted = forms.BooleanField(label=_("This work has been retracted"), required=False)
    # What the form showed when it was opened. An import may have filled fields since, which were not typed over.
    shown = forms.CharField(required=False, widget=forms.HiddenInput)

    @property
    def by_kind(self) -> Iterator[tuple[forms.BoundField, str]]:
        for name, kinds in DETAILS.items():
            yield self[name], "" if self[name].value() else kinds

    def clean_eprint(self) -> str:
        if self.cleaned_data["eprint"] and not fields.arxiv_number(self.cleaned_data["eprint"]):
            raise forms.ValidationError(_("An arXiv number looks like 1907.99991."))
        return str(self.cleaned_data["eprint"])

    def clean_url(self) -> str:
        if self.cleaned_data["url"] and not fields.web_address(self.cleaned_data["url"]):
            raise forms.ValidationError(_("The address must start with http:// or https://, and have no spaces."))
        return str(self.cleaned_data["url"])

    def clean(self) -> None:
        given = {name: str(value).encode(errors="ignore").decode() for name, value in self.cleaned_data.items()}
        shown = given.pop("shown", "").split()
        authors, editors, translators = (given.pop(role, "").splitlines() for role in ROLES)
        entry = Entry(given, [*authors], [given.pop("keywords", "")], editors=[*editors], translators=[*translators])
        try:
            self.record = to_record(entry)
        except BadRecord as refusal:
            if "title" not in self.errors:
                self.add_error("title", str(refusal))
        advice = {
            **dict.fromkeys(("year", "original_year"), _("Type a year of four digits, such as 2019 or 1440.")),
            **dict.fromkeys(("venue_date", "accessed"), _("Type a date such as 2019-03-14, or a year.")),
            "doi": _("This is not a DOI. A DOI looks like 10.5555/example."),
        }
        for fault in entry.faults:
            name = fault.details["field"].removesuffix("_markup")
            if fault.code.startswith("long_"):
                # A paper may be stored with more than the limit, and its other fields can still be corrected.
                if mark(name, self.cleaned_data[name]) not in shown:
                    self.add_error(name, _too_long(name))
            elif name in advice:
                self.add_error(name, advice[name])

    def corrections(self, before: Record) -> dict[str, Any]:
        """Returns only the fields that the user changed, so that later imports can still fill the rest."""
        old, new = stored.dump(before), stored.dump(self.record)
        shown = (self.cleaned_data["shown"] or typed(before)["shown"]).split()
        edited = [name for name in self.fields if name != "shown" and mark(name, self.cleaned_data[name]) not in shown]
        if not self.cleaned_data["doi"]:
            new["doi"] = ""  # Even if the web address holds one.
        names = [also for name in edited for also in (name, *_ALSO_CHANGES.get(name, ()))]
        if "title" in edited and (self.record.language == "ar") != (before.language == "ar"):
            names.append("language")
        return {name: new[name] for name in names if new[name] != old[name]}

"""Typing or correcting one record. It is cleaned exactly as an imported one is."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from discovery.formats.entries import Entry, to_record
from discovery.formats.errors import BadRecord
from discovery.records import fields, limits
from discovery.records.labels import DEGREES, FIELDS, TYPES
from discovery.records.names import unambiguous
from discovery.records.record import Record
from shamra import stored
from shamra.forms import mark, marks_of

_ALSO_CHANGES = {"year": ["hijri_year"]}


def _text(name: str, rows: int = 0, direction: str = "auto", **options: Any) -> forms.CharField:
    """The field has no `maxlength`, since a browser would silently cut pasted text to it."""
    attrs: dict[str, Any] = {"dir": direction}
    widget = forms.Textarea(attrs | {"rows": rows}) if rows else forms.TextInput(attrs)
    return forms.CharField(label=FIELDS[name], widget=widget, **{"required": False, **options})


def _too_long(name: str) -> str:
    if name == "authors":
        return str(_("A record can hold 20,000 names of up to 500 characters, and 400,000 characters in all."))
    return _("This field can hold up to %(limit)s characters.") % {"limit": f"{limits.LONGEST[name]:,}"}


def typed(record: Record) -> dict[str, Any]:
    """A record as the form shows it."""
    values = {name: getattr(record, name) for name in PaperForm.base_fields if name != "shown"} | {
        "authors": "\n".join(map(unambiguous, record.authors)),
        "year": f"{record.hijri_year} / {record.year}" if record.hijri_year else str(record.year or ""),
        "keywords": "; ".join(record.keywords),
    }
    return values | {"shown": marks_of(values)}


class PaperForm(forms.Form):
    type = forms.ChoiceField(label=FIELDS["type"], required=False, choices=[*TYPES.items(), ("", _("Other"))])
    degree = forms.ChoiceField(label=FIELDS["degree"], required=False, choices=[("", "—"), *DEGREES.items()])
    title = _text("title", rows=1, required=True)
    authors = _text(
        "authors",
        rows=2,
        help_text=_("One on each line, as “Family, Given”. Put an organisation in braces, as {Example Press}."),
    )
    year = _text("year", help_text=_("Gregorian or Hijri: 2019, or 1440."))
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

    def clean_url(self) -> str:
        if self.cleaned_data["url"] and not fields.web_address(self.cleaned_data["url"]):
            raise forms.ValidationError(_("The address must start with http:// or https://, and have no spaces."))
        return str(self.cleaned_data["url"])

    def clean(self) -> None:
        given = {name: str(value).encode(errors="ignore").decode() for name, value in self.cleaned_data.items()}
        shown = given.pop("shown", "").split()
        entry = Entry(given, [*given.pop("authors", "").splitlines()], [given.pop("keywords", "")])
        try:
            self.record = to_record(entry)
        except BadRecord as refusal:
            if "title" not in self.errors:
                self.add_error("title", str(refusal))
        advice = {
            "year": _("Type a year of four digits, such as 2019 or 1440."),
            "doi": _("This is not a DOI. A DOI looks like 10.5555/example."),
        }
        for fault in entry.faults:
            name = fault.details["field"]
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

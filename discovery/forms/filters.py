"""The library's query and filters, which are the same on the page and in the API."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from discovery.indexes.scope import Scope
from discovery.library.lists import LONGEST_QUERY, Listing
from discovery.records import dates
from discovery.records.labels import FIELDS, TYPES

LARGEST_ID = 2**62


class YearField(forms.CharField):
    """One end of a range of years. A Hijri year overlaps two Gregorian ones, so `end` picks the first (0) or last."""

    def __init__(self, *, end: int, **options: Any) -> None:
        super().__init__(required=False, widget=forms.TextInput({"inputmode": "numeric", "dir": "ltr"}), **options)
        self.end = end

    def clean(self, value: Any) -> int | None:
        if not (written := super().clean(value)):
            return None
        year, hijri = dates.years(written)
        if not year:
            raise forms.ValidationError(_("Type a year of four digits, such as 2019 or 1440."))
        return dates.gregorian_span(hijri)[self.end] if hijri else year


def _choice(label: Any, choices: dict[str, Any]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=[("", _("All")), *choices.items()])


class FilterForm(forms.Form):
    q = forms.CharField(required=False, max_length=LONGEST_QUERY)
    library = _choice(_("Library"), {"own": _("My papers"), "shared": _("Shared papers")})
    language = _choice(_("Language"), {"ar": _("Arabic"), "en": _("English and others")})
    type = _choice(FIELDS["type"], TYPES)
    year_from = YearField(end=0, label=_("From year"))
    year_to = YearField(end=1, label=_("To year"))
    import_id = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID, widget=forms.HiddenInput)

    def __init__(self, data: Any) -> None:
        data = data.copy()
        data["q"] = data.get("q", "").replace("\0", " ")  # Django refuses NUL, but any text is a valid query.
        super().__init__(data)

    def clean(self) -> None:
        if (self.cleaned_data.get("year_from") or 0) > (self.cleaned_data.get("year_to") or 9999):
            self.add_error("year_to", _("The last year comes before the first."))

    @property
    def narrows(self) -> bool:
        return any(self.data.get(name) for name in self.fields if name != "q")

    def listing(self, user_id: int, *, newest_first: bool = False) -> Listing:
        given = dict(self.cleaned_data)
        return Listing(user_id, given.pop("q"), Scope(user_id, **given), newest_first=newest_first)

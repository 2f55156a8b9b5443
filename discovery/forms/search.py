"""The forms for a search and its protocol. The page, the API and the command all validate with them."""

import re
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from discovery.models import Search
from discovery.queries import boolean
from discovery.queries.query import Query
from discovery.records import dates
from discovery.searches import protocol
from discovery.searches.notices import VENUES
from discovery.searches.services import LONGEST_QUERY, MOST_SYSTEMATIC, SearchRequest
from discovery.sources import registry
from shamra import text
from shamra.errors import BadInput

LONGEST_BOOLEAN, DEFAULT_LIMIT, MOST_RESULTS = 4000, 100, 500


def asked_in(search: Search) -> dict[str, Any]:
    """An earlier search as the form's values."""
    return {name: getattr(search, name) for name in ("query", "years", "limit", "venue", "sources", "citation_network")}


class SearchForm(forms.Form):
    query = forms.CharField(label=_("Query"), widget=forms.TextInput({"dir": "auto"}))
    years = forms.CharField(
        label=_("Years"), required=False, widget=forms.TextInput({"dir": "ltr", "placeholder": "2020-2026"})
    )
    venue = forms.ChoiceField(label=_("Venue type"), required=False, choices=list(VENUES.items()))
    limit = forms.IntegerField(label=_("Most results"), required=False)
    sources = forms.MultipleChoiceField(label=_("Sources"), required=False, widget=forms.CheckboxSelectMultiple)
    citation_network = forms.BooleanField(label=_("Also follow the citations of the top 10"), required=False)

    def __init__(self, *arguments: Any, systematic: bool = False, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.systematic = systematic
        sources: Any = self.fields["sources"]
        sources.choices = [(name, registry.LABELS[name]) for name in registry.enabled()]
        sources.error_messages["invalid_choice"] = _(
            "%(value)s is not an enabled source. Check SHAMRA_SOURCES, and its key."
        )
        self.fields["limit"].widget.attrs["placeholder"] = MOST_SYSTEMATIC if systematic else DEFAULT_LIMIT
        if systematic:
            self.fields["query"].widget = forms.Textarea({"dir": "auto", "rows": 3})
            self.fields["limit"].label = _("Most records from one source")

    def clean_query(self) -> str:
        query = text.one_line(self.cleaned_data["query"])
        longest = LONGEST_BOOLEAN if self.systematic else LONGEST_QUERY
        if not 3 <= len(query) <= longest:
            raise forms.ValidationError(_("A query has 3 to %(longest)s characters.") % {"longest": longest})
        if not Query(query).words:
            raise forms.ValidationError(_("The query has no word to search for."))
        try:
            if self.systematic:
                boolean.parse(query)
        except BadInput as problem:
            raise forms.ValidationError(str(problem)) from None
        return query

    def clean_years(self) -> tuple[int | None, int | None]:
        written = re.sub(r"\s|هـ|م", "", text.western_digits(self.cleaned_data["years"]))
        found = re.fullmatch(r"(\d{4})?(?:([-–—])(\d{4})?)?", written)
        if not found or (written and not (found[1] or found[3])):
            raise forms.ValidationError(_("Write the years as 2020-2026, 2020- or 2020."))
        given = [int(year) if year else None for year in (found[1], found[3] if found[2] else found[1])]
        first, last = (
            dates.gregorian_span(y)[end] if y and y in dates.HIJRI_YEARS else y for end, y in enumerate(given)
        )
        if any(year is not None and not 1500 <= year <= timezone.now().year + 10 for year in (first, last)):
            raise forms.ValidationError(_("One of the years is too early or too far ahead."))
        if first and last and first > last:
            raise forms.ValidationError(_("The last year comes before the first."))
        return first, last

    def clean_limit(self) -> int:
        most, limit = MOST_SYSTEMATIC if self.systematic else MOST_RESULTS, self.cleaned_data["limit"]
        if limit is not None and not 1 <= limit <= most:
            raise forms.ValidationError(_("The limit is a number from 1 to %(most)s.") % {"most": most})
        return int(limit or (MOST_SYSTEMATIC if self.systematic else DEFAULT_LIMIT))

    def request(self, stated: dict[str, str] | None = None) -> SearchRequest:
        given = self.cleaned_data
        (first, last), venue, sources = given["years"], given["venue"] or "all", given["sources"]
        chaining = given["citation_network"]
        return SearchRequest(given["query"], given["limit"], first, last, venue, sources, chaining, stated)


class ProtocolForm(forms.Form):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for name, label in protocol.FIELDS.items():
            widget = forms.Textarea({"dir": "auto", "rows": 2 if name in ("inclusion", "exclusion") else 1})
            self.fields[name] = forms.CharField(
                label=label, required=name == "question", max_length=protocol.LONGEST_FIELD, widget=widget
            )
        self.fields["exclusion"].help_text = _(
            "One on each line. They become the reasons that you choose from when screening."
        )

    def clean(self) -> None:
        try:
            self.stated = protocol.from_values(self.cleaned_data)
        except BadInput as problem:
            if not self.errors:
                self.add_error("question", problem.message)

    def essential(self) -> list[forms.BoundField]:
        return [self[name] for name in protocol.ESSENTIAL]

    def further(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in protocol.ESSENTIAL]

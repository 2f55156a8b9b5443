from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from research_plans import limits
from research_plans.forms.design import DesignForm
from research_plans.forms.fields import TextField
from research_plans.values import Brief
from shamra import text


class OutlineForm(DesignForm):
    """The design with each section's brief. An empty submission accepts them as they stand."""

    def add_fields(self) -> None:
        super().add_fields()
        self.sections = list(self.project.sections.all())
        for section in (section for section in self.sections if section.word_target):
            words = forms.IntegerField(label=_("Words"), min_value=20, max_value=limits.MOST_WORDS)
            self._add(f"{section.slug}-words", words, section.word_target)
            self._add(f"{section.slug}-description", TextField(_("Purpose"), 1000), section.description)
            points = TextField(_("Key points, one on each line"), limits.LONGEST_ANSWER, rows=3)
            self._add(f"{section.slug}-points", points, "\n".join(section.key_points))
        present = {section.slug for section in self.sections}
        written = {section.slug for section in self.sections if section.current_id}
        self.optional = [section for section in self.project.plan_template.optional if section.id not in written]
        for optional in self.optional:
            tick = forms.BooleanField(label=optional.heading[self.project.language], required=False)
            self._add(f"with-{optional.id}", tick, optional.id in present)
        self.optional_fields = [self[f"with-{optional.id}"] for optional in self.optional]

    @property
    def chosen(self) -> list[str]:
        return [optional.id for optional in self.optional if self.cleaned_data[f"with-{optional.id}"]]

    @property
    def section_rows(self) -> list[dict[str, Any]]:
        parts = ("words", "description", "points")
        return [
            {"section": section} | {part: self[f"{section.slug}-{part}"] for part in parts if section.word_target}
            for section in self.sections
        ]

    def clean(self) -> None:
        lengths = {f"{section.slug}-words" for section in self.sections}
        total = sum(value for name, value in self.cleaned_data.items() if name in lengths)
        if not self.errors and not limits.FEWEST_WORDS <= total <= limits.MOST_WORDS:
            message = _("The sections add up to %(total)s words. A plan takes 800 to 10,000.")
            raise forms.ValidationError(message, params={"total": total})

    @property
    def briefs(self) -> list[Brief]:
        given = self.cleaned_data
        return [
            replace(
                section.brief,
                word_target=given[f"{section.slug}-words"],
                description=text.one_line(given[f"{section.slug}-description"]),
                key_points=[point.strip() for point in given[f"{section.slug}-points"].split("\n") if point.strip()],
            )
            for section in self.sections
            if section.word_target
        ]

    @property
    def edits(self) -> str:
        """The sentences that the user added or changed."""
        typed = {name: value for name, value in self.cleaned_data.items() if isinstance(value, str)}
        return "\n".join(
            sentence
            for name, value in typed.items()
            for sentence in text.sentences(value)
            if sentence not in self.initial[name]
        )

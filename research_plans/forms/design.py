from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from research_plans import limits
from research_plans.answers import METHOD_LABELS
from research_plans.forms.fields import TextField
from research_plans.models import Project
from research_plans.values import Aim, StudyDesign
from shamra.forms import mark


class DesignForm(forms.Form):
    """What is left out of a submission stays as it was."""

    DESIGN_LABELS = {
        "problem": _("Problem"),
        "variables": _("Variables or concepts"),
        "hypotheses": _("Hypotheses"),
        "approach": _("Design"),
        "population": _("Who or what is studied"),
        "sample": _("Sample"),
        "setting": _("Setting"),
        "data": _("Data and instruments"),
        "framework": _("Framework"),
        "procedure": _("Procedure"),
        "risks": _("Risks and fallbacks"),
    }
    AIM_LABELS = {
        "question": _("Question"),
        "objective": _("Objective"),
        "instrument": _("Instrument"),
        "analysis": _("Analysis"),
    }

    def __init__(self, project: Project, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(None if data is None else dict(data.items()))
        self.project, self.design = project, project.study_design
        self.with_model = project.mode == Project.Mode.AGENTS
        self.design_names = list(self.DESIGN_LABELS) if self.with_model else ["population", "setting", "data"]
        self.add_fields()
        # A field that is sent back as it was shown must not undo what someone has changed since.
        self.shown = self.data.get("shown") or " ".join(mark(*field) for field in self.initial.items())
        if self.is_bound:
            marks = self.data.get("shown", "").split()
            typed = {name: value for name, value in self.data.items() if mark(name, value) not in marks}
            self.data = {**self.initial, **typed}

    def _add(self, name: str, field: forms.Field, value: Any) -> None:
        self.fields[name], self.initial[name] = field, value

    def add_fields(self) -> None:
        design = self.design
        self._add("title", TextField(_("Title"), limits.LONGEST_TITLE, required=True), design.title)
        method = forms.ChoiceField(label=_("Methodology"), choices=list(METHOD_LABELS.items()))
        self._add("methodology_type", method, design.methodology_type)
        months = forms.IntegerField(label=_("Duration in months"), min_value=1, max_value=96)
        self._add("duration_months", months, design.duration_months)
        for name in self.design_names:
            self._add(name, TextField(self.DESIGN_LABELS[name], limits.LONGEST_ANSWER), getattr(design, name))
        for number, aim in enumerate(self.aims):
            for name, label in self.AIM_LABELS.items():
                self._add(f"aim{number}-{name}", TextField(label, limits.LONGEST_ANSWER), getattr(aim, name))

    @property
    def aims(self) -> list[Aim]:
        return [*self.design.aims, Aim("")] if self.with_model else []  # With room for one more.

    @property
    def design_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.design_names]

    @property
    def aim_rows(self) -> list[list[forms.BoundField]]:
        return [[self[f"aim{number}-{name}"] for name in self.AIM_LABELS] for number in range(len(self.aims))]

    def clean_title(self) -> str:
        return limits.valid_title(self.cleaned_data["title"])

    @property
    def study_design(self) -> StudyDesign:
        given = self.cleaned_data
        aims = [Aim(*(given[field.name] for field in row)) for row in self.aim_rows]
        return replace(
            self.design,
            **{name: given[name] for name in ("title", "methodology_type", "duration_months", *self.design_names)},
            aims=[aim for aim in aims if aim.question],
            duration_stated=self.design.duration_stated or given["duration_months"] != self.design.duration_months,
        )


PART_LABELS = {
    "title": _("Title"),
    "methodology_type": _("Methodology"),
    "duration_months": _("Duration in months"),
    **DesignForm.DESIGN_LABELS,
    **DesignForm.AIM_LABELS,
}

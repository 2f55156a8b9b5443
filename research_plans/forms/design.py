import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from research_plans import limits
from research_plans.forms.fields import TextField
from research_plans.models import Project
from research_plans.outlines.answers import METHOD_LABELS
from research_plans.outlines.design_labels import AIM_LABELS, DESIGN_LABELS
from research_plans.values import Aim, StudyDesign
from shamra.forms import mark, marks_of


class DesignForm(forms.Form):
    """The study design. A field that is left out of a submission keeps its value."""

    def __init__(self, project: Project, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(None if data is None else dict(data.items()))
        self.project, self.design = project, project.study_design
        self.with_model = project.mode == Project.Mode.AGENTS
        self.design_names = list(DESIGN_LABELS) if self.with_model else ["population", "setting", "data"]
        self.aims: list[Aim] = []
        self.add_fields()
        self.design_fields = [self[name] for name in self.design_names]
        # A field that is sent back as it was shown must not undo what someone has changed since.
        if self.is_bound:
            marks = set(self.data.get("shown", "").split())
            typed = {name: value for name, value in self.data.items() if mark(name, value) not in marks}
            self.data = {**self.initial, **(self._with_aims_matched(typed, marks) if marks else typed)}
        self.shown = marks_of(self.initial)

    def _with_aims_matched(self, typed: dict[str, Any], marks: set[str]) -> dict[str, Any]:
        """Matches each typed row to its research question, since rows may have moved after the page was loaded."""
        shown_rows = sum(bool(re.match(r"aim\d+-question:", one)) for one in marks)
        matched = {name: value for name, value in typed.items() if not re.match(r"aim\d+-", name)}
        questions = [aim.question for aim in self.design.aims]
        rows = {
            row: next((at for at, one in enumerate(questions) if mark(f"aim{row}-question", one) in marks), None)
            for row in range(shown_rows if self.with_model else 0)
        }
        for row, now in rows.items():
            sent = {part: self.data.get(f"aim{row}-{part}", "") for part in AIM_LABELS}
            if not (parts := [part for part in sent if f"aim{row}-{part}" in typed]):
                continue
            if now is None and sent["question"] in questions:  # As when the form is sent twice.
                now = questions.index(sent["question"])
            elif now is None and row < shown_rows - 1 == len(questions) and row not in rows.values():  # Reworded.
                now = row
            elif now is None:
                now, parts = len(self.aims) - 1, list(sent)
                self._add_aim(Aim(""))
            matched |= {f"aim{now}-{part}": sent[part] for part in parts}
        return matched

    def _add_aim(self, aim: Aim) -> None:
        for name, label in AIM_LABELS.items():
            self._add(f"aim{len(self.aims)}-{name}", TextField(label, limits.LONGEST_ANSWER), getattr(aim, name))
        self.aims.append(aim)

    def _add(self, name: str, field: forms.Field, value: Any) -> None:
        if isinstance(field, TextField) and len(value) > (field.max_length or 0):  # Filled blanks can exceed the limit.
            field = TextField(field.label, len(value), field.widget.attrs["rows"], field.required)
        self.fields[name], self.initial[name] = field, value

    def add_fields(self) -> None:
        design = self.design
        self._add("title", TextField(_("Title"), limits.LONGEST_TITLE, required=True), design.title)
        method = forms.ChoiceField(label=_("Methodology"), choices=list(METHOD_LABELS.items()))
        self._add("methodology_type", method, design.methodology_type)
        months = forms.IntegerField(label=_("Duration in months"), min_value=1, max_value=96)
        self._add("duration_months", months, design.duration_months)
        for name in self.design_names:
            self._add(name, TextField(DESIGN_LABELS[name], limits.LONGEST_ANSWER), getattr(design, name))
        for aim in [*design.aims, Aim("")] if self.with_model else []:  # With room for one more.
            self._add_aim(aim)

    @property
    def aim_rows(self) -> list[list[forms.BoundField]]:
        return [[self[f"aim{number}-{name}"] for name in AIM_LABELS] for number in range(len(self.aims))]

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

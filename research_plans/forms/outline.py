from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from research_plans import limits
from research_plans.answers import METHOD_LABELS
from research_plans.forms.fields import TextField
from research_plans.models import Project
from research_plans.values import Aim, Brief, StudyDesign
from shamra import text


class OutlineForm(forms.Form):
    """What is left out of a submission stays as it was, so an empty one accepts the outline as it stands."""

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

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(None if data is None else data.dict())
        self.design, self.sections = project.study_design, list(project.sections.all())
        self.with_model = project.mode == Project.Mode.AGENTS
        self.design_names = list(self.DESIGN_LABELS) if self.with_model else ["population", "setting", "data"]
        self._add_design()
        for section in (section for section in self.sections if section.word_target):
            words = forms.IntegerField(label=_("Words"), min_value=20, max_value=3000)
            self._add(f"{section.slug}-words", words, section.word_target)
            self._add(f"{section.slug}-description", TextField(_("Purpose"), 1000), section.description)
            points = TextField(_("Key points, one on each line"), limits.LONGEST_ANSWER, rows=3)
            self._add(f"{section.slug}-points", points, "\n".join(section.key_points))
        if self.is_bound:
            self.data = {**self.initial, **self.data}

    def _add(self, name: str, field: forms.Field, value: Any) -> None:
        self.fields[name], self.initial[name] = field, value

    def _add_design(self) -> None:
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

    @property
    def section_rows(self) -> list[dict[str, Any]]:
        return [
            {"section": section}
            | {
                part: self[f"{section.slug}-{part}"]
                for part in ("words", "description", "points")
                if section.word_target
            }
            for section in self.sections
        ]

    def clean_title(self) -> str:
        return limits.valid_title(self.cleaned_data["title"])

    def clean(self) -> None:
        total = sum(value for name, value in self.cleaned_data.items() if name.endswith("-words"))
        if not self.errors and not limits.FEWEST_WORDS <= total <= limits.MOST_WORDS:
            message = _("The sections add up to %(total)s words. A plan takes 800 to 10,000.")
            raise forms.ValidationError(message, params={"total": total})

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

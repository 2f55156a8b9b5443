import uuid
from dataclasses import replace
from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from research_plans import limits
from research_plans.answers import METHOD_LABELS
from research_plans.models import Project
from research_plans.outlines import DEFAULT_WORDS
from research_plans.services import PlanRequest
from research_plans.values import Aim, Brief, StudyDesign
from shamra import text


class TextField(forms.CharField):
    def __init__(self, label: Any, max_length: int, rows: int = 1, required: bool = False, **options: Any) -> None:
        widget = forms.Textarea({"rows": rows, "dir": "auto", "placeholder": " "})  # Lets CSS see that it is empty.
        super().__init__(label=label, max_length=max_length, required=required, widget=widget, **options)

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {}  # No maxlength: a browser would silently cut what is pasted.

    def to_python(self, value: Any) -> str:
        return text.clean(super().to_python(value) or "")


class TopicForm(forms.Form):
    title = TextField(_("Research topic"), limits.LONGEST_TITLE, rows=2, required=True)
    description = TextField(
        _("Anything else Shamra should know"),
        limits.LONGEST_DESCRIPTION,
        rows=3,
        help_text=_("Optional: your degree, your field, what you already have in mind."),
    )
    mode = forms.ChoiceField(label=_("Kind of plan"), choices=Project.Mode, required=False)
    language = forms.ChoiceField(
        label=_("Language of the plan"),
        choices=[("", _("Same as the topic")), ("ar", "العربية"), ("en", "English")],
        required=False,
    )
    words = forms.IntegerField(
        label=_("Length in words"),
        min_value=limits.FEWEST_WORDS,
        max_value=limits.MOST_WORDS,
        initial=DEFAULT_WORDS,
        required=False,
        help_text=_("800 to 10,000, without the references."),
    )
    submission = forms.UUIDField(initial=uuid.uuid4, widget=forms.HiddenInput, required=False)

    def clean_title(self) -> str:
        return limits.valid_title(self.cleaned_data["title"])

    @property
    def modes(self) -> list[tuple[str, object, object]]:
        explanations = {
            "agents": _("All 13 sections, drafted by the model from the papers found."),
            "quick": _("About 350 words from one model call, to try out an idea."),
            "evidence": _("No generated text: quotations from the papers, and guidance for you to write from."),
        }
        return [(mode.value, mode.label, explanations[mode.value]) for mode in Project.Mode]

    @property
    def chosen_mode(self) -> str:
        return (self["mode"].value() or Project.Mode.AGENTS) if settings.SHAMRA_MODEL else Project.Mode.EVIDENCE

    @property
    def plan_request(self) -> PlanRequest:
        given = self.cleaned_data
        language = given["language"] or text.language_of(given["title"])
        return PlanRequest(given["title"], given["description"], language, given["mode"] or None, words=given["words"])


class AnswersForm(forms.Form):
    """A select question has its options and a field for another answer, which wins when both are given."""

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        self.questions, self.evidence = project.asked, list(project.evidence.all())
        for question in self.questions:
            is_option = question.answer in (question.options or [])
            self.fields[question.id] = TextField(
                question.question, limits.LONGEST_ANSWER, rows=1 if question.options else 2
            )
            self.initial[question.id] = "" if is_option else question.answer
            if question.options:
                hint = _("Or in your own words")
                self.fields[question.id].widget.attrs |= {"placeholder": hint, "aria-label": hint}
                choices = [(option, option) for option in question.options]
                self.fields[f"{question.id}-option"] = forms.ChoiceField(choices=choices, required=False)
                self.initial[f"{question.id}-option"] = question.answer if is_option else ""
        self.fields["papers"] = forms.MultipleChoiceField(
            choices=[(e.key, e.key) for e in self.evidence], required=False
        )
        self.initial["papers"] = [evidence.key for evidence in self.evidence if evidence.included]

    @property
    def rows(self) -> list[dict[str, Any]]:
        return [
            {"question": q, "typed": self[q.id], "option": self[f"{q.id}-option"] if q.options else None}
            for q in self.questions
        ]

    @property
    def answers(self) -> dict[str, str]:
        return {q.id: self.cleaned_data[q.id] or self.cleaned_data.get(f"{q.id}-option", "") for q in self.questions}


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

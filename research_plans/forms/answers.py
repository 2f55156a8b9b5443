from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from research_plans import limits
from research_plans.forms.fields import TextField
from research_plans.models import Project
from shamra.forms import mark


class AnswersForm(forms.Form):
    """A select question has its options and a field for another answer, which wins when both are given."""

    researcher = forms.ChoiceField(choices=Project.Researcher, required=False)

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        self.questions, self.evidence = project.asked, list(project.evidence.all())
        self.initial["researcher"] = project.researcher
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
        self.asked = mark("asked", [[q.question for q in self.questions], [e.key for e in self.evidence]])

    @property
    def is_outdated(self) -> bool:
        """Sent from a page that showed other questions or papers, before a new search."""
        return bool(self.data.get("asked", self.asked) != self.asked)

    @property
    def rows(self) -> list[dict[str, Any]]:
        return [
            {"question": q, "typed": self[q.id], "option": self[f"{q.id}-option"] if q.options else None}
            for q in self.questions
        ]

    @property
    def answers(self) -> dict[str, str]:
        return {q.id: self.cleaned_data[q.id] or self.cleaned_data.get(f"{q.id}-option", "") for q in self.questions}

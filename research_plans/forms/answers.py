from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from research_plans import limits
from research_plans.forms.fields import TextField
from research_plans.models import Project
from research_plans.outlines.answers import in_the_title
from shamra.forms import mark


class AnswersForm(forms.Form):
    """A select question has its options and a field for another answer, which wins when both are given."""

    researcher = forms.ChoiceField(choices=Project.Researcher, required=False)

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        self.questions = project.asked
        self.initial["researcher"] = project.researcher
        self.rows: list[dict[str, Any]] = []
        # A model reads the title for itself.
        offered = in_the_title(project.topic) if project.mode == Project.Mode.EVIDENCE else {}
        for question in self.questions:
            is_option = question.answer in (question.options or [])
            self.fields[question.id] = TextField(question.question, limits.LONGEST_ANSWER, 1 if question.options else 2)
            self.initial[question.id] = "" if is_option else question.answer
            if question.options:
                hint = _("Or in your own words")
                self.fields[question.id].widget.attrs |= {"placeholder": hint, "aria-label": hint}
                choices = [(option, option) for option in question.options]
                self.fields[f"{question.id}-option"] = forms.ChoiceField(choices=choices, required=False)
                self.initial[f"{question.id}-option"] = question.answer if is_option else ""
            option = self[f"{question.id}-option"] if question.options else None
            row = {"question": question, "typed": self[question.id], "option": option}
            self.rows.append(row | {"in_the_title": offered.get(question.about, "")})
        self.asked = mark("asked", [project.title, [q.question for q in self.questions]])

    @property
    def is_outdated(self) -> bool:
        """Whether the form was sent from a page that showed another topic or other questions."""
        return bool(self.data.get("asked", self.asked) != self.asked)

    @property
    def answers(self) -> dict[str, str]:
        return {q.id: self.cleaned_data[q.id] or self.cleaned_data.get(f"{q.id}-option", "") for q in self.questions}

import uuid

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from research_plans import limits
from research_plans.forms.fields import TextField
from research_plans.models import Project
from research_plans.outlines import DEFAULT_WORDS
from research_plans.services import PlanRequest
from shamra import text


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

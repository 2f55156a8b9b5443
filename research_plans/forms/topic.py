import uuid
from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from research_plans import limits
from research_plans.forms.fields import TextField
from research_plans.forms.plan_request import GenerateSerializer
from research_plans.models import Policy, Project
from research_plans.models.templates import offered_templates
from research_plans.outlines.templates import translated
from research_plans.pipeline import estimates
from research_plans.services import PlanRequest
from shamra import text
from shamra.providers import current


class TopicForm(forms.Form):
    """The page's labels and widgets. `GenerateSerializer` holds the rules."""

    title = TextField(_("Research topic"), None, rows=2, required=True)
    description = TextField(
        _("Anything else Shamra should know"),
        None,
        rows=3,
        help_text=_("Optional: your degree, your field, what you already have in mind."),
    )
    mode = forms.CharField(label=_("Kind of plan"), required=False)
    template = forms.CharField(label=_("Template"), required=False)
    language = forms.CharField(
        label=_("Language of the plan"),
        widget=forms.Select(choices=[("", _("Same as the topic")), ("ar", "العربية"), ("en", "English")]),
        required=False,
    )
    words = forms.IntegerField(
        label=_("Length in words"),
        widget=forms.NumberInput({"min": limits.FEWEST_WORDS, "max": limits.MOST_WORDS}),
        required=False,
        help_text=_("800 to 10,000, without the references. Leave it empty for the template's own."),
    )
    papers = forms.IntegerField(
        label=_("Number of papers"),
        widget=forms.NumberInput({"min": limits.FEWEST_PAPERS, "max": limits.MOST_PAPERS}),
        required=False,
        help_text=_("5 to 100. Leave it empty for 15 in a plan of 2,500 words, and more in a longer one."),
    )
    submission = forms.UUIDField(initial=uuid.uuid4, widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.templates, self.evidence_only = offered_templates(), Policy.forbids_models()
        self.allows_models = bool(current.model()) and not self.evidence_only

    @property
    def template_options(self) -> list[dict[str, Any]]:
        chosen = self["template"].value()
        chosen = chosen if chosen in self.templates else next(iter(self.templates))
        return [
            {
                "id": t.id,
                "name": translated(t.name),
                "about": translated(t.about),
                "words": t.words,
                "on": t.id == chosen,
            }
            for t in self.templates.values()
        ]

    def clean(self) -> None:
        typed = {name: value for name, value in self.cleaned_data.items() if value != "" or name == "description"}
        self.checked = GenerateSerializer(data=typed)
        self.checked.is_valid()
        for name in self.checked.errors.keys() - self.errors.keys():
            self.add_error(name, list(self.checked.errors[name]))

    @property
    def modes(self) -> list[tuple[str, object, object]]:
        explanations = {
            "agents": _("Every section, drafted by the model from the papers found."),
            "quick": _("About 350 words from one model call, to try out an idea."),
            "evidence": _("No generated text: quotations from the papers, and guidance for you to write from."),
        }
        return [(mode.value, mode.label, explanations[mode.value]) for mode in Project.Mode]

    @property
    def chosen_mode(self) -> str:
        return (self["mode"].value() or Project.Mode.AGENTS) if self.allows_models else Project.Mode.EVIDENCE

    def estimate(self, user_id: int) -> estimates.Estimate:
        """From whatever is valid so far."""
        self.is_valid()
        given = self.cleaned_data if self.is_bound else self.initial
        template = self.templates.get(given.get("template") or "") or next(iter(self.templates.values()))
        language = given.get("language") or text.language_of(given.get("title") or "")
        return estimates.of_request(user_id, template, self.chosen_mode, language, *map(given.get, ("words", "papers")))

    @property
    def plan_request(self) -> PlanRequest:
        asked = self.checked.plan_request
        # The page's empty choice means the topic's language, also for a plan that had another.
        return replace(asked, language=asked.language or text.language_of(asked.title or ""))

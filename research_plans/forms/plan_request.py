"""The rules for a topic and its choices. The page, the API and the command all validate a new plan here."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from discovery.services import ChosenHitsSerializer, registry
from research_plans import limits
from research_plans.citations.styles import catalogue
from research_plans.models import Project
from research_plans.models.styles import validate_style
from research_plans.models.templates import offered_templates
from research_plans.services import PlanRequest
from research_plans.values import RESEARCHERS
from shamra import text
from shamra.api.requests import OPTIONAL, Choice, Text


def _title(**options: Any) -> Text:
    return Text(min_length=limits.SHORTEST_TITLE, max_length=limits.LONGEST_TITLE, **options)


class AnswerSerializer(serializers.Serializer):
    id = serializers.CharField(max_length=300)
    answer = serializers.CharField(max_length=limits.LONGEST_ANSWER, allow_blank=True, **OPTIONAL)
    question = Text(max_length=1000, allow_blank=True, help_text="For a question of the caller's own.", **OPTIONAL)


class InitiateSerializer(serializers.Serializer):
    title = _title()
    description = Text(max_length=limits.LONGEST_DESCRIPTION, allow_blank=True, **OPTIONAL)
    language = Choice(["ar", "en"], help_text="The title's, unless chosen.", **OPTIONAL)
    mode = Choice(Project.Mode.values, help_text="`agents`, or `evidence` when no model is configured.", **OPTIONAL)
    sources = serializers.ListField(child=Text(max_length=40), allow_empty=False, max_length=20, **OPTIONAL)
    papers = serializers.IntegerField(
        min_value=limits.FEWEST_PAPERS,
        max_value=limits.MOST_PAPERS,
        help_text="How many papers the plan rests on. By default 15 for 2,500 words, growing with the length.",
        **OPTIONAL,
    )

    def validate_title(self, title: str) -> str:
        return limits.valid_title(title)

    def validate_description(self, description: str | None) -> str | None:
        return description and text.clean(description)

    def validate_sources(self, names: list[str] | None) -> list[str] | None:
        if names and not set(names) <= set(registry.enabled()):
            message = _("This installation can search only: %(sources)s.")
            raise serializers.ValidationError(message % {"sources": ", ".join(registry.enabled())})
        return names

    @property
    def plan_request(self) -> PlanRequest:
        given = {name: value for name, value in self.validated_data.items() if name != "project_id"}
        listed = {text.one_line(item["id"]): item for item in given.pop("clarifications", None) or []}
        by_word = {word: name for name, word in RESEARCHERS.items()}
        if listed.get("researcher", {}).get("answer") in by_word:
            given["researcher"] = by_word[listed.pop("researcher")["answer"]]
        return PlanRequest(
            **given,
            answers={name: text.clean(item.get("answer") or "") for name, item in listed.items()},
            wordings={name: text.one_line(item["question"]) for name, item in listed.items() if item.get("question")},
        )


class FromSearchSerializer(InitiateSerializer, ChosenHitsSerializer):
    title = _title(required=False)
    gap = serializers.IntegerField(help_text="A gap's `id`.", **OPTIONAL)


class PresentationSerializer(serializers.Serializer):
    """What can still be changed on a finished plan, with no model call."""

    style = Text(  # type: ignore[assignment]
        max_length=catalogue.LONGEST_NAME,
        validators=[validate_style],
        help_text="apa, ieee, vancouver, footnotes, harvard, chicago, mla, or a name from /api/v1/styles/.",
        **OPTIONAL,
    )
    researcher = Choice(
        Project.Researcher.values, help_text="Whether an Arabic plan says الباحث or الباحثة.", **OPTIONAL
    )
    cover = serializers.DictField(
        child=Text(max_length=limits.LONGEST_TITLE, allow_blank=True), help_text="By the template's fields.", **OPTIONAL
    )

    def validate_cover(self, values: dict[str, str] | None) -> dict[str, str] | None:
        return values and {name: text.one_line(value) for name, value in values.items()}


class GenerateSerializer(InitiateSerializer, PresentationSerializer):
    title = _title(required=False, help_text="Required without `project_id`.")
    project_id = serializers.IntegerField(min_value=1, max_value=2**63 - 1, **OPTIONAL)
    clarifications = serializers.ListField(child=AnswerSerializer(), max_length=limits.MOST_ANSWERS, **OPTIONAL)
    use_agent = serializers.BooleanField(
        help_text="True for `agents`, false for `quick`. `mode` overrides it.", **OPTIONAL
    )
    template = Text(max_length=60, help_text="An id from /api/v1/templates/.", **OPTIONAL)
    optional_sections = serializers.ListField(child=Text(max_length=60), max_length=50, **OPTIONAL)
    words = serializers.IntegerField(min_value=limits.FEWEST_WORDS, max_value=limits.MOST_WORDS, **OPTIONAL)

    def validate_template(self, name: str | None) -> str | None:
        if name and name not in (offered := offered_templates()):
            raise serializers.ValidationError(_("Choose one of: %(choices)s.") % {"choices": ", ".join(offered)})
        return name

    def validate_clarifications(self, answers: list[dict[str, Any]] | None) -> list[dict[str, Any]] | None:
        if answers and len({answer["id"] for answer in answers}) < len(answers):
            raise serializers.ValidationError(_("Each question can be answered only once."))
        return answers

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "title" not in attrs and not attrs.get("project_id"):
            raise serializers.ValidationError({"title": self.fields["title"].error_messages["required"]})
        return attrs

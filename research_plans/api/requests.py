"""What the routes for a written plan take. A new plan's rules are in forms/plan_request.py."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers as s

from discovery.services import DETAILS
from research_plans import limits
from research_plans.values import METHODS, UNDECIDED
from shamra.api.requests import OPTIONAL, Choice, Text
from shamra.api.shapes import Shape, field

ID: dict[str, Any] = {"min_value": 1, "max_value": 2**63 - 1}
MOST_AIMS = 10


def _wording() -> Text:
    return Text(max_length=limits.LONGEST_ANSWER, allow_blank=True, required=False)


class PreviewSerializer(s.Serializer):
    markdown = Text(help_text="With [@key] markers and [[blanks]].", allow_blank=True)


class EditSerializer(PreviewSerializer):
    version = s.IntegerField(allow_null=True, help_text="The one that was edited; null for an unwritten section.", **ID)
    fits_design = s.BooleanField(default=False, help_text="Says that a stale section now suits the design.")


class SearchAgainSerializer(s.Serializer):
    query = Text(allow_blank=True, default="", help_text="Words to search for in particular.")


class RewriteSerializer(s.Serializer):
    instruction = Text(allow_blank=True, default="", help_text="May be empty for a stale or unwritten section.")
    proposal = s.IntegerField(help_text="To redo on the present text, in place of an instruction.", **ID, **OPTIONAL)


class LinkSerializer(s.Serializer):
    version = s.IntegerField(**ID)
    offset = s.IntegerField(min_value=0, help_text="Of a typed citation or a blank.")
    key = Text(allow_null=True, help_text="Of the evidence. Null says that the text is no citation.")


def _ids(about: str) -> s.ListField:
    return s.ListField(child=s.IntegerField(**ID), max_length=limits.MOST_PAPERS, required=False, help_text=about)


class AddEvidenceSerializer(s.Serializer):
    paper_id = s.IntegerField(required=False, help_text="From the library.", **ID)
    hit_id = s.IntegerField(required=False, help_text="From a search.", **ID)
    paper_ids, hit_ids = _ids("Several from the library."), _ids("Several from searches.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not any(attrs.values()) or (len(attrs) > 1 and attrs.keys() & {"paper_id", "hit_id"}):
            raise s.ValidationError(_("Send one paper_id or hit_id, or lists in paper_ids and hit_ids."))
        return attrs


class WithSearchSerializer(s.Serializer):
    search = s.IntegerField(required=False, help_text="One of the caller's searches, to look in too.", **ID)


class NeedSerializer(s.Serializer):
    text = Text(max_length=limits.LONGEST_CLAIM, required=False, help_text="Any sentence.")
    section = Text(max_length=100, required=False, help_text="With `offset`, in place of `text`.")
    offset = s.IntegerField(min_value=0, required=False, help_text="Of a blank, a mark or a typed citation.")
    version = s.IntegerField(required=False, help_text="Of the section. The default is its present one.", **ID)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.keys() - {"version"} not in ({"text"}, {"section", "offset"}):
            raise s.ValidationError(_("Send either text, or section and offset."))
        return attrs


class ChangeEvidenceSerializer(s.Serializer):
    included = s.BooleanField(required=False, help_text="False unticks it, unless the plan cites it.")
    authors = s.ListField(child=Text(max_length=1000), max_length=5000, required=False)
    editors = s.ListField(child=Text(max_length=1000), max_length=5000, required=False)
    translators = s.ListField(child=Text(max_length=1000), max_length=5000, required=False)
    year = s.CharField(allow_blank=True, help_text="Gregorian or Hijri, a whole date, or “in press”.", **OPTIONAL)

    def get_fields(self) -> dict[str, s.Field]:
        return {name: _wording() for name in ("type", *DETAILS)} | super().get_fields()


class ConfirmSerializer(s.Serializer):
    confirmed = s.BooleanField()


class FillSerializer(s.Serializer):
    values = s.DictField(child=Text(allow_blank=True), help_text="By the id of a blank, or of one of its places.")


class ResolveSerializer(s.Serializer):
    resolved = s.BooleanField()


class AcceptSerializer(s.Serializer):
    version = s.IntegerField(help_text="The section's, to overrule changes that conflict.", **ID, **OPTIONAL)


class LanguageSerializer(s.Serializer):
    language = Choice(["ar", "en"], required=False, help_text="The plan's, unless chosen.")


class AimSerializer(Shape):
    question = Text(max_length=limits.LONGEST_ANSWER)
    objective, instrument, analysis = _wording(), _wording(), _wording()


class StaleSerializer(Shape):
    section = field(str, "section.slug")
    parts = field(list[str], "stale")


class DesignSerializer(Shape):
    # This is the reply too.
    title = Text(max_length=limits.LONGEST_TITLE, required=False)
    methodology_type = Choice([*METHODS, UNDECIDED], required=False)
    duration_months = s.IntegerField(min_value=1, max_value=96, required=False)
    aims = s.ListField(child=AimSerializer(), max_length=MOST_AIMS, required=False)
    problem, variables, hypotheses, approach = _wording(), _wording(), _wording(), _wording()
    population, sample, setting = _wording(), _wording(), _wording()
    data = _wording()  # type: ignore[assignment]
    framework, procedure, risks = _wording(), _wording(), _wording()
    duration_stated = s.BooleanField(read_only=True)
    stale = StaleSerializer(many=True, read_only=True)

    def validate_title(self, title: str) -> str:
        return limits.valid_title(title)

"""A plan's papers, and those that are offered for it."""

from rest_framework import serializers as s

from discovery.services import PaperSerializer
from research_plans.editing.offers import Finder
from research_plans.models import Evidence
from shamra.api.shapes import Json, Shape, field


class EvidenceSerializer(PaperSerializer):
    key = field(str)
    included = field(bool)
    doi_check = field(str, "doi_status")
    reason = field(str, about="A few words on why it is relevant, in the plan's language. It may be empty.")
    closest = field(bool, about="Whether it is among the existing studies that are closest to the planned one.")
    difference = field(str, about="How the planned study differs from it, if it is among the closest.")

    @staticmethod
    def first_fields(evidence: Evidence, /) -> Json:
        return evidence.study.record.as_json(evidence.relevance)


class AddedPapersSerializer(Shape):
    papers = field(list[EvidenceSerializer])


class OfferSerializer(PaperSerializer):
    key = field(str | None, lambda offer: offer.evidence and offer.evidence.key, "If the plan has it already.")
    hit_id = field(int | None, about="To add it by. Without one, send its `paper_id`.")
    passage = field(str | None, about="The abstract's sentence that could back the claim.")
    missing_figures = field(list[str], about="Those that the claim gives and the abstract does not.")


def _status(finder: Finder) -> str:
    return "running" if finder.is_waiting else "failed" if finder.was_stopped else "done"


class OffersSerializer(Shape):
    papers = field(list[OfferSerializer], about="Best first.")
    status = field(s.ChoiceField(["running", "done", "failed"]), lambda it: _status(it.finder))
    search_id = field(int | None, lambda it: it.finder.search and it.finder.search.pk, "Of the outside sources.")
    notes = field(list[str], "finder.notes", "What could not be searched, and why.")

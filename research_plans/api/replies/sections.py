"""A section, with its citations, versions and blanks."""

from collections.abc import Iterable
from datetime import datetime

from rest_framework import serializers as s

from research_plans.citations.statements import place_for_a_citation
from research_plans.document import history, notices, verdicts
from research_plans.document.markdown import content, spelled_out, words
from research_plans.document.plan import Document, Part
from research_plans.models import Citation
from shamra.api.errors import ErrorSerializer
from shamra.api.shapes import Fallible, Json, Shape, field


class WarningSerializer(Shape):
    code = field(str)
    message = field(str)
    section = field(str | None)


class PieceSerializer(Shape):
    kind = field(str, about="same, removed or added")
    text = field(str)


class CitationSerializer(Shape):
    id = field(int | None, "citation.pk")
    section = field(str)
    claim = field(str, "citation.claim")
    key = field(str, "citation.evidence.key")
    passage = field(str | None, "citation.passage")
    passages = field(list[str], "citation.passages")
    verdict = field(
        s.ChoiceField(["supported", "contradicted", "unsupported", "quoted", "unchecked"]), "citation.verdict"
    )
    reason = field(str, "citation.reason")
    explanation = field(str, lambda it: verdicts.explanation(it.citation))
    checked_against = field(
        str | None,
        lambda it: "abstract" if it.citation.evidence.record.abstract else None,
        "`abstract`, or null when the record has none.",
    )
    doubtful = field(bool, "citation.is_doubtful")
    confirmed = field(bool, lambda it: bool(it.citation.confirmed_by_id), "By someone who read the paper itself.")


def cited_in(slug: str, citations: Iterable[Citation]) -> list[Json]:
    """The subjects of `CitationSerializer`. A previewed citation is not stored, so it cannot name its own section."""
    return [{"section": slug, "citation": citation} for citation in citations]


class UnlinkedSerializer(Shape):
    offset = field(int, about="In the section's `markdown`, in Unicode characters.")
    text = field(str)


class MarkSerializer(Shape):
    code = field(str, "check.reason", "needs_source, possible_source, invented_fact or not_read")
    offset = field(
        int, lambda it: place_for_a_citation(it.check), "Where a citation would go, in the section's `markdown`."
    )
    text = field(str)


class SectionSerializer(Shape):
    id = field(str, "part.section.slug")
    title = field(str, "part.section.title")
    content = field(str, lambda it: content(it.document, it.part), "Markdown, with citations rendered.")
    words = field(int, lambda it: words(it.document, it.part))
    word_target = field(int, "part.section.word_target")
    status = field(str, "part.state", "pending, writing or done")
    description = field(str, "part.section.description")
    key_points = field(list[str], "part.section.key_points")
    grounding_notes = field(str, "part.section.grounding_notes")
    markdown = field(str, "part.markdown", "As stored, with [@key] markers and [[blanks]].")
    version = field(int | None, "part.section.current_id")
    stale = field(list[str], "part.stale", "The parts of the design that have changed under it.")
    unlinked = field(
        list[UnlinkedSerializer],
        lambda it: [{"offset": span[0], "text": it.part.shown(span)} for span in it.part.unlinked],
        "Citations that a person typed.",
    )
    marks = field(
        list[MarkSerializer],
        lambda it: [{"check": check, "text": it.part.shown(check.span)} for check in it.part.marks],
        "Sentences that need a source or the author's word.",
    )


def placed(document: Document, part: Part) -> Json:
    """The subject of `SectionSerializer`. A section's citations are rendered by the whole document's bibliography."""
    return {"document": document, "part": part}


class SectionDetailSerializer(SectionSerializer):
    citations = field(list[CitationSerializer], lambda it: cited_in(it.part.section.slug, it.part.citations))
    warnings = field(list[WarningSerializer], "part.cautions")


class ConflictSerializer(Fallible):
    current = field(SectionDetailSerializer, required=False)
    kept_version = field(int, "problem.kept.pk", "Holds the text that was sent.", required=False)
    diff = field(list[PieceSerializer], required=False)

    def get_fields(self) -> dict[str, s.Field]:
        return super().get_fields() | ErrorSerializer().get_fields()  # This reply is always an error.


class VersionSummarySerializer(Shape):
    id = field(int, "version.pk")
    section = field(str, "version.section.slug")
    number = field(int)
    current = field(bool, "is_current")
    parent = field(int | None, "version.parent_id")
    action = field(str, "version.action")
    written_by = field(str, "version.written_by", "model, code or person")
    model = field(str | None, "version.model")
    user = field(str | None, lambda it: it.version.user and it.version.user.get_username())
    instruction = field(str | None, "version.instruction")
    created_at = field(datetime, lambda it: it.version.created_at.isoformat())


class VersionSerializer(VersionSummarySerializer):
    markdown = field(str, "version.markdown")
    content = field(str)
    diff = field(list[PieceSerializer])
    citations = field(list[CitationSerializer])
    warnings = field(list[WarningSerializer])


def version(document: Document, entry: history.Entry, against: str) -> Json:
    stored, slug = entry.version, entry.version.section.slug
    with document.in_own_language():
        shown = spelled_out(stored.markdown, document.every_paper)
    return VersionSerializer.of(
        {
            **vars(entry),
            "content": shown,
            "diff": history.compare(document, against, stored.markdown),
            "citations": cited_in(slug, stored.citations.select_related("evidence")),
            "warnings": [notices.caution(notice, slug) for notice in stored.warnings],
        }
    )


class PlaceSerializer(Shape):
    id = field(str, about="To give this place an answer of its own.")
    section = field(str, "section.slug")
    offset = field(int, lambda place: place.span[0])
    sentence = field(str)


class BlankSerializer(Shape):
    id = field(str)
    description = field(str)
    wants_a_source = field(bool)
    places = field(list[PlaceSerializer])


class FilledSerializer(Shape):
    filled = field(int)

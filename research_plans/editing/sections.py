"""A person's changes to one section. Each makes a version."""

import re

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from research_plans import limits, versions
from research_plans.citations import by_hand, markup, statements, typed
from research_plans.editing import jobs
from research_plans.editing.locking import changed_meanwhile, open_plan, open_section
from research_plans.models import Citation, Evidence, Section, SectionVersion
from research_plans.values import Check, Draft, Notice
from shamra import text
from shamra.errors import BadInput, Problem

Action = SectionVersion.Action


class Conflict(Problem):
    """The edit was made on a version that is no longer current. It is kept in the history as `kept`."""

    def __init__(self, kept: SectionVersion) -> None:
        advice = _("Both texts are kept. Compare them, and save what should stand.")
        super().__init__("edit_conflict", changed_meanwhile().message, advice, status=409)
        self.kept = kept


def stored_form(section: Section, written: str) -> str:
    if len(written) > limits.LONGEST_SECTION:
        message = _("A section holds up to %(most)s characters, and this text has %(count)s.")
        raise BadInput("invalid_input", message % {"most": limits.LONGEST_SECTION, "count": len(written)})
    if written.count("@") > limits.MOST_CITATIONS:
        raise BadInput(
            "invalid_input", _("A section holds up to %(most)s citations.") % {"most": limits.MOST_CITATIONS}
        )
    return by_hand.from_editor(written, [evidence.study for evidence in section.project.evidence.all()])


def unsaved(section: Section, written: str) -> SectionVersion:
    """For a preview."""
    markdown, person = stored_form(section, written), SectionVersion.Writer.PERSON
    return SectionVersion(section=section, markdown=markdown, written_by=person, own_sentences=_new(section, markdown))


def _new(section: Section, markdown: str) -> list[str]:
    """The sentences that no earlier version has."""
    earlier = {s for old in section.versions.values_list("markdown", flat=True) for s in versions.sentences_of(old)}
    return [sentence for sentence in versions.sentences_of(markdown) if sentence not in earlier]


def edit(user: User, section: Section, written: str, base: int | None, *, fits_design: bool = False) -> SectionVersion:
    """`base` is the id of the version that the text was typed over."""
    with transaction.atomic():
        section = open_section(section)
        markdown = stored_form(section, written)
        if not text.WORD.search(markdown):
            raise BadInput("invalid_input", _("A section cannot be empty."))
        if section.current and markdown == section.markdown:
            return confirm_fit(user, section) if fits_design else section.current
        if base == section.current_id:
            design = None if fits_design or not section.current else section.current.design
            return by_person(user, section, markdown, Action.EDITED, design=design)
        parent = section.versions.filter(pk=base or 0).first()
        kept = section.versions.filter(action=Action.SET_ASIDE, markdown=markdown, user=user).first()
        kept = kept or by_person(user, section, markdown, Action.SET_ASIDE, parent=parent, current=False)
    raise Conflict(kept)


def by_person(
    user: User, section: Section, markdown: str, action: str, *, current: bool = True, **details: object
) -> SectionVersion:
    markdown = by_hand.citing_only(markdown, set(section.project.evidence.values_list("key", flat=True)))
    own = _new(section, markdown)
    section.project.evidence.filter(key__in=markup.cited_keys(markdown)).update(included=True)
    details = {"written_by": SectionVersion.Writer.PERSON, "user": user, "own_sentences": own, **details}
    version = versions.add(section, Draft(markdown), action, (), current=current, **details)
    if current:
        jobs.check_if_needed(user, section)
    return version


@transaction.atomic
def restore(user: User, version: SectionVersion) -> SectionVersion:
    section = open_section(version.section)
    if section.current_id == version.pk:
        return version
    draft = Draft(version.markdown, [Notice(**notice) for notice in version.warnings])
    section.project.evidence.filter(key__in=markup.cited_keys(version.markdown)).update(included=True)
    origin = {"written_by": version.written_by, "model": version.model, "design": version.design}
    restored = versions.add(section, draft, Action.RESTORED, (), current=True, user=user, **origin)
    jobs.check_if_needed(user, section)
    return restored


@transaction.atomic
def confirm_fit(user: User, section: Section) -> SectionVersion:
    """The author finds that a stale section suits the new design as it is."""
    section = open_section(section)
    if not section.current:
        raise Problem("not_written", _("This section is not written yet."), status=409)
    if section.current.design is None:
        return section.current
    return by_person(user, section, section.markdown, Action.CONFIRMED, design=None)


def unlinked(section: Section) -> list[tuple[int, int]]:
    """The citations that were typed and not yet linked to a record. Shamra's own guidance has none."""
    if not section.current or section.current.written_by == SectionVersion.Writer.CODE:
        return []
    project, markdown = section.project, section.markdown
    # What only looks like one in a model's sentence is marked, or was found to be honest.
    nominated = [Check(**check).span for check in section.current.statements if check["detail"]]
    return [
        (start, end)
        for start, end in by_hand.typed_citations(markdown, project.given)
        if markdown[start:end] not in project.not_citations and not any(i <= start < j for i, j in nominated)
    ]


def mark_at(section: Section, offset: int) -> Check | None:
    marks = (check for check in versions.statements_of(section) if check.reason)
    return next((check for check in marks if statements.place_for_a_citation(check) == offset), None)


def linkable(section: Section, base: int, offset: int) -> tuple[int, int]:
    """The typed citation or the blank that starts there, or the place for a marked sentence's citation."""
    spans = [*unlinked(section), *(blank.span() for blank in markup.BLANK.finditer(section.markdown))]
    if base != section.current_id:
        raise changed_meanwhile()
    if mark_at(section, offset):
        return offset, offset
    if not (span := next((span for span in spans if span[0] == offset), None)):
        raise BadInput("invalid_input", _("No typed citation or blank starts at that place."))
    return span


@transaction.atomic
def link(user: User, section: Section, base: int, offset: int, evidence: Evidence) -> SectionVersion:
    section = open_section(section)
    start, end = linkable(section, base, offset)
    markdown = markup.replaced(section.markdown, [((start, end), _cited(section.markdown, start, end, evidence))])
    return by_person(user, section, markup.inert(markup.with_markers_joined(markdown)), Action.LINKED)


def _cited(markdown: str, start: int, end: int, evidence: Evidence) -> str:
    """The marker for a typed citation, with whatever else was typed in the same breath."""
    written, record = markdown[start:end], evidence.study.record
    marker, as_subject = markup.marker([evidence.key]), markup.marker([evidence.key], narrative=True)
    if not written:
        return f" {marker}"
    surnames = {word for author in record.authors for word in text.words(author.family)}
    if not markup.BLANK.fullmatch(written) and (bracket := typed.BRACKETED.fullmatch(written)):
        parts = [part.strip() for part in re.split("[;؛]", bracket["round"] or bracket["square"])]
        if works := [part for part in parts if typed.author_and_year(part)]:
            chosen = max(works, key=lambda part: (bool(surnames & set(text.words(part))), str(record.year) in part))
            rest = [*typed.around_the_work(chosen), *(part for part in parts if part != chosen)]
            return f"{marker} ({'; '.join(rest)})" if rest else marker
    opens = start in {span[0] for span in markup.sentence_spans(markdown)} or markdown.endswith("دراسة ", 0, start)
    if (named := typed.NARRATIVE.match(markdown, start)) and named.end() == end:
        is_author = opens or typed.names_an_author(named) or surnames & set(text.words(written))
        cited = as_subject if is_author else f"{written.rpartition('(')[0].strip()} {marker}"
        return f"{cited} ({after})" if (after := typed.after_the_year(named)) else cited
    return as_subject if opens or typed.UNDATED_TEAM.match(written) else marker


@transaction.atomic
def dismiss(section: Section, base: int, offset: int) -> None:
    """The author says that this typed text is no citation, or that this marked sentence is right as it stands."""
    section = open_section(section)
    start, end = linkable(section, base, offset)
    cleared = mark.claim if (mark := mark_at(section, offset)) else section.markdown[start:end]
    section.project.store(not_citations=[*section.project.not_citations, cleared])
    versions.announce(section)


@transaction.atomic
def stand_by(user: User, citation: Citation, *, confirmed: bool) -> None:
    """The author has read the paper itself. It holds for the same claim in every version."""
    section = citation.version.section
    open_plan(section.project)
    same = Citation.objects.filter(version__section=section, evidence=citation.evidence, claim=citation.claim)
    same.update(confirmed_by=user if confirmed else None)
    versions.announce(section)

"""A person's changes to one section. Each makes a version."""

import re
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from research_plans import limits
from research_plans.citations import editor_text, markup, statements, typed_sources
from research_plans.editing import evidence, jobs, known_claims, versions
from research_plans.editing.locks import edit_conflict, lock_section, present, retry_on_conflict, unchanged
from research_plans.editing.versions import Checked
from research_plans.models import Citation, Evidence, Section, SectionVersion
from research_plans.values import Check, Draft
from shamra import text
from shamra.errors import BadInput, Problem

Action = SectionVersion.Action
LONGEST_HANDLE = 40  # Characters allowed for each citation's handle, on top of the length limit.


class Conflict(Problem):
    """The edit was made on a version that is no longer current. It is kept in the history as `kept`."""

    def __init__(self, kept: SectionVersion) -> None:
        advice = _("Both texts are kept. Compare them, and save what should stand.")
        super().__init__("edit_conflict", edit_conflict().message, advice, status=409)
        self.kept = kept


def stored_form(section: Section, written: str) -> str:
    """Converts the editor's text to stored Markdown. It is accepted if either form is within the length limit."""
    written = text.clean(written)
    if len(written) > LONGEST_HANDLE * limits.MOST_CITATIONS + _room(section):
        require_room(section, written)
    markdown = editor_text.from_editor(written, evidence.handles(section.project))
    require_room(section, markdown, len(written))
    return markdown


def _room(section: Section) -> int:
    """The length limit. A section that is already longer can still be saved."""
    return max(limits.LONGEST_SECTION, len(section.markdown))


def require_room(section: Section, markdown: str, typed_length: int | None = None) -> None:
    if (length := min(len(markdown), typed_length or len(markdown))) > _room(section):
        message = _("A section holds up to %(most)s characters, and this text has %(count)s.")
        raise BadInput("invalid_input", message % {"most": limits.LONGEST_SECTION, "count": length})
    if markup.count_citations(markdown) > max(limits.MOST_CITATIONS, markup.count_citations(section.markdown)):
        message = _("A section holds up to %(most)s citations.")
        raise BadInput("invalid_input", message % {"most": limits.MOST_CITATIONS})


def unsaved(section: Section, written: str) -> tuple[SectionVersion, list[Check]]:
    """An unsaved version of the text with its checks, for a preview."""
    ready = prepare(section, stored_form(section, written))
    checks = versions.with_known_verdicts(section, ready)
    version = SectionVersion(section=section, markdown=ready.draft.markdown, written_by=SectionVersion.Writer.PERSON)
    version.statements = [check for check in checks if not check.key]
    return version, checks


def edit(user: User, section: Section, written: str, base: int | None, *, fits_design: bool = False) -> SectionVersion:
    """`base` is the id of the version that the text was typed over."""
    section = present(section)
    markdown = stored_form(section, written)
    if not text.WORD.search(markdown):
        raise BadInput("invalid_input", _("A section cannot be empty."))
    ready = prepare(section, markdown)
    own = section.versions.filter(pk__gt=base or 0, action=Action.SET_ASIDE, markdown=markdown, user=user)
    last_seen, kept = section.versions.values_list("pk", flat=True).last() or 0, own.first()
    with transaction.atomic():
        section = lock_section(section)
        if section.current and markdown == section.markdown:
            return _confirm(user, section, ready) if fits_design else section.current
        if base == section.current_id:
            details: dict[str, Any] = {"design": None} if fits_design else {}
            return by_person(user, section, ready, Action.EDITED, **details)
        kept = kept or own.filter(pk__gt=last_seen).first()
        parent = section.versions.filter(pk=base or 0).first()
        kept = kept or by_person(user, section, ready, Action.SET_ASIDE, parent=parent, current=False)
    raise Conflict(kept)


def prepare(section: Section, markdown: str) -> Checked:
    """Checks a person's text, outside any transaction, for `by_person` to store."""
    markdown = editor_text.citing_only(markdown, set(section.project.evidence.values_list("key", flat=True)))
    return versions.prepare(section, Draft(markdown), by_hand=True)


def by_person(
    user: User, section: Section, ready: Checked, action: str, *, current: bool = True, **details: Any
) -> SectionVersion:
    person = SectionVersion.Writer.PERSON
    version = versions.add(section, ready, action, current=current, written_by=person, user=user, **details)
    if current:
        jobs.check_if_needed(user, section)
    return version


def restore(user: User, version: SectionVersion) -> SectionVersion:
    section = present(version.section)
    ready = versions.prepare(section, Draft(version.markdown, version.warnings))
    with transaction.atomic():
        section = lock_section(section)
        version, now = section.versions.get(pk=version.pk), section.current
        origin: dict[str, Any] = {"written_by": version.written_by, "model": version.model}
        origin["design"] = version.written_for
        if now and now.action == Action.RESTORED and (now.markdown, now.design) == (version.markdown, origin["design"]):
            return now
        if now == version:
            return version
        restored = versions.add(section, ready, Action.RESTORED, user=user, **origin)
        jobs.check_if_needed(user, section)
    return restored


@retry_on_conflict
def confirm_fit(user: User, section: Section) -> SectionVersion:
    """Records that a stale section fits the new design without any change."""
    section = present(section)
    ready = prepare(section, section.markdown)
    with unchanged(section) as section:
        return _confirm(user, section, ready)


def _confirm(user: User, section: Section, ready: Checked) -> SectionVersion:
    if not section.current:
        raise Problem("not_written", _("This section is not written yet."), status=409)
    if section.current.design is None:
        return section.current
    return by_person(user, section, ready, Action.CONFIRMED, design=None)


def unlinked(section: Section) -> list[tuple[int, int]]:
    """The citations that were typed and not yet linked to a record. Shamra's own guidance has none."""
    if not section.current or section.current.written_by == SectionVersion.Writer.CODE:
        return []
    project, markdown = section.project, section.markdown
    # A suspected citation in a model's sentence is left out: it has a mark of its own, or was judged harmless.
    nominated = [check.span for check in section.current.statements if check.detail]
    return [
        (start, end)
        for start, end in editor_text.typed_citations(markdown, project.given)
        if markdown[start:end] not in project.not_citations and not any(i <= start < j for i, j in nominated)
    ]


def mark_at(section: Section, offset: int) -> Check | None:
    marks = (check for check in versions.statements_of(section) if check.reason)
    return next((check for check in marks if statements.place_for_a_citation(check) == offset), None)


def linkable(section: Section, base: int, offset: int) -> tuple[int, int]:
    """The typed citation or the blank that starts there, or the place for a marked sentence's citation."""
    spans = [*unlinked(section), *(blank.span() for blank in markup.BLANK.finditer(section.markdown))]
    if base != section.current_id:
        raise edit_conflict()
    if mark_at(section, offset):
        return offset, offset
    if not (span := next((span for span in spans if span[0] == offset), None)):
        raise BadInput("invalid_input", _("No typed citation or blank starts at that place."))
    return span


@retry_on_conflict
def link(user: User, section: Section, base: int, offset: int, paper: Evidence) -> SectionVersion:
    section = present(section)
    start, end = linkable(section, base, offset)
    markdown = markup.replaced(section.markdown, [((start, end), _cited(section.markdown, start, end, paper))])
    markdown = markup.without_links_or_html(markup.with_markers_joined(markdown))
    require_room(section, markdown)
    ready = prepare(section, markdown)
    with unchanged(section) as section:
        return by_person(user, section, ready, Action.LINKED)


def _cited(markdown: str, start: int, end: int, paper: Evidence) -> str:
    """The marker that replaces a typed citation, followed by the rest of its bracket, such as a page number."""
    written, record = markdown[start:end], paper.study.record
    marker, as_subject = markup.marker([paper.key]), markup.marker([paper.key], narrative=True)
    if not written:
        return f" {marker}"
    if markup.BLANK.fullmatch(written) and not text.WORD.search(markdown[end:].partition("\n")[0].split(".")[0]):
        return marker  # Nothing follows of which the authors could be the subject.
    surnames = {word for author in record.creators for word in text.words(author.family)}
    if not markup.BLANK.fullmatch(written) and (bracket := typed_sources.BRACKETED.fullmatch(written)):
        parts = [part.strip() for part in re.split("[;؛]", bracket["round"] or bracket["square"])]
        if works := [part for part in parts if typed_sources.author_and_year(part)]:
            chosen = max(works, key=lambda part: (bool(surnames & set(text.words(part))), str(record.year) in part))
            rest = [*typed_sources.other_parts(chosen), *(part for part in parts if part != chosen)]
            return f"{marker} ({'; '.join(rest)})" if rest else marker
    opens = start in {span[0] for span in markup.sentence_spans(markdown)} or markdown.endswith("دراسة ", 0, start)
    if (named := typed_sources.NARRATIVE.match(markdown, start)) and named.end() == end:
        is_author = opens or typed_sources.names_an_author(named) or surnames & set(text.words(written))
        cited = as_subject if is_author else f"{written.rpartition('(')[0].strip()} {marker}"
        return f"{cited} ({after})" if (after := typed_sources.after_the_year(named)) else cited
    return as_subject if opens or typed_sources.UNDATED_TEAM.match(written) else marker


@retry_on_conflict
def dismiss(section: Section, base: int, offset: int) -> None:
    """Records that this typed text is not a citation, or that this marked sentence needs no change."""
    section = present(section)
    start, end = linkable(section, base, offset)
    cleared = mark.claim if (mark := mark_at(section, offset)) else section.markdown[start:end]
    with unchanged(section) as section:
        section.project.store(not_citations=[*dict.fromkeys([*section.project.not_citations, cleared])])
        versions.mark_changed(section)


def confirm_citation(user: User, citation: Citation, *, confirmed: bool) -> None:
    """Records or withdraws that the user checked a claim in the paper itself. It applies in every version."""
    section, by = citation.version.section, user if confirmed else None
    same = Citation.objects.filter(evidence=citation.evidence, claim=citation.claim)
    earlier = list(same.filter(version__section=section).values_list("pk", flat=True))
    with transaction.atomic():
        section = lock_section(section)
        known_claims.confirm(section, citation.finding, by)
        ids = [*earlier, *same.filter(version=section.current).values_list("pk", flat=True)]
        Citation.objects.filter(pk__in=ids).update(confirmed_by=by)
        versions.mark_changed(section)

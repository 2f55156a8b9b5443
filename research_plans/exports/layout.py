"""Turns a plan into the blocks that the Word, PDF and LaTeX writers share: cover, sections, references and extras."""

from collections.abc import Iterator
from dataclasses import replace

from django.utils.translation import gettext as _

from discovery.services import with_bibtex_keys
from research_plans.document import reference_groups
from research_plans.document.plan import Document, Part
from research_plans.editing import cover
from research_plans.exports import gantt, zotero
from research_plans.exports.extras import Extras
from research_plans.exports.prose import Prose
from research_plans.exports.typeset import directions
from research_plans.exports.typeset.blocks import Block, Layout, Paragraph, Run, Table
from research_plans.models import Project


def of(document: Document, extras: Extras) -> Layout:
    project, rtl = document.project, document.project.language == "ar"
    records = document.bibliography.records
    anchors = {key: name for key, (name, _record) in zip(records, with_bibtex_keys(records.values()), strict=True)}
    prose = Prose(rtl, document.bibliography, anchors)
    with document.in_own_language():
        blocks: list[Block] = [directions.plain(label, rtl, "note") for label in document.labels]
        for part in document.parts:
            blocks += _section(part, prose, document.first_mention(part))
        for title, markdown in extras.of(document):
            blocks.append(replace(directions.plain(title, rtl, "section"), new_page=True))
            blocks += map(_out_of_the_contents, prose.blocks(markdown))
        page, author = project.plan_template.page, project.cover.get("student", "")
        fields = zotero.fields(document.bibliography, prose.cited) if extras.fields else None
        return Layout(project.final_title, rtl, page, _("Contents"), _cover(project, prose), blocks, author, fields)


def _cover(project: Project, prose: Prose) -> dict[str, list[list[Paragraph]]]:
    title = directions.plain(project.final_title, prose.rtl, "title", auto_dir=True)
    places: dict[str, list[list[Paragraph]]] = {"top": [], "title": [[title]], "bottom": []}
    for field in project.plan_template.cover:
        if lines := prose.blocks("\n\n".join(cover.lines(project, field))):
            places[field.place].append([replace(line, role="cover") for line in lines if isinstance(line, Paragraph)])
    return places


def _section(part: Part, prose: Prose, first_mention: int) -> Iterator[Block]:
    form = part.section.form
    yield replace(directions.plain(part.section.title, prose.rtl, "section"), new_page=form == "references")
    if form == "references":
        yield from _references(prose)
    elif not part.markdown:
        yield directions.paragraph([Run("[{}]".format(_("Not written yet")), blank=True)], prose.rtl)
    blocks = prose.blocks(part.for_export, first_mention)
    yield from blocks
    tables = (block for block in blocks if isinstance(block, Table) and form == "timeline")
    if chart := next(filter(None, map(gantt.of, tables)), None):
        yield directions.plain(_("The phases by month"), prose.rtl, "caption")
        yield chart


def _references(prose: Prose) -> Iterator[Paragraph]:
    if not prose.bibliography.references:
        yield directions.plain(_("This plan cites no sources."), prose.rtl)
    for headings, entry in reference_groups.headed(prose.bibliography):
        yield from (
            directions.plain(title, prose.rtl, "caption" if depth else "subsection") for depth, title in headings
        )
        line = directions.paragraph(prose.runs(entry.spans), entry.study.record.language == "ar", "reference")
        yield replace(line, anchor=prose.anchors[entry.study.key], label=entry.label)


def _out_of_the_contents(block: Block) -> Block:
    return replace(block, role="caption") if isinstance(block, Paragraph) and block.is_heading else block

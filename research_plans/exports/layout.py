"""Sets a plan out for Word, PDF and LaTeX: cover, sections, references and extras."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from django.utils.translation import gettext as _

from discovery.services import with_bibtex_keys
from research_plans.document.plan import Document, Part
from research_plans.editing import cover
from research_plans.exports import gantt
from research_plans.exports.extras import Extras
from research_plans.exports.prose import Prose
from research_plans.exports.typeset import directions
from research_plans.exports.typeset.blocks import Block, Layout, Paragraph, Run, Table


def of(document: Document, extras: Extras) -> Layout:
    with document.in_own_language():
        return _Setting(document).layout(extras)


class _Setting:
    def __init__(self, document: Document) -> None:
        self.document, self.project, self.rtl = document, document.project, document.project.language == "ar"
        records = document.bibliography.records
        self.anchors = {
            key: name for key, (name, _record) in zip(records, with_bibtex_keys(records.values()), strict=True)
        }

    def layout(self, extras: Extras) -> Layout:
        blocks: list[Block] = [directions.plain(label, self.rtl, "note") for label in self.document.labels]
        for part in self.document.parts:
            blocks += [self.heading(part.section.title, new_page=part.section.form == "references"), *self.part(part)]
        for title, markdown in extras.of(self.document):
            blocks += [self.heading(title, new_page=True), *map(_out_of_the_contents, self.prose(markdown))]
        project = self.project
        author = project.cover.get("student", "")
        return Layout(
            project.final_title, self.rtl, project.plan_template.page, _("Contents"), author, self.cover(), blocks
        )

    def prose(self, markdown: str) -> list[Block]:
        return Prose(markdown, self.rtl, self.document.bibliography, self.anchors).blocks()

    def heading(self, title: str, *, new_page: bool) -> Paragraph:
        return replace(directions.plain(title, self.rtl, "section"), new_page=new_page)

    def cover(self) -> dict[str, list[list[Paragraph]]]:
        title = directions.plain(self.project.final_title, self.rtl, "title", own_way=True)
        places: dict[str, list[list[Paragraph]]] = {"top": [], "title": [[title]], "bottom": []}
        for field in self.project.plan_template.cover:
            if lines := self.prose("\n\n".join(cover.lines(self.project, field))):
                places[field.place].append(
                    [replace(line, role="cover") for line in lines if isinstance(line, Paragraph)]
                )
        return places

    def part(self, part: Part) -> Iterator[Block]:
        if part.section.form == "references":
            yield from self.references()
        elif not part.markdown:
            yield directions.paragraph([Run("[{}]".format(_("Not written yet")), blank=True)], self.rtl)
        blocks = self.prose(part.for_export)
        yield from blocks
        tables = (block for block in blocks if isinstance(block, Table) and part.section.form == "timeline")
        if chart := next(filter(None, map(gantt.of, tables)), None):
            yield directions.plain(_("The phases by month"), self.rtl, "caption")
            yield chart

    def references(self) -> Iterator[Paragraph]:
        listed = self.document.bibliography.references
        if not listed:
            yield directions.plain(_("This plan cites no sources."), self.rtl)
        groups = [(arabic, list(group)) for arabic, group in groupby(listed, lambda r: r.study.record.language == "ar")]
        for arabic, group in groups:
            if len(groups) > 1 and not group[0].label:
                title = _("References in Arabic") if arabic else _("References in Latin script")
                yield directions.plain(title, self.rtl, "subsection")
            for entry in group:
                runs = [Run(span.text, italic=span.italic, link=span.link) for span in entry.spans]
                line = directions.paragraph(runs, arabic, "reference")
                yield replace(line, anchor=self.anchors[entry.study.key], label=entry.label)


def _out_of_the_contents(block: Block) -> Block:
    return replace(block, role="caption") if isinstance(block, Paragraph) and block.is_heading else block

"""An export's options: the statement of AI use and the appendix of claims after its references, and Word's fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, groupby

from django.utils.translation import gettext as _

from research_plans.citations import markup
from research_plans.document import disclosure, verdicts
from research_plans.document.plan import Document


@dataclass(frozen=True)
class Extras:
    statement: bool = False
    claims: bool = False
    fields: bool = False  # Whether a Word file's citations are Zotero's fields.

    def of(self, document: Document) -> Iterator[tuple[str, str]]:
        """The heading and text of each one that was asked for, in the active language."""
        if self.statement:
            yield _("Statement of AI use"), _statement(document)
        if self.claims:
            yield _("Appendix: the cited claims and their passages"), _claims(document)


def _statement(document: Document) -> str:
    written = "\n\n".join(map(markup.escape, disclosure.statement(document, document.project.language)))
    return re.sub(r"\\\[[^\\:]+: ([^\\]+)\\\]", lambda found: markup.blank(found[1]), written)


def _claims(document: Document) -> str:
    blocks = [_("Only titles and abstracts were checked, not the full texts.")]
    numbers = count(1)
    for part in (part for part in document.parts if part.citations):
        blocks.append(f"### {markup.escape(part.section.title)}")
        for claim, citations in groupby(part.citations, key=lambda citation: citation.claim):
            blocks.append(f"**{next(numbers)}.** {markup.escape(claim)}")
            for citation in citations:
                source = markup.marker([citation.evidence.key], narrative=True)
                blocks.append(f"> {source} — **{verdicts.label(citation)}**")
                blocks += [f"> “{' … '.join(map(markup.escape, citation.passages))}”"] if citation.passages else []
    return "\n\n".join(blocks) if len(blocks) > 1 else _("This plan cites no sources.")

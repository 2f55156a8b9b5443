"""Sections and references as Markdown, with their citations and blanks spelled out."""

import re

from django.utils.translation import gettext as _

from research_plans.citations import markup
from research_plans.citations.styles.lists import Bibliography
from research_plans.citations.styles.parts import Reference, Span
from research_plans.document.plan import Document, Part
from shamra import text


def content(document: Document, part: Part) -> str:
    with document.in_own_language():
        if part.section.form != "references":
            return spelled_out(part.for_export, document.bibliography)
        listed = "\n\n".join(map(reference, document.bibliography.references))
        return listed or (_("This plan cites no sources.") if part.state == "done" else "")


def spelled_out(stored: str, bibliography: Bibliography) -> str:
    """The Markdown with its citations and blanks as a reader sees them."""

    def spell_out(found: re.Match[str]) -> str:
        if found["blank"]:
            return "[{}: {}]".format(_("To be completed"), found["blank"])
        written = "".join(piece.text for piece in bibliography.cite(found))
        escaped = markup.escape(written).replace("|", "\\|")
        # No plan holds a link definition, so a number such as [1] is safe without its escapes.
        return re.sub(r"\\\[(\d[^\\]*)\\\]", r"[\1]", escaped)

    return markup.CITATION_OR_BLANK.sub(spell_out, stored)


def reference(entry: Reference) -> str:
    return f"{entry.label} {''.join(map(_span, entry.spans))}".strip()


def _span(span: Span) -> str:
    if span.link:
        address = span.link.replace("(", "%28").replace(")", "%29")
        return span.link if span.text == span.link else f"[{markup.escape(span.text)}]({address})"
    if span.italic:
        return f"*{markup.escape(span.text)}*"
    return span.text.replace(span.text.strip(), markup.escape(span.text))


def words(document: Document, part: Part) -> int:
    with document.in_own_language():
        if part.section.form == "references":
            return text.count_words(content(document, part))
        return text.count_words(spelled_out(part.markdown, document.bibliography))


def total_words(document: Document) -> int:
    return sum(words(document, part) for part in document.parts if part.section.form != "references")

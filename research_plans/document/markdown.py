"""Sections and references as Markdown, with their citations and blanks spelled out."""

import re
from collections.abc import Iterable

from django.utils.translation import gettext as _

from research_plans.citations import inline, markup
from research_plans.citations.styles import parts
from research_plans.citations.styles.bibliography import Bibliography
from research_plans.citations.styles.parts import Reference, Span
from research_plans.document import reference_groups, slots
from research_plans.document.plan import Document, Part
from shamra import text


def content(document: Document, part: Part) -> str:
    with document.in_own_language():
        if part.section.form != "references":
            return spelled_out(part.for_export, document.bibliography, document.first_mention(part))
        blocks = []
        for headings, entry in reference_groups.headed(document.bibliography, by_language=False):
            blocks += [*(f"{'#' * (3 + depth)} {title}" for depth, title in headings), reference(entry)]
        return "\n\n".join(blocks) or (_("This plan cites no sources.") if part.state == "done" else "")


def spelled_out(stored: str, bibliography: Bibliography, first: int | None = None, *, with_notes: bool = True) -> str:
    """The Markdown as a reader sees it. `first` counts the plan's citations before it, if it is one of its sections."""
    placed, shown, notes = slots.of(stored, bibliography, first), [], []
    for slot in placed:
        if not (cited := slot.cited):
            shown.append("[{}: {}]".format(_("To be completed"), slot.found["blank"]))
            continue
        # No plan holds a link definition, so a number such as [1] is safe without its escapes.
        written = re.sub(r"\\\[(\d[^\\]*)\\\]", r"[\1]", _spans(cited.in_text).replace("|", "\\|"))
        shown.append(written + (f"[^{cited.note}]" if cited.note and with_notes else ""))
        notes += [f"[^{cited.note}]: {_spans(cited.spans)}"] if cited.note and with_notes else []
    slotted = inline.portable(slots.placed(stored, placed, bibliography.setting.language))
    return "\n\n".join([slots.SLOT.sub(lambda slot: shown[int(slot[1])], slotted), *notes])


def reference(entry: Reference) -> str:
    return f"{entry.label} {_spans(entry.spans)}".strip()


def _spans(spans: Iterable[Span]) -> str:
    return "".join(map(_span, parts.joined(Span(s.text, s.italic, s.link, "", s.bold, s.script) for s in spans)))


def _span(span: Span) -> str:
    if span.link:
        address = span.link.replace("(", "%28").replace(")", "%29")
        return span.link if span.text == span.link else f"[{markup.escape(span.text)}]({address})"
    stars = "*" * (span.italic + 2 * span.bold)
    written = f"{stars}{markup.escape(span.text)}{stars}"
    written = f"<{span.script}>{written}</{span.script}>" if span.script else written
    return span.text.replace(span.text.strip(), written) if span.text.strip() else span.text


def words(document: Document, part: Part) -> int:
    """Without its footnotes, as a word processor counts."""
    with document.in_own_language():
        if part.section.form == "references":
            return text.count_words(content(document, part))
        first = document.first_mention(part)
        return text.count_words(spelled_out(part.markdown, document.bibliography, first, with_notes=False))


def total_words(document: Document) -> int:
    return sum(words(document, part) for part in document.parts if part.section.form != "references")

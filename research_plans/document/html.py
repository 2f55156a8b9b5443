"""Sections for the page, in which each citation is a link to its source."""

import re

from django.urls import reverse
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from research_plans.citations import blank_patterns, markup, statements
from research_plans.citations.styles.parts import Reference, Span
from research_plans.document import parser, verdicts
from research_plans.document.plan import Document, Part
from research_plans.models import Section
from research_plans.values import Check
from shamra.text import FIGURES

# Quotations are isolated, or the bidi algorithm would misplace the end of one in the other script.
_QUOTED = re.compile("(?<=[«“])[^«»“”<>\ue000]+(?=[»”])")


def content(document: Document, part: Part) -> SafeString:
    markdown = part.markdown
    pieces = {
        found.span(): _blank(document, part, found) if found["blank"] else _citation(document, part, found)
        for found in markup.CITATION_OR_BLANK.finditer(markdown)
    }
    pieces |= {span: _unlinked(part, span) for span in part.unlinked}
    for (_start, end), key in part.copied:
        pieces[end, end] = _opens(document.project.source_address(key), "copied", _flag(_("Copied wording")))
    for check in part.marks:
        end = check.span[1]
        pieces[end, end] = pieces.get((end, end), "") + _mark(part, check)
    slots = list(pieces.values())
    html = _isolated(parser.parser.render(parser.with_slots(markdown, pieces)))
    html = html.replace("<table>", '<div class="scrolls" tabindex="0"><table>')
    return mark_safe(parser.SLOT.sub(lambda slot: slots[int(slot[1])], html.replace("</table>", "</table></div>")))


def reference(entry: Reference) -> SafeString:
    return mark_safe("".join(map(_span, entry.spans)))


def _span(span: Span) -> str:
    if span.link:
        link = '<a dir="ltr" href="{}" target="_blank" rel="noopener noreferrer">{}</a>'
        return format_html(link, span.link, span.text)
    return _isolated(f"<i>{escape(span.text)}</i>" if span.italic else escape(span.text))


def _isolated(html: str) -> str:
    return FIGURES.sub(r'<bdi dir="ltr">\g<0></bdi>', _QUOTED.sub(r"<bdi>\g<0></bdi>", html))


def _flag(label: str) -> SafeString:
    """A warning label. It is in words, since not every reader can see a colour."""
    return format_html('<span class="flag" lang="{}"><bdi>{}</bdi></span>', get_language(), label)


def _opens(address: str, kind: str, inner: str, anchor: str = "") -> SafeString:
    named = format_html(' id="{}"', anchor) if anchor else ""
    link = '<a class="{1}" href="{0}" hx-get="{0}" hx-target="#source-body"{3}>{2}</a>'
    return format_html(link, address, kind, inner, named)


def link_address(section: Section, offset: int) -> str:
    return f"{reverse('picker', args=[section.project_id])}?link={section.slug}:{section.current_id}:{offset}"


def _is_open(part: Part) -> bool:
    """Whether the reader may edit this text, which is then neither a preview nor still being written."""
    return bool(part.section.current_id) and part.section.project.may_edit


def _blank(document: Document, part: Part, found: re.Match[str]) -> str:
    label, description = _("To be completed"), markup.unescape(found["blank"])
    shown = format_html('<mark class="blank" title="{}">[{}]</mark>', label, description)
    if not _is_open(part):
        return shown
    place = f"blank-{part.section.slug}-{found.start()}"
    if blank_patterns.asks_for_a_source(found["blank"]):
        return _opens(link_address(part.section, found.start()), "gap", shown, place)
    address = reverse("blanks", args=[document.project.pk])
    return format_html('<a class="gap" id="{1}" href="{0}#{1}">{2}</a>', address, place, shown)


def _unlinked(part: Part, span: tuple[int, int]) -> str:
    typed = markup.unescape(part.markdown[span[0] : span[1]])
    shown = format_html("<bdi>{}</bdi>{}", typed, _flag(_("Not linked")))
    if not _is_open(part):
        return shown
    return _opens(link_address(part.section, span[0]), "typed doubtful", shown, f"typed-{part.section.slug}-{span[0]}")


def _mark(part: Part, check: Check) -> str:
    shown, anchor = _flag(str(verdicts.MARKS[check.reason].label)), f"mark-{part.section.slug}-{check.offset}"
    if not _is_open(part):
        return format_html('<span class="remark" id="{}">{}</span>', anchor, shown)
    return _opens(link_address(part.section, statements.place_for_a_citation(check)), "remark", shown, anchor)


def _citation(document: Document, part: Part, marker: re.Match[str]) -> str:
    claims = {c.evidence.key: c for c in part.citations if c.offset == marker.start()}

    def link(key: str, label: str) -> str:
        address, shown = document.project.source_address(key), format_html("<bdi>{}</bdi>", label)
        if not (claim := claims.get(key)):
            return _opens(address, "cite", shown)
        if claim.is_doubtful:
            shown += _flag(verdicts.label(claim))
        address, anchor = (f"{address}?citation={claim.pk}", f"citation-{claim.pk}") if claim.pk else (address, "")
        return _opens(address, "cite doubtful" if claim.is_doubtful else "cite", shown, anchor)

    pieces = document.bibliography.cite(marker, each_apart=True)
    return "".join(link(piece.key, piece.text) if piece.key else escape(piece.text) for piece in pieces)

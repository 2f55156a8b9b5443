"""Sections for the page, in which each citation is a link to its source."""

import re

from django.urls import reverse
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from research_plans import verdicts
from research_plans.citations import markup
from research_plans.citations.apa import Reference
from research_plans.document import Document, Part
from research_plans.models import Section

# No HTML, links or images: nothing in a section can load or lead anywhere.
_markdown = MarkdownIt("zero").enable(
    ["blockquote", "emphasis", "entity", "escape", "heading", "list", "newline", "table"]
)
_SLOT = re.compile("\ue000([0-9]+)\ue001")  # Private-use characters, which `text.clean` keeps out of all stored text.
# In right-to-left text a range would read backwards, and a quotation in the other script would lose its ending.
_FIGURES = re.compile(r"(?<![\w.,])\d[\d.,]*(?:(?:[-–]\d[\d.,]*(?<=\d))+%?|%)")
_QUOTED = re.compile("(?<=[«“])[^«»“”<>\ue000]+(?=[»”])")


def content(document: Document, part: Part) -> SafeString:
    markdown = part.markdown
    pieces = {
        found.span(): _blank(document, part, found) if found["blank"] else _citation(document, part, found)
        for found in markup.MARKER_OR_BLANK.finditer(markdown)
    }
    pieces |= {span: _unlinked(part, span) for span in part.unlinked}
    pieces |= {(end, end): _copied(document, key) for (_start, end), key in part.copied}
    slots = list(pieces.values())
    for number, (start, end) in sorted(enumerate(pieces), key=lambda piece: piece[1], reverse=True):
        markdown = f"{markdown[:start]}\ue000{number}\ue001{markdown[end:]}"
    # An entity could spell a slot's characters, so only those that we write ourselves are read as entities.
    source = re.sub(r"&(?!amp;|lt;)", "&amp;", markdown)
    html = _isolated(_markdown.render(source)).replace("<table>", '<div class="scrolls" tabindex="0"><table>')
    return mark_safe(_SLOT.sub(lambda slot: slots[int(slot[1])], html.replace("</table>", "</table></div>")))


def reference(entry: Reference) -> SafeString:
    spans = [f"<i>{escape(span.text)}</i>" if span.italic else escape(span.text) for span in entry.spans]
    return mark_safe(_isolated("".join(spans)))


def _isolated(html: str) -> str:
    return _FIGURES.sub(r'<bdi dir="ltr">\g<0></bdi>', _QUOTED.sub(r"<bdi>\g<0></bdi>", html))


def _flag(label: str) -> SafeString:
    """In words, since colour alone would not reach every reader."""
    return format_html('<span class="flag" lang="{}"><bdi>{}</bdi></span>', get_language(), label)


def _opens(address: str, kind: str, inner: str, anchor: str = "") -> SafeString:
    named = format_html(' id="{}"', anchor) if anchor else ""
    return format_html(
        '<a class="{1}" href="{0}" hx-get="{0}" hx-target="#source-body"{3}>{2}</a>', address, kind, inner, named
    )


def link_address(section: Section, offset: int) -> str:
    return f"{reverse('picker', args=[section.project_id])}?link={section.slug}:{section.current_id}:{offset}"


def _is_open(part: Part) -> bool:
    """Neither a preview nor text that is still arriving."""
    return bool(part.section.current_id) and part.section.project.is_editable


def _blank(document: Document, part: Part, found: re.Match[str]) -> str:
    label, description = _("To be completed"), markup.unescape(found["blank"])
    shown = format_html('<mark class="blank" title="{}">[{}]</mark>', label, description)
    if not _is_open(part):
        return shown
    place = f"blank-{part.section.slug}-{found.start()}"
    return format_html(
        '<a class="gap" id="{1}" href="{0}#{1}">{2}</a>', reverse("blanks", args=[document.project.pk]), place, shown
    )


def _unlinked(part: Part, span: tuple[int, int]) -> str:
    typed = markup.unescape(part.markdown[span[0] : span[1]])
    shown = format_html("<bdi>{}</bdi>{}", typed, _flag(_("Not linked")))
    if not _is_open(part):
        return shown
    return _opens(link_address(part.section, span[0]), "typed doubtful", shown, f"typed-{part.section.slug}-{span[0]}")


def _copied(document: Document, key: str) -> str:
    return _opens(reverse("source", args=[document.project.pk, key]), "copied", _flag(_("Copied wording")))


def _citation(document: Document, part: Part, marker: re.Match[str]) -> str:
    claims = {c.evidence.key: c for c in part.citations if c.offset == marker.start()}

    def link(key: str, label: str) -> str:
        address, shown = reverse("source", args=[document.project.pk, key]), format_html("<bdi>{}</bdi>", label)
        if not (claim := claims.get(key)):
            return _opens(address, "cite", shown)
        if claim.is_doubtful:
            shown += _flag(verdicts.label(claim))
        address, anchor = (f"{address}?citation={claim.pk}", f"citation-{claim.pk}") if claim.pk else (address, "")
        return _opens(address, "cite doubtful" if claim.is_doubtful else "cite", shown, anchor)

    keys = markup.keys_of(marker)
    if marker["narrative"]:
        return link(keys[0], document.bibliography.narrative(keys[0], marker.string[: marker.start()]))
    parts = [
        (escape(separator), link(key, label)) for separator, label, key in document.bibliography.parenthetical(keys)
    ]
    return format_html("({})", format_html_join("", "{}{}", parts))

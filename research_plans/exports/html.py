"""Sections for the page, in which each citation is a link to its source."""

import re

from django.urls import reverse
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from research_plans.citations import markup
from research_plans.citations.apa import Reference
from research_plans.document import Document, Part

# No HTML, links or images: nothing in a section can load or lead anywhere.
_markdown = MarkdownIt("zero").enable(
    ["blockquote", "emphasis", "entity", "escape", "heading", "list", "newline", "table"]
)
_SLOT = re.compile("\ue000([0-9]+)\ue001")  # Private-use characters, which `text.clean` keeps out of all stored text.
# In right-to-left text a range would read backwards, and a quotation in the other script would lose its ending.
_FIGURES = re.compile(r"(?<![\w.,])\d[\d.,]*(?:(?:[-–]\d[\d.,]*(?<=\d))+%?|%)")
_QUOTED = re.compile("(?<=[«“])[^«»“”<>\ue000]+(?=[»”])")


def content(document: Document, part: Part) -> SafeString:
    slots: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        slots.append(_blank(found["blank"]) if found["blank"] else _citation(document, part, found))
        return f"\ue000{len(slots) - 1}\ue001"

    # An entity could spell a slot's characters, so only those that we write ourselves are read as entities.
    source = re.sub(r"&(?!amp;|lt;)", "&amp;", markup.MARKER_OR_BLANK.sub(set_aside, part.markdown))
    html = _isolated(_markdown.render(source)).replace("<table>", '<div class="scrolls" tabindex="0"><table>')
    return mark_safe(_SLOT.sub(lambda slot: slots[int(slot[1])], html.replace("</table>", "</table></div>")))


def reference(entry: Reference) -> SafeString:
    spans = [f"<i>{escape(span.text)}</i>" if span.italic else escape(span.text) for span in entry.spans]
    return mark_safe(_isolated("".join(spans)))


def _isolated(html: str) -> str:
    return _FIGURES.sub(r'<bdi dir="ltr">\g<0></bdi>', _QUOTED.sub(r"<bdi>\g<0></bdi>", html))


def _blank(description: str) -> str:
    label = _("To be completed")
    return format_html('<mark class="blank" title="{}">[{}]</mark>', label, markup.unescape(description))


def _citation(document: Document, part: Part, marker: re.Match[str]) -> str:
    claims = {document.evidence[c.evidence_id].key: c for c in part.citations if c.offset == marker.start()}

    def link(key: str, label: str) -> str:
        address = reverse("source", args=[document.project.pk, key])
        claim = claims.get(key)
        return format_html(
            '<a class="cite{1}" href="{0}" hx-get="{0}" hx-target="#source-body"><bdi>{2}</bdi></a>',
            f"{address}?citation={claim.pk}" if claim else address,
            " doubtful" if claim and claim.verdict == "unsupported" else "",
            label,
        )

    keys = markup.keys_of(marker)
    if marker["narrative"]:
        return link(keys[0], document.bibliography.narrative(keys[0], marker.string[: marker.start()]))
    parts = [
        (escape(separator), link(key, label)) for separator, label, key in document.bibliography.parenthetical(keys)
    ]
    return format_html("({})", format_html_join("", "{}{}", parts))

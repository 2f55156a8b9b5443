"""Sections for the page, in which each citation is a link to its source."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from django.urls import reverse
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from markdown_it.token import Token

from research_plans.citations import blank_patterns, markup, statements
from research_plans.citations.styles.parts import Cited, Reference, Span, joined, plain
from research_plans.document import parser, reference_groups, slots, verdicts
from research_plans.document.plan import Document, Part
from research_plans.document.reference_groups import Headings
from research_plans.models import Section
from research_plans.values import Check
from shamra import maths, text
from shamra.text import FIGURES

# Quotations are isolated, or the bidi algorithm would misplace the end of one in the other script.
_QUOTED = re.compile("(?<=[«“])[^«»“”<>\ue000]+(?=[»”])")
_FORMULA = "\ue003"  # Stands for each while the figures around it are isolated.


def content(document: Document, part: Part) -> SafeString:
    placed = slots.of(part.markdown, document.bibliography, document.first_mention(part), each_apart=True)
    shown, notes = [], []
    for slot in placed:
        citation = slot.cited and _Citation(document, part, slot.found, slot.cited)
        shown.append(citation.in_text() if citation else _blank(document, part, slot.found))
        notes += [citation.note()] if citation and citation.cited.note else []
    flags = {span: _unlinked(part, span) for span in part.unlinked}
    for (_start, end), key in part.copied:
        flags[end, end] = _opens(document.project.source_address(key), "copied", _flag(_("Copied wording")))
    for check in part.marks:
        end = check.span[1]
        flags[end, end] = flags.get((end, end), "") + _mark(part, check)
    html = _rendered(slots.placed(part.markdown, placed, document.project.language, flags), [*shown, *flags.values()])
    listed = format_html('<ol class="notes" aria-label="{}">{}</ol>', _("Footnotes"), mark_safe("".join(notes)))
    return mark_safe(html + (listed if notes else ""))


def _rendered(slotted: str, pieces: list[str]) -> str:
    return slots.SLOT.sub(lambda slot: pieces[int(slot[1])], _as_html(slotted))


@lru_cache(maxsize=256)
def _as_html(slotted: str) -> str:
    tokens, formulas = parser.parser.parse(parser.prepared(slotted)), []
    lists: list[list[Token]] = []
    for token in tokens:
        if token.type.endswith("list_open"):
            lists.append([])
        elif token.type == "list_item_open":
            lists[-1].append(token)
        elif token.type.endswith("list_close") and (items := lists.pop())[0].info:
            for at, number in enumerate(numbers := parser.numbers_of([item.info for item in items])):
                items[at].attrs |= {"value": number} if number != numbers[0] + at else {}
        for child in token.children or ():
            if child.type == "formula":
                display = "block" if child.meta["display"] else "inline"
                formulas.append(f'<math dir="ltr" display="{display}">{maths.as_mathml(child.meta["node"])}</math>')
                child.type, child.content = "text", _FORMULA
            elif child.type == "code_inline":
                child.content = child.content.replace("&lt;", "<")
    html = _isolated(parser.parser.renderer.render(tokens, parser.parser.options, {}))
    html = html.replace("<table>", '<div class="scrolls" tabindex="0"><table>').replace("</table>", "</table></div>")
    return re.sub(_FORMULA, lambda _place: formulas.pop(0), html)


def references(document: Document) -> list[tuple[Headings, Reference, SafeString]]:
    """The reference list, with its headings in the plan's language."""
    with document.in_own_language():
        headed = list(reference_groups.headed(document.bibliography, by_language=False))
    return [(headings, entry, reference(entry)) for headings, entry in headed]


def reference(entry: Reference) -> SafeString:
    return mark_safe("".join(map(_span, entry.spans)))


def _span(span: Span) -> str:
    if span.link:
        link = '<a dir="ltr" href="{}" target="_blank" rel="noopener noreferrer">{}</a>'
        return format_html(link, span.link, span.text)
    html = _isolated(escape(span.text))
    for tag in filter(None, ("i" * span.italic, "b" * span.bold, span.script)):
        html = f"<{tag}>{html}</{tag}>"
    return html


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


class _Citation:
    """One place that cites. Each work in it opens its source, on the passage behind this claim."""

    def __init__(self, document: Document, part: Part, marker: re.Match[str], cited: Cited) -> None:
        self.document, self.cited, self.keys = document, cited, markup.keys_of(marker)
        self.claims = {c.evidence.key: c for c in part.citations if c.offset == marker.start()}

    def in_text(self) -> str:
        if not (number := self.cited.note):
            return self._linked(self.cited.in_text, is_first=True)
        if len(self.keys) == 1:
            shown = format_html(
                '{}<sup title="{}">{}</sup>', self._shown(self.cited.names), plain(self.cited.spans), number
            )
            return self._link(self.keys[0], shown, is_first=True)
        # The note names several works, so the reader chooses there.
        doubts = dict.fromkeys(_flag(verdicts.label(claim)) for claim in self.claims.values() if claim.is_doubtful)
        kind = "cite doubtful" if doubts else "cite"
        return format_html(
            '<a class="{0}" href="#note-{1}"><sup>{1}</sup>{2}</a>', kind, number, mark_safe("".join(doubts))
        )

    def note(self) -> str:
        record = self.document.bibliography.records[self.cited.first_key]
        direction, number = "rtl" if record.language == "ar" else "ltr", self.cited.note
        shown = self._linked(self.cited.spans, is_first=len(self.keys) > 1)
        item = '<li id="note-{0}" value="{0}" lang="{1}" dir="{2}">{3}</li>'
        return format_html(item, number, record.language, direction, mark_safe(shown))

    def _linked(self, spans: list[Span], *, is_first: bool) -> str:
        groups = [(key, self._shown(group)) for key, group in groupby(spans, key=lambda span: span.key)]
        last = {key: at for at, (key, _shown) in enumerate(groups)}
        return "".join(
            self._link(key, shown, is_first=is_first and last[key] == at) if key else shown
            for at, (key, shown) in enumerate(groups)
        )

    def _shown(self, spans: Iterable[Span]) -> SafeString:
        html = "".join(_span(replace(span, link="")) for span in joined(spans))
        return mark_safe(f"<bdi>{html}</bdi>" if text.WORD.search(re.sub("<[^<>]*>", "", html)) else html)

    def _link(self, key: str, shown: SafeString, *, is_first: bool) -> str:
        """Only the first link of a claim has its id and its warning."""
        address = self.document.project.source_address(key)
        if not (claim := self.claims.get(key)):
            return _opens(address, "cite", shown)
        if claim.is_doubtful and is_first:
            shown += _flag(verdicts.label(claim))
        address, anchor = (f"{address}?citation={claim.pk}", f"citation-{claim.pk}") if claim.pk else (address, "")
        return _opens(address, "cite doubtful" if claim.is_doubtful else "cite", shown, anchor if is_first else "")

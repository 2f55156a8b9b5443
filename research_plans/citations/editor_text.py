"""Converts between stored Markdown and the editor's text. A citation that a person types is flagged, never removed."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from research_plans.citations import inline, markup, typed_sources
from research_plans.values import Study
from shamra import text

_TYPED_MARKER = re.compile(r"\\?\[(?P<narrative>\+?)(?P<inside>@[^\[\]\n]{1,300}?)\\?\]")
_HANDLE = re.compile(r"@([\w:.-]*\w)")
_UNLINKED_MARKER = re.compile(r"\\\[(\+?@[^\[\]\n]{1,300}?)\\\]")


def handles(studies: Sequence[Study], given: Mapping[str, str] | None = None) -> dict[str, str]:
    """For each key, a name that a person can read, such as `sample2020`. Those that are `given` stay."""
    named = dict(given or {})
    taken = {*named.values(), *(study.key for study in studies)}
    for study in (study for study in studies if study.key not in named):
        record = study.record
        source = record.creators[0].family if record.creators else " ".join(record.title.split()[:2])
        name = re.sub(r"[\W_]", "", source.lower())[:30] or "paper"
        first = handle = f"{name}{record.hijri_year or record.year or ''}"
        copies = 1
        while handle in taken:
            copies += 1
            handle = f"{first}-{copies}"
        named[study.key] = handle
        taken.add(handle)
    return named


def to_editor(markdown: str, named: Mapping[str, str]) -> str:
    """`named` holds each key's handle."""

    def readable(marker: re.Match[str]) -> str:
        return markup.marker((named[key] for key in markup.keys_of(marker)), bool(marker["narrative"]))

    return _UNLINKED_MARKER.sub(r"[\1]", markup.MARKER.sub(readable, markdown)).replace("&lt;", "<")


def from_editor(written: str, named: Mapping[str, str]) -> str:
    """A marker may name papers by handle or by key. One that names anything else stays as text."""
    keys = {key: key for key in named} | {name: key for key, name in named.items()}

    def stored(marker: re.Match[str]) -> str:
        names = [name.lower() for name in _HANDLE.findall(marker["inside"])]
        known = list(dict.fromkeys(keys[name] for name in names if name in keys))
        if not known:
            return rf"\[{marker['narrative']}{marker['inside']}\]"
        unknown = "".join(rf" \[@{name}\]" for name in names if name not in keys)
        rest = _HANDLE.sub("", marker["inside"]).strip(" ;,،؛\\")
        cited = markup.marker(known, bool(marker["narrative"]) and len(known) == 1)
        return cited + unknown + (f" ({rest})" if rest else "")

    content = re.sub(r"^ {0,3}#{1,6} +", "### ", text.clean(written), flags=re.MULTILINE)
    content = markup.without_rules(markup.with_markers_joined(_TYPED_MARKER.sub(stored, content)))
    return citing_only(markup.without_links_or_html(content), keys.values())


def citing_only(markdown: str, keys: Collection[str]) -> str:
    """Turns every marker that names a key outside `keys` into plain text."""

    def checked(marker: re.Match[str]) -> str:
        return marker[0] if all(key in keys for key in markup.keys_of(marker)) else rf"\[{marker[0][1:-1]}\]"

    return markup.MARKER.sub(checked, markdown)


@lru_cache(maxsize=512)
def typed_citations(markdown: str, own_words: str = "") -> tuple[tuple[int, int], ...]:
    """Where the text cites by something other than a marker. A quotation's own citations are not the writer's."""
    content = markup.masked(
        markup.masked(inline.without_formulas(markdown), markup.CITATION_OR_BLANK), markup.QUOTATION
    )
    content = re.sub("[\u00a0\u200e\u200f]", " ", content)

    def is_a_date_of_publication(name: str, year: str) -> bool:
        return typed_sources.is_past(year) and not typed_sources.is_planned_date(name, year, own_words)

    def cites(bracket: re.Match[str]) -> bool:
        works = map(typed_sources.author_and_year, re.split("[;؛]", bracket["round"] or bracket["square"]))
        return any(work and is_a_date_of_publication(*work) for work in works)

    spans = [line.span() for line in re.finditer(r".+", content) if typed_sources.LIST_ENTRY.match(line[0])]
    spans += [found.span() for found in typed_sources.BRACKETED.finditer(content) if cites(found)]
    for found in typed_sources.NARRATIVE.finditer(content):
        if is_a_date_of_publication(found["name"] or found["arabic"], found["year"]):
            spans.append(found.span())
    for pattern in (_UNLINKED_MARKER, typed_sources.ADDRESS, typed_sources.IN_PROSE, typed_sources.NUMBERED):
        spans += [found.span() for found in pattern.finditer(content) if not found.groupdict().get("quantity")]
    spans += [found.span() for found in typed_sources.UNDATED_TEAM.finditer(markdown) if content[found.start()] != "_"]
    apart: list[tuple[int, int]] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        start += markdown[start] == " "
        if (not apart or start >= apart[-1][1]) and not markup.MARKER_OR_BLANK.search(markdown[start:end]):
            apart.append((start, end))
    return tuple(apart)

"""The headings within a reference list: by language, and in the `footnotes` style by kind of work."""

from collections.abc import Iterator

from django.utils.translation import gettext_lazy as _

from research_plans.citations.styles.bibliography import Bibliography
from research_plans.citations.styles.parts import Reference

LANGUAGES = {True: _("References in Arabic"), False: _("References in Latin script")}
KINDS = {
    "statute": _("Legislation"),
    "book": _("Books"),
    "thesis": _("Theses"),
    "article": _("Articles"),
    "works": _("Books and articles"),
    "ruling": _("Court rulings"),
    "other": _("Other sources"),
}
Headings = list[tuple[int, str]]  # Each with its depth, from 0.


def headed(bibliography: Bibliography, *, by_language: bool = True) -> Iterator[tuple[Headings, Reference]]:
    """Each reference with the headings that come before it. A list that is grouped by kind always parts languages."""
    references = bibliography.references
    kinds: dict[bool, set[str]] = {}
    for entry in references:
        kinds.setdefault(entry.study.record.language == "ar", set()).add(entry.kind)
    is_numbered = any(entry.label for entry in references) or bibliography.setting.style.is_numeric
    parts_languages = len(kinds) > 1 and not is_numbered and (by_language or bool(references[0].kind))
    before: list[str] = []
    for entry in references:
        arabic = entry.study.record.language == "ar"
        is_grouped = entry.kind and kinds[arabic] != {"works"}
        path = [str(LANGUAGES[arabic])] * parts_languages + ([str(KINDS[entry.kind])] if is_grouped else [])
        yield [(depth, title) for depth, title in enumerate(path) if path[: depth + 1] != before[: depth + 1]], entry
        before = path

"""Citation styles. Each reference follows its own language, which no CSL processor can do within one document."""

from collections.abc import Sequence

from research_plans.citations.styles.lists import AuthorDate, Bibliography, Numbered
from research_plans.values import Study

LABELS = {"apa": "APA 7", "ieee": "IEEE", "vancouver": "Vancouver"}


def bibliography(style: str, studies: Sequence[Study], language: str, *, skips_kinship: bool = False) -> Bibliography:
    """`studies` come in the order of their first citation. With `skips_kinship`, sorting ignores ابن and أبو."""
    return AuthorDate(studies, language, skips_kinship) if style == "apa" else Numbered(studies, language, style)

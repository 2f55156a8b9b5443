"""Citation styles. A CSL engine sets the references, and each follows its own language."""

from collections.abc import Sequence
from dataclasses import replace

from research_plans.citations.styles.author_date import AuthorDate
from research_plans.citations.styles.bibliography import Bibliography, Setting, apa
from research_plans.citations.styles.csl import Csl
from research_plans.citations.styles.engine import StyleFailed
from research_plans.citations.styles.footnotes import Footnotes
from research_plans.citations.styles.numbered import Numbered
from research_plans.values import Study

_SETTERS = {"apa": AuthorDate, "ieee": Numbered, "vancouver": Numbered, "footnotes": Footnotes}


def in_style(studies: Sequence[Study], setting: Setting) -> Bibliography:
    """`studies` come in the order of their first citation. If the engine fails, APA stands in, marked as `failed`."""
    try:
        return _SETTERS.get(setting.style.name, Csl)(studies, setting)
    except StyleFailed:
        stand_in = AuthorDate(studies, replace(setting, style=apa()))
        stand_in.failed = True
        return stand_in

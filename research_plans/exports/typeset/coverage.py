"""Finds the characters of a document that the PDF's own fonts lack."""

import json
import re
from collections.abc import Iterable
from typing import Any

import typst
from django.conf import settings

from research_plans.exports.typeset import FONTS

_ALWAYS_THERE = re.compile(
    "[\x00-\u017f\u060c\u061b\u061f\u0621-\u063a\u0640-\u0652\u0660-\u066c\u200c-\u200f–—‘’“”…\ufffc]"
)
# PDF/A refuses a character that no font has, where a plain PDF would print a box.
_PROBE = b"#set document(date: datetime.today())\n#json(bytes(sys.inputs.text))"
MOST_NAMED = 20


def available(*, system: bool) -> Any:
    folders = [str(folder) for folder in (FONTS, settings.SHAMRA_HOME / "fonts") if folder.is_dir()]
    return typst.Fonts(include_system_fonts=system, font_paths=folders)


def unusual(content: Iterable[str]) -> list[str]:
    return [sign for sign in dict.fromkeys("".join(content)) if not _ALWAYS_THERE.match(sign)]


def missing(signs: list[str], fonts: Any, most: int = MOST_NAMED) -> list[str]:
    """Up to `most` of these that none of the fonts has, found by halving."""
    if not signs or most < 1:
        return []
    try:
        typst.compile(_PROBE, font_paths=fonts, sys_inputs={"text": json.dumps(" ".join(signs))}, pdf_standards="a-2b")
    except typst.TypstError:
        if len(signs) == 1:
            return signs
        first = missing(signs[: len(signs) // 2], fonts, most)
        return first + missing(signs[len(signs) // 2 :], fonts, most - len(first))
    return []

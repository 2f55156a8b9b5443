"""Superscripts and subscripts in plain text, where 10<sup>5</sup> must never become 105."""

import re

_FORMS = {
    "sup": str.maketrans("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ"),
    "sub": str.maketrans("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎"),
}
_JOINED = re.compile(r"st|nd|rd|th|er|re|ème|TM|[\W_]*", re.IGNORECASE)  # An ordinal's ending, or a sign such as ®.
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"


def in_unicode(content: str, script: str) -> str | None:
    """None unless Unicode has a raised or lowered form of every character. `script` is sup or sub."""
    content = content.strip()
    return content.translate(_FORMS[script]) if all(ord(sign) in _FORMS[script] for sign in content) else None


def plain(content: str, script: str, before: str) -> str:
    """What has no such form is joined on, as in HbA1c and 21st, or if that would mislead, is 10^(2.5)."""
    if (written := in_unicode(content, script)) is not None:
        return written + " " * content.endswith(" ")
    if script == "sup":
        return content if _JOINED.fullmatch(content.strip()) else f"^({content.strip()})"
    return f"_({content.strip()})" if before[-1:].isdigit() and re.search(r"\d", content) else content

"""Superscripts and subscripts in plain text, where 10<sup>5</sup> must never become 105."""

import re

_FORMS = {
    "sup": str.maketrans("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ"),
    "sub": str.maketrans("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎"),
}
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"


def in_unicode(content: str, script: str) -> str | None:
    """None unless Unicode has a raised or lowered form of every character. `script` is sup or sub."""
    content = content.strip()
    return content.translate(_FORMS[script]) if all(ord(sign) in _FORMS[script] for sign in content) else None


def plain(content: str, script: str, before: str) -> str:
    """What has no such form is joined on, as in HbA1c and 21st, unless a figure would change: then it is 10^(2.5)."""
    if (written := in_unicode(content, script)) is not None:
        return written + " " * content.endswith(" ")
    has_figures, follows_one = re.search(r"\d", content), before[-1:].isdigit()
    if script == "sup":
        is_a_power = has_figures or (follows_one and re.fullmatch(r"[-−+]?[a-zA-Zα-ω]", content))
        return f"^({content.strip()})" if is_a_power else content
    return f"_({content.strip()})" if has_figures and follows_one else content

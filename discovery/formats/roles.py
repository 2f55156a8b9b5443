"""Finds the editors and translators whom a file lists among the authors, as in "Mock, Ben (Ed.)"."""

import re

from discovery.records.names import Name

_LABELS = {
    "editors": re.compile(r",? ?\((?:eds?\.?|editors?|dir\.?|محرر\w{0,2}|تحرير)\)$|, editors?\.?$|^تحرير:? ", re.I),
    "translators": re.compile(
        r",? ?\((?:trans\.?|translators?|مترجم\w{0,2}|ترجمة)\)$|, translators?\.?$|^ترجمة:? ", re.I
    ),
}


def named_in(written: str | Name, role: str) -> tuple[str | Name, str]:
    """The names without the label, and their role, which is `role` if they have none or only the last has one."""
    if isinstance(written, str) and ("(" in written or "or" in written[-6:] or not written.isascii()):
        for named, label in _LABELS.items():
            if found := label.search(written.strip()):
                is_for_all = not re.search("[;؛]", written) or re.search(r"s\b|ون|ين|ان|^ت", found[0])
                return label.sub("", written.strip()), named if is_for_all else role
    return written, role

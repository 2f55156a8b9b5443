"""Finds the editors and translators whom a file lists among the authors, as in "Mock, Ben (Ed.)"."""

import re
from collections.abc import Iterator

from discovery.records.names import Name

_LABELS = {
    "editors": r",? ?\((?:eds?\.?|editors?|dir\.?|محرر\w{0,2}|تحرير)\)$|, editors?\.?$|^(?:تحرير|تحقيق):? ",
    "translators": r",? ?\((?:trans\.?|translators?|مترجم\w{0,2}|ترجمة)\)$|, translators?\.?$|^ترجمة:? ",
}
_ANY = re.compile(r"\((?:ed|dir|trans|محرر|مترجم|تحرير|ترجمة)|, (?:editor|translator)|تحرير|تحقيق|ترجمة", re.IGNORECASE)


def named_in(written: str | Name, role: str) -> Iterator[tuple[str | Name, str]]:
    """The names without their labels, each with its role, which is `role` if it has no label."""
    if isinstance(written, Name) or not _ANY.search(written):
        yield written, role
        return
    pieces = [piece.strip() for piece in re.split("[;؛\n]|، (?=(?:تحرير|تحقيق|ترجمة):? )", written)]
    labels = [_label(piece) for piece in pieces]
    if (last := labels[-1]) and not any(labels[:-1]) and re.search(r"s\b|ون|ين|ان", last[1][0]):  # A plural is for all.
        role = last[0]
    for piece, label in zip(pieces, labels, strict=True):
        role = label[0] if label and not label[1].start() else role  # «ترجمة» holds for the names after it too.
        yield (piece.replace(label[1][0], "", 1), label[0]) if label else (piece, role)


def _label(piece: str) -> tuple[str, re.Match[str]] | None:
    return next(((role, found) for role, label in _LABELS.items() if (found := re.search(label, piece, re.I))), None)

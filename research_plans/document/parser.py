"""Reads a section's Markdown, with its citations and blanks set aside so that the parser cannot take them apart."""

import re
from collections.abc import Iterable

from markdown_it import MarkdownIt

# No HTML, links or images: nothing in a section can load or lead anywhere.
parser = MarkdownIt("zero").enable(
    ["blockquote", "emphasis", "entity", "escape", "heading", "list", "newline", "table"]
)
SLOT = re.compile("\ue000([0-9]+)\ue001")  # Private-use characters, which `text.clean` keeps out of all stored text.


def with_slots(markdown: str, spans: Iterable[tuple[int, int]]) -> str:
    """Replaces each span with a numbered placeholder, which `SLOT` finds again after parsing."""
    for number, (start, end) in sorted(enumerate(spans), key=lambda piece: piece[1], reverse=True):
        markdown = f"{markdown[:start]}\ue000{number}\ue001{markdown[end:]}"
    # An entity could spell a slot's characters, so only those that we write ourselves are read as entities.
    return re.sub(r"&(?!amp;|lt;)", "&amp;", markdown)

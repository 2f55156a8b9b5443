"""Whether a passage that someone quoted is in its section."""

from functools import cache

from rapidfuzz import fuzz

from research_plans.citations import markup
from research_plans.document import markdown
from research_plans.document.plan import Document
from research_plans.models import Section
from shamra import text

CLOSE_ENOUGH = 90  # Similarity out of 100. A quote may include a citation, whose wording changes with the style.


class Quotes:
    """Reads each section once, for any number of quotes."""

    def __init__(self, document: Document) -> None:
        self._document, self._readings = document, cache(self._read)

    def _read(self, slug: str) -> set[str]:
        """The section's normalised text, both with its citations and without them."""
        part = self._document.part(slug)
        cited = markup.unescape(markdown.content(self._document, part))
        return {text.normalise(cited), text.normalise(markup.plain(part.markdown, keep_blanks=True))}

    def is_in(self, section: Section, quote: str) -> bool:
        wanted = text.normalise(quote)
        readings = [reading for reading in self._readings(section.slug) if 0 < len(wanted) <= len(reading)]
        return any(wanted in reading for reading in readings) or any(
            fuzz.partial_ratio(wanted, reading, score_cutoff=CLOSE_ENOUGH) for reading in readings
        )

"""What a request for a plan may hold, wherever it is made."""

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from shamra import text

SHORTEST_TITLE, LONGEST_TITLE = 3, 300
LONGEST_DESCRIPTION = 5000
LONGEST_ANSWER = 2000
MOST_ANSWERS = 20
FEWEST_WORDS, MOST_WORDS = 800, 10_000
LONGEST_SECTION = 40_000
LONGEST_COMMENT = 4000
LONGEST_INSTRUCTION = 1000
LONGEST_CLAIM = 1000  # To find a source for.
MOST_CITATIONS = 300  # In a section.
FEWEST_PAPERS, MOST_PAPERS = 5, 100  # That a plan may ask its search for.
MOST_EVIDENCE = 300  # With those that the user adds.


def papers_for(words: int) -> int:
    """15 for 2,500 words, and one more for each further 250."""
    return 5 + round(words / 250)


def valid_title(typed: str) -> str:
    title = text.one_line(typed)
    if len(title) < SHORTEST_TITLE or not text.WORD.search(title):
        raise ValidationError(_("Write the topic in words, with at least 3 characters."))
    return title

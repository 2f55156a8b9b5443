"""The query that is sent to a source: words or a Boolean expression, with limits on years and venue."""

import re
from dataclasses import dataclass
from typing import Literal

from discovery.queries import boolean
from discovery.queries.tokenizer import OPERATORS
from discovery.records.record import Record
from shamra import text

LONGEST_WAIT = 10  # In seconds, since a user is waiting for the results.
BRIEF_WAIT = 1  # For one of a plan's several queries, since the others can be asked meanwhile.
_VOWEL_MARKS = re.compile("[\u0640\u064b-\u065f\u0670]")
_CONFERENCE = re.compile(
    r"\b(?:conference|symposium|workshop|congress|proceedings(?! of the (?:nat|royal|ieee$)))|مؤتمر|ملتقى", re.I
)


@dataclass(frozen=True)
class Query:
    text: str
    limit: int = 100  # For each source.
    year_from: int | None = None
    year_to: int | None = None
    venue: str = "all"
    expression: boolean.Expression | None = None  # For a systematic search, which is never reworded.
    fresh: bool = False  # Ask again, even if the reply is cached.
    wordings: tuple[str, ...] = ()  # Statements of a plan's topic. Relevance is judged against them, and not the text.
    focus: tuple[str, ...] = ()  # Statements that narrow that topic.
    # `all` pages through every match. `best` takes one page of a source's best. `meaning` asks the library's vectors.
    wants: Literal["all", "best", "meaning"] = "all"

    @property
    def longest_wait(self) -> float:
        """In seconds. A source that asks for more is not tried again on the spot."""
        return LONGEST_WAIT if self.wants == "all" else BRIEF_WAIT

    @property
    def words(self) -> list[str]:
        """The search words. Some sources refuse punctuation and take capitals for operators, so both are removed."""
        content = self.text
        if self.expression:
            content = " ".join(term.words for term in boolean.terms_of(self.expression, wanted_only=True))
        else:  # Sources index Arabic without its vowel marks, and match nothing with them.
            content = _VOWEL_MARKS.sub("", content)
        written = [word for word in text.WORD.findall(content) if len(word) <= 40 and word not in OPERATORS]
        # In capitals, a function word is a name: WHO, IT, T cells, vitamin A.
        names = (
            set() if content.isupper() else {w for at, w in enumerate(written) if w.isupper() and (at or w not in "AI")}
        )
        return list(dict.fromkeys(word.lower() for word in written if text.terms(word) or word in names))

    def in_years(self, record: Record) -> bool:
        """Whether the record is in the years. A systematic search keeps undated records, for a person to screen."""
        if not record.year:
            return bool(self.expression) or not (self.year_from or self.year_to)
        return (self.year_from or 1) <= record.year <= (self.year_to or 9999)

    def admits(self, record: Record) -> bool:
        """Applies the limits here, since the sources' own filters hide works whose type they do not know."""
        kind = venue_type(record)
        return self.in_years(record) and (self.venue in ("all", kind) or bool(self.expression and not kind))


def venue_type(record: Record) -> str:
    if record.type in ("", "article", "chapter") and _CONFERENCE.search(record.venue):
        return "conference"
    return "journal" if record.type == "article" or (record.venue and not record.type) else record.type

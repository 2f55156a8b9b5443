"""Pairs each citation with the claim that it is made for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from research_plans.citations import markup
from research_plans.citations.apa import Bibliography
from research_plans.values import Study
from shamra import text

WHOLLY_QUOTED = re.compile(r"[“«\"](.+)[”»\"]\W*", re.DOTALL)


@dataclass(frozen=True)
class Claim:
    offset: int  # Of its marker in the Markdown.
    key: str
    text: str  # As a reader sees it, with the authors that are part of the sentence.
    span: tuple[int, int]
    markdown: str

    @property
    def wording(self) -> str:
        """What is asserted, without names or blanks."""
        return markup.plain(self.markdown)

    @property
    def keys(self) -> list[str]:
        """Every paper that its sentence cites."""
        return markup.cited_keys(self.markdown) or [self.key]


def claims_in(markdown: str, studies: Sequence[Study]) -> Iterator[Claim]:
    spans = markup.sentence_spans(markdown)
    for marker in markup.MARKER.finditer(markdown):
        if _only_names_a_study(marker):
            continue
        start, end = _sentence_around(spans, marker)
        for key in markup.keys_of(marker):
            yield Claim(marker.start(), key, _as_read(markdown[start:end], studies), (start, end), markdown[start:end])


def _only_names_a_study(marker: re.Match[str]) -> bool:
    """As one alone in a table's cell does."""
    return marker.string.endswith("| ", 0, marker.start()) and marker.string.startswith(" |", marker.end())


def _sentence_around(spans: Sequence[tuple[int, int]], marker: re.Match[str]) -> tuple[int, int]:
    markdown = marker.string
    start = markdown.rfind("\n", 0, marker.start()) + 1
    start += 2 * markdown.startswith("- ", start)
    line = markdown[start : marker.start()]
    ends_here = not text.WORD.search(markdown[marker.end() :].partition("\n")[0])
    if ends_here and WHOLLY_QUOTED.fullmatch(line) and not markup.MARKER.search(line):
        return start, marker.end()
    return next((span for span in spans if span[0] <= marker.start() < span[1]), marker.span())


def _as_read(sentence: str, studies: Sequence[Study]) -> str:
    def authors(marker: re.Match[str]) -> str:
        if not marker["narrative"]:
            return marker[0]
        [study] = (study for study in studies if study.key == markup.keys_of(marker)[0])
        return markup.escape(Bibliography([study], "").narrative(study.key, sentence[: marker.start()]))

    return markup.plain(markup.MARKER.sub(authors, sentence), keep_blanks=True)

"""Pairs each citation with the claim it is made for, and with the passage of the source closest to that claim."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from discovery.records import Record
from research_plans.citations import markup
from research_plans.values import Study
from shamra import text

_QUOTATION = re.compile(r"“([^”]+)”|«([^»]+)»|\"([^\"]+)\"")
_WHOLLY_QUOTED = re.compile(r"[“«\"](.+)[”»\"]\W*", re.DOTALL)
SHORTEST_QUOTATION = 5  # Fewer words in quotation marks are usually a term.


@dataclass(frozen=True)
class Claim:
    offset: int  # Of its marker in the Markdown.
    key: str
    text: str
    passage: str
    verdict: str


def claims_in(markdown: str, studies: Sequence[Study]) -> Iterator[Claim]:
    records = {study.key: study.record for study in studies}
    spans = text.sentence_spans(markdown)
    for marker in markup.MARKER.finditer(markdown):
        # A marker alone in a table cell names a study and claims nothing.
        if markdown[marker.start() - 2 : marker.start()] == "| " and markdown.startswith(" |", marker.end()):
            continue
        claim = _plain(_sentence_around(markdown, spans, marker), records)
        for key in markup.keys_of(marker):
            yield Claim(marker.start(), key, claim, *_judge(claim, records[key], len(markup.keys_of(marker)) == 1))


def _sentence_around(markdown: str, spans: Sequence[tuple[int, int]], marker: re.Match[str]) -> str:
    line = markdown[markdown.rfind("\n", 0, marker.start()) + 1 : marker.start()].removeprefix("- ")
    if _WHOLLY_QUOTED.fullmatch(line) and not markup.MARKER.search(line):
        return line
    at = next(at for at, (_, end) in enumerate(spans) if marker.start() < end)
    start, end = spans[at]
    if at and not text.WORD.search(markup.without_markers(markdown[start:end])):
        start = spans[at - 1][0]
    return markdown[start:end]


def _plain(sentence: str, records: dict[str, Record]) -> str:
    def author(marker: re.Match[str]) -> str:
        authors = records[markup.keys_of(marker)[0]].authors
        return markup.escape(authors[0].family) if marker["narrative"] and authors else marker[0]

    bare = markup.without_markers(markup.MARKER.sub(author, sentence))
    return markup.unescape(re.sub(r"^(?:[-*>]|\d+\.|#+) +|(?<!\\)\*+", "", bare)).strip()


def _judge(claim: str, record: Record, only_source: bool) -> tuple[str, str]:
    """The passage and the verdict. Word overlap finds a passage; it never proves support."""
    if (whole := _WHOLLY_QUOTED.fullmatch(claim)) and (passage := find_quotation(whole[1], record)):
        return passage, "quoted"
    for found in _QUOTATION.finditer(claim):
        quotation = found[found.lastindex or 0]
        if text.count_words(quotation) >= SHORTEST_QUOTATION:
            if passage := find_quotation(quotation, record):
                return passage, "unchecked"  # The words around it are the writer's.
            if only_source:
                return "", "unsupported"
    return closest_passage(claim, record), "unchecked"


def find_quotation(quotation: str, record: Record) -> str:
    """The source's own words for a quotation, or nothing. Text that normalises to nothing matches nothing."""
    if not (wanted := text.normalise(quotation)):
        return ""
    if (exact := quotation.strip(" …")) in record.text and f" {wanted} " in f" {text.normalise(record.text)} ":
        return exact
    passages = [*text.sentences(record.abstract), record.title, record.abstract]
    return next((passage for passage in passages if f" {wanted} " in f" {text.normalise(passage)} "), "")


def closest_passage(claim: str, record: Record) -> str:
    """Nothing when no sentence shares two words with the claim, as across languages."""
    wanted = text.vocabulary(claim)

    def shared(sentence: str) -> int:
        return len(wanted & text.vocabulary(sentence))

    best = max(text.sentences(record.abstract), key=lambda s: shared(s) / (5 + len(s.split())) ** 0.3, default="")
    return best if shared(best) >= 2 else ""

"""Pairs each citation with the claim it is made for, and with the passage of the source closest to that claim."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from discovery.records import Record
from research_plans.citations import markup
from research_plans.citations.apa import Bibliography
from research_plans.values import Study
from shamra import text

_QUOTATION = re.compile(r"“([^”]+)”|«([^»]+)»|\"([^\"]+)\"")
_WHOLLY_QUOTED = re.compile(r"[“«\"](.+)[”»\"]\W*", re.DOTALL)
_FIGURE = re.compile(r"\d+[.,]\d+|(?!(?:19|20)\d\d\b)\b\d{2,}")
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
        claim = _plain(_sentence_around(markdown, spans, marker), studies)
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


def _plain(sentence: str, studies: Sequence[Study]) -> str:
    def authors(marker: re.Match[str]) -> str:
        if not marker["narrative"]:
            return marker[0]
        [study] = (study for study in studies if study.key == markup.keys_of(marker)[0])
        return markup.escape(Bibliography([study], "").narrative(study.key, sentence[: marker.start()]))

    bare = markup.without_markers(markup.MARKER.sub(authors, sentence))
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
    """Nothing when no sentence shares a figure or two words with the claim, as is usual across languages."""
    sentences = text.sentences(record.abstract)
    wanted = _features(claim)
    shared = {sentence: wanted & _features(sentence) for sentence in sentences}
    holders = Counter(feature for features in shared.values() for feature in features)

    def closeness(sentence: str) -> float:
        # A word that runs through the whole abstract points nowhere, and a figure points to one place.
        weight = sum((6 if _FIGURE.fullmatch(feature) else 1) / holders[feature] for feature in shared[sentence])
        return float(weight / (10 + len(sentence.split())) ** 0.3)

    telling = [s for s in sentences if len(shared[s]) >= 2 or any(map(_FIGURE.fullmatch, shared[s]))]
    return max(telling, key=closeness, default="")


def _features(content: str) -> set[str]:
    words = {term for term in text.vocabulary(content) if not term.isdigit()}
    return words | set(_FIGURE.findall(text.western_digits(content).replace("٫", ".")))

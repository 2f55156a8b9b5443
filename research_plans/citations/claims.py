"""Pairs each citation with the claim that it is made for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from research_plans.citations import markup
from research_plans.citations.styles import parts
from research_plans.citations.styles.author_date import AuthorDate
from research_plans.citations.styles.bibliography import Setting
from research_plans.citations.styles.parts import Mention
from research_plans.values import Study
from shamra import text

WHOLLY_QUOTED = re.compile(r"[“«\"](.+)[”»\"]\W*", re.DOTALL)
SHORTEST_CLAUSE = 3
_LABEL_WITH_A_FIGURE = re.compile(r"\*\*[^*]*[^\W\d][^*]*\d[^*]*\*\*:? +")

# Matched against folded text.
# Many Arabic nouns open as a future verb does: سياسة، سنوات، سيدات، سيناء.
FUTURE = re.compile(r"\b(will|shall|سوف)\b|\b[وف]?س(?!ياس|نو)[يتن]\w{3,}\b(?<!ات)(?<!اء)")
_THE_PLAN = re.compile(
    r"\W*(\w+, )?((this|the present) (study|research)|we|the researcher) will\b"
    r"|\W*[وف]?(سوف |س)[يت]\w+ (هذه |هذا )?(الدراسه|البحث|الباحثه?)\b"
)
_REFERS_BACK = re.compile(
    r"\W*([^,،]+[,،] )?(it|its|they|their|this|these|such|the (same|latter)|[وف]?(هو|هي|هذا|هذه|ذلك|تلك))\b"
    r"|.*\w\w(ها|هما|هم)\b"  # Arabic joins its pronouns to the word before.
)
_STUDYING = r"set out|aim|address|examin|stud[iy]|cover|investigat|consider|includ|test|validat|evaluat|focus|look"
_ABSENCE = re.compile(
    rf"\b(none|neither|no (study|paper|work))\b.{{0,50}}\b({_STUDYING})|\b(did|does|do|has|have) not ({_STUDYING})"
    r"|\b[وف]?(لم|لا) [يت](تناول|ستهدف|درس|بحث|ختبر|تطرق|شمل|غط|عن)"
)


@dataclass(frozen=True)
class Claim:
    offset: int  # Where its marker starts in the Markdown.
    key: str
    text: str  # As a reader sees it, with the authors that are part of the sentence.
    span: tuple[int, int]
    markdown: str
    preceded_by: str = ""  # The sentence before, when this one opens by referring to it.

    @property
    def wording(self) -> str:
        """The sentence without its citations and blanks."""
        return markup.plain(self.markdown)

    @property
    def own_part(self) -> str:
        """The clause that this citation covers, if the sentence cites in several places. Otherwise the sentence."""
        markers = list(markup.MARKER.finditer(self.markdown))
        if not (own := self._marker) or len(markers) == 1:
            return self.wording
        start = max((other.end() for other in markers if other.end() <= own.start()), default=0)
        end = min((other.start() for other in markers if other.start() >= own.end()), default=None)
        clause = self.markdown[own.start() : end] if own["narrative"] else self.markdown[start : end and own.end()]
        clause = markup.plain(clause).strip(" ,;،؛")
        return clause if text.count_words(clause) >= SHORTEST_CLAUSE else self.wording

    @property
    def attributed(self) -> str:
        """The wording without the text after the last citation, if that text is about the student's planned study."""
        last = [*markup.MARKER.finditer(self.markdown)][-1:]
        if last and not last[0]["narrative"] and FUTURE.search(text.fold(self.markdown[last[0].end() :])):
            return markup.plain(self.markdown[: last[0].end()])
        return self.wording

    @property
    def is_shared(self) -> bool:
        """Whether it sums up several papers, of which each need show only its own part."""
        return bool(self._marker and len(markup.keys_of(self._marker)) > 1)

    @property
    def is_about_an_absence(self) -> bool:
        """Whether it says what a paper did not study. Its words are then not expected in the abstract."""
        return bool(_ABSENCE.search(text.fold(self.own_part)))

    @property
    def is_about_the_plan(self) -> bool:
        """Whether it opens with what the student's own study will do."""
        return bool(_THE_PLAN.match(text.fold(self.own_part)))

    @property
    def _marker(self) -> re.Match[str] | None:
        return markup.MARKER.match(self.markdown, self.offset - self.span[0])

    @property
    def keys(self) -> list[str]:
        """Every paper that its sentence cites."""
        return markup.cited_keys(self.markdown) or [self.key]


def claims_in(markdown: str, studies: Sequence[Study]) -> Iterator[Claim]:
    spans = markup.sentence_spans(markdown)
    for marker in markup.MARKER.finditer(markdown):
        if _only_names_a_study(marker, studies):
            continue
        start, end = _sentence_around(spans, marker)
        sentence, before = markdown[start:end], ""
        if _REFERS_BACK.match(text.fold(sentence[:60])):
            before = next((markup.plain(markdown[i:j]) for i, j in reversed(spans) if j <= start), "")
        for key in markup.keys_of(marker):
            yield Claim(marker.start(), key, _as_read(sentence, studies), (start, end), sentence, before)


def _only_names_a_study(marker: re.Match[str], studies: Sequence[Study]) -> bool:
    """Whether the marker makes no claim, as in a table of studies where the next cell is the paper's title."""
    titles = (markup.escape(s.record.title).replace("|", "\\|") for s in studies if s.key in markup.keys_of(marker))
    return any(marker.string.startswith(f" | {title} |", marker.end()) for title in titles)


def _sentence_around(spans: Sequence[tuple[int, int]], marker: re.Match[str]) -> tuple[int, int]:
    markdown = marker.string
    start = markdown.rfind("\n", 0, marker.start()) + 1
    if markdown.endswith("| ", 0, marker.start()) and markdown.startswith(" |", marker.end()):
        return start, marker.end() + len(markdown[marker.end() :].partition("\n")[0])  # The claim is the whole row.
    start += 2 * markdown.startswith("- ", start)
    line = markdown[start : marker.start()]
    ends_here = not text.WORD.search(markdown[marker.end() :].partition("\n")[0])
    if ends_here and WHOLLY_QUOTED.fullmatch(line) and not markup.MARKER.search(line):
        return start, marker.end()
    first, end = next((span for span in spans if span[0] <= marker.start() < span[1]), marker.span())
    # A quotation may hold full stops, and a bold label may hold a figure.
    quoted = (found.start() + start for found in markup.QUOTATION.finditer(line) if found.end() + start > first)
    if (opening := next(quoted, first)) < first:
        first = max((span[0] for span in spans if span[0] <= opening), default=opening)
    return start if _LABEL_WITH_A_FIGURE.fullmatch(markdown, start, first) else first, end


def _as_read(sentence: str, studies: Sequence[Study]) -> str:
    def authors(marker: re.Match[str]) -> str:
        if not marker["narrative"]:
            return marker[0]
        [study] = (study for study in studies if study.key == markup.keys_of(marker)[0])
        return markup.escape(parts.plain(AuthorDate([study], Setting()).cite(Mention.of(marker)).in_text))

    return markup.plain(markup.CITATION_OR_BLANK.sub(authors, sentence), keep_blanks=True)

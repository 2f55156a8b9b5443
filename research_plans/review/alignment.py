"""Whether the sections describe one study: the same questions, sample and method throughout."""

import re
from collections.abc import Iterator, Mapping

from research_plans.citations import abstracts, markup, passages
from research_plans.review.sentences import Span, prose
from research_plans.values import Defect, StudyDesign
from shamra import text

LEAST_SHARE = 0.34  # A section covers an aim if it holds this share of the aim's subject words.

# Matched against folded text.
_ANYONE = frozenset(text.terms("participants respondents subjects individuals people مشارك فرد مبحوث"))
_SUBGROUP = re.compile(
    r"\b(pilot|each|per|groups?|arms?|sub-?sample|interview\w*|population|frame|of whom|panel|other|additional)\b"
    r"|استطلاعي|مجموع[هت]|لكل|مقابل|مجتمع|منهم|محكم"
)
_GROUPS = re.compile(r"\b(groups?|arms?)\b|مجموع[هت]")
_ABOUT_THIS_STUDY = re.compile(r"\b(will|(this|the present|the proposed) (study|research))\b|البحث|\bو?س[يت]\w{3}")
_CONTRAST = re.compile(
    r"\b(not|no|rather|unlike|instead|future|further|previous|earlier|reviewed|than|if)\b"
    r"|\b[وف]?(لا|لن|لم|ليس|بدلا|بخلاف|دون|اذا)\b|السابقه|مستقبل|لاحقه"
)
_KINDS = {
    "mixed": r"mixed[- ]methods?|منهج\w* (ال)?(مختلط|مزجي)",
    "qualitative": r"(?<!and )qualitative( \w+){0,2} (study|design|approach|methodology)|منهج\w* (ال)?(نوعي|كيفي)",
    "quantitative": r"(?<!and )quantitative( \w+){0,2} (study|design|approach|methodology)|منهج\w* (ال)?كمي",
}


def of_aims(design: StudyDesign, sections: Mapping[str, str]) -> Iterator[Defect]:
    """Each question needs its objective, its instrument and its analysis, in the design and in the text."""
    places = {"question": "research_questions", "objective": "objectives"}
    places |= dict.fromkeys(("instrument", "analysis"), "methodology")
    for number, aim in enumerate(design.aims, start=1):
        for part, slug in places.items():
            wanted = passages.subject_of(markup.plain(getattr(aim, part)))
            is_left_out = sections.get(slug) and passages.share_found(wanted, sections[slug]) < LEAST_SHARE
            if is_left_out or not getattr(aim, part):
                yield Defect(f"no_{part}", slug if slug in sections else "", detail=str(number))
    questions = sum(item.rstrip("* ").endswith(("?", "؟")) for item in _numbered(sections.get("research_questions")))
    objectives = len(_numbered(sections.get("objectives")))
    if questions and objectives and questions != objectives:
        yield Defect("uneven_objectives", "objectives", detail=f"{objectives} / {questions}")


def _numbered(markdown: str | None) -> list[str]:
    return re.findall(r"^\d+[.)] +(.+)", markdown or "", flags=re.MULTILINE)


def _own_statements(markdown: str) -> Iterator[tuple[Span, str]]:
    """Yields folded sentences about the plan's own study. A cited one, and often the next, is about another study."""
    after_a_citation = False
    for span, sentence in prose(markdown):
        folded, cites = text.fold(markup.plain(sentence)), bool(markup.MARKER.search(sentence))
        after_a_citation = cites or (after_a_citation and not markup.is_line_start(markdown, span[0]))
        if not cites and (not after_a_citation or _ABOUT_THIS_STUDY.search(folded)):
            yield span, folded


def _counts(folded: str) -> list[tuple[int, str]]:
    """Each number of people or cases, with the stem of what it counts."""
    return [
        (int(re.sub(r"\D", "", found[0].split()[0])), text.terms(re.sub(r" و\w+$", "", found[0]))[-1])
        for found in abstracts.SAMPLE.finditer(folded)
    ]


def of_sample(slug: str, markdown: str, design: StudyDesign, methodology: str) -> Iterator[Defect]:
    """Compares sample sizes with the design's, or with the methodology section's if the design gives none."""
    settled = text.fold(f"{design.sample} {design.population}")
    if not _counts(settled) and slug != "methodology":
        settled = " ".join(folded for _, folded in _own_statements(methodology))
    numbers = {int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", settled)}
    for span, folded in _own_statements(markdown):
        if parts := _wrong_sum(folded):
            yield Defect("sample_arithmetic", slug, span, parts)
        elif not _SUBGROUP.search(folded):
            for number, counted in _counts(folded):
                rivals = [n for n, other in _counts(settled) if other == counted or _ANYONE & {other, counted}]
                if rivals and number not in numbers and number != sum(rivals):
                    yield Defect("sample_differs", slug, span, f"{number} / {rivals[0]}")


def _wrong_sum(folded: str) -> str:
    """A total and its groups, if they do not add up."""
    if not (total := abstracts.SAMPLE.search(folded)) or not _GROUPS.search(folded):
        return ""
    whole = _counts(total[0])[0][0]
    numbers = (
        r"(?<![\d.,–-])(?<!aged )(?<!grade )\d+(?![\d%–-]|[.,]\d| ?(?:week|month|year|min|hour|to |اس[اب]|اشهر|شهر))"
    )
    parts = [number for number in map(int, re.findall(numbers, folded[total.end() :])) if whole / 5 <= number < whole]
    return f"{' + '.join(map(str, parts))} ≠ {whole}" if len(parts) > 1 and sum(parts) != whole else ""


def of_method(slug: str, markdown: str, design: StudyDesign) -> Iterator[Defect]:
    """A mixed design has parts of both kinds, so only the other two can be contradicted by a name."""
    if design.methodology_type not in ("qualitative", "quantitative"):
        return
    for span, folded in _own_statements(markdown):
        named = {kind for kind, cue in _KINDS.items() if re.search(cue, folded)}
        speaks_of_itself = _ABOUT_THIS_STUDY.search(folded) and not _CONTRAST.search(folded)
        if named and design.methodology_type not in named and speaks_of_itself:
            yield Defect("method_differs", slug, span, design.methodology_type)

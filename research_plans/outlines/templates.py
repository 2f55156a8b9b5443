"""Plan templates. They are data: code, never the model, supplies a plan's sections, their order and their lengths."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from django.utils.translation import get_language

from research_plans.values import Brief, StudyDesign
from shamra import stored

SHIPPED = ("standard", "arabic-thesis", "phd-proposal")
DEFAULT_WORDS = 2500
QUICK_WORDS = 350
FEWEST_WORDS = 20  # The lowest word target that a section gets.
OTHER_METHODS = "other"

Wording = dict[str, str]  # By language.


def translated(wording: Wording) -> str:
    return wording["ar" if get_language() == "ar" else "en"]


@dataclass(frozen=True)
class SectionTemplate:
    id: str
    heading: Wording
    description: Wording
    words: int = 0  # Its share: targets are scaled to the plan's length.
    form: str = "prose"  # Or: summary, written last; timeline, a table; references, built by code.
    include: str = "always"  # Or: optional; with_hypotheses, which follows the design.
    evidence: str = "none"  # How many of the papers the writer sees: none, some or all.
    draws_on: list[str] = field(default_factory=list)  # Categories of the analysis.
    rests_on: list[str] = field(default_factory=list)  # Parts of the design whose change makes it stale.
    instructions: str = ""
    by_method: dict[str, str] = field(default_factory=dict)  # Further instructions, by the kind of study.
    guidance: Wording = field(default_factory=dict)

    @property
    def argues_the_gap(self) -> bool:
        return self.evidence == "all" or (self.evidence == "some" and "gaps" in self.draws_on)

    def rules(self, design: StudyDesign) -> str:
        return " ".join(f"{self.instructions} {self.method_rules(design)}".split())

    def method_rules(self, design: StudyDesign) -> str:
        return " ".join((self.by_method.get(design.methodology_type) or self.by_method.get(OTHER_METHODS, "")).split())


@dataclass(frozen=True)
class CoverField:
    id: str
    label: Wording
    line: Wording = field(default_factory=dict)  # With {value}, and in Arabic {researcher}. The value alone if empty.
    place: str = "bottom"  # Or: top; title, just under it.
    default: Wording = field(default_factory=dict)
    required: bool = True  # Whether it shows as a blank until it is filled.


@dataclass(frozen=True)
class Page:
    """Sizes are in points and margins in centimetres. `start` is the side on which lines begin."""

    paper: str = "a4"
    font_en: str = "Times New Roman"
    size_en: float = 12
    font_ar: str = "Amiri"
    size_ar: float = 14
    line_spacing: float = 1.5
    margin_top: float = 2.5
    margin_bottom: float = 2.5
    margin_start: float = 2.5
    margin_end: float = 2.5


@dataclass(frozen=True)
class Template:
    """Each plan stores its own copy as JSON, so a new field needs a default."""

    id: str
    name: Wording
    about: Wording
    sections: list[SectionTemplate]
    cover: list[CoverField]
    page: Page
    words: int = DEFAULT_WORDS
    style: str = "apa"
    skips_kinship: bool = False  # Whether the reference list sorts without ابن and أبو.
    earlier_work: str = ""  # What an Arabic footnote says in place of المرجع السابق.

    def in_mode(self, mode: str) -> "Template":
        return replace(self, sections=shipped("quick").sections, words=QUICK_WORDS) if mode == "quick" else self

    @property
    def optional(self) -> list[SectionTemplate]:
        return [section for section in self.sections if section.include != "always"]

    def outline(self, language: str, words: int, chosen: Collection[str]) -> list[Brief]:
        """Returns the default briefs, with the `chosen` optional sections and targets that add up to `words`."""
        sections = [section for section in self.sections if section.include == "always" or section.id in chosen]
        total = sum(section.words for section in sections)
        briefs, reached = [], 0
        for section in sections:
            target = round((reached + section.words) * words / total) - round(reached * words / total)
            reached += section.words
            target = max(target, FEWEST_WORDS) if section.words else 0
            briefs.append(Brief(section.id, section.heading[language], target, section.description[language]))
        return briefs


@cache
def shipped(name: str) -> Template:
    """Loads a built-in template. A section or cover field inherits from the standard template's with the same id."""
    given = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
    for part in ("sections", "cover"):
        inherited = {} if name == "standard" else {row.id: vars(row) for row in getattr(shipped("standard"), part)}
        given[part] = [inherited.get(row["id"], {}) | row for row in given.get(part, ())]
    return stored.load(Template, {"id": name, "name": {}, "about": {}, "page": {}, **given})

"""Plan templates. Code, never the model, supplies a plan's sections, their order and their lengths."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from research_plans.values import Brief

TEMPLATES = ("standard",)
DEFAULT_WORDS = 2500
QUICK_WORDS = 350


@dataclass(frozen=True)
class SectionTemplate:
    id: str
    heading: dict[str, str]
    description: dict[str, str]
    words: int = 0
    form: str = "prose"  # Or: summary, written last; timeline, a table; references, built by code.
    evidence: str = "none"  # How much of it the writer sees: none, some or all.
    draws_on: list[str] = field(default_factory=list)  # Categories of the analysis.
    rests_on: list[str] = field(default_factory=list)  # Parts of the design whose change makes it stale.
    instructions: str = ""
    guidance: dict[str, str] = field(default_factory=dict)

    @property
    def rules(self) -> str:
        return " ".join(self.instructions.split())


@cache
def sections_of(template: str, mode: str) -> dict[str, SectionTemplate]:
    path = Path(__file__).with_name("quick.toml" if mode == "quick" else f"{template}.toml")
    listed = tomllib.loads(path.read_text(encoding="utf-8"))["section"]
    return {section["id"]: SectionTemplate(**section) for section in listed}


def outline(template: str, mode: str, language: str, words: int) -> list[Brief]:
    """The template's own briefs, with targets that add up to `words`."""
    sections = sections_of(template, mode).values()
    total = sum(section.words for section in sections)
    words = QUICK_WORDS if mode == "quick" else words
    briefs, reached = [], 0
    for section in sections:
        target = round((reached + section.words) * words / total) - round(reached * words / total)
        reached += section.words
        briefs.append(Brief(section.id, section.heading[language], target, section.description[language]))
    return briefs

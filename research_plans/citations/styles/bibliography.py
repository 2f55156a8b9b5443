"""What every style gives: a plan's references in their order, and the citation for each place that cites."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from research_plans.citations.styles import catalogue, entries
from research_plans.citations.styles.catalogue import Style
from research_plans.citations.styles.engine import StyleFailed
from research_plans.citations.styles.entries import Memory
from research_plans.citations.styles.parts import Cited, Mention, Reference, Span
from research_plans.values import Study


def apa() -> Style:
    style = catalogue.shipped("apa")
    assert style
    return style


@dataclass(frozen=True)
class Setting:
    style: Style = field(default_factory=apa)
    language: str = "en"  # The plan's.
    mentions: Sequence[Mention] = ()  # All the plan's, in order. A note depends on those before it.
    skips_kinship: bool = False  # Whether sorting ignores ابن and أبو.
    earlier_work: str = ""  # A faculty's own words for المرجع السابق.
    memory: Memory = field(default_factory=dict[str, Any])
    uncited: Sequence[Study] = ()  # Their entries are set with the others, ready for when they are cited.

    def is_foreign(self, study: Study) -> bool:
        """Whether it is in the other script than the plan, and so is listed after the plan's own."""
        return (study.record.language == "ar") != (self.language == "ar")


class Bibliography:
    has_notes = False

    def __init__(self, studies: Sequence[Study], setting: Setting) -> None:
        """`studies` are the cited works, in the order of the list."""
        self.studies, self.setting = list(studies), setting
        self.records = {study.key: study.record for study in studies}
        self.failed = False  # Whether the engine failed, so that something plainer stands in for the style.

    def cite(self, mention: Mention, at: int | None = None, *, each_apart: bool = False) -> Cited:
        """`at` is its index in the setting's mentions. With `each_apart`, no work is hidden within a range."""
        raise NotImplementedError

    def reference(self, study: Study) -> Reference:
        raise NotImplementedError

    @cached_property
    def references(self) -> list[Reference]:
        return list(map(self.reference, self.studies))

    @cached_property
    def entries(self) -> dict[str, list[Span]]:
        """Every paper's entry, with no number or year letter."""
        records = {study.key: study.record for study in self.setting.uncited} | self.records
        style = self.setting.style if self.setting.style.has_a_list else apa()
        try:
            return entries.of(style, records, self.setting.memory)
        except StyleFailed:
            self.failed = True
            return {key: entries.bare(record) for key, record in records.items()}

    def alone(self, study: Study) -> Reference:
        """A paper's reference outside the list, whether it is cited or not."""
        return Reference(study, self.entries[study.key])

"""The `footnotes` style of Arab faculties of law and the humanities. Latin-script works follow Chicago's notes."""

import re
from dataclasses import replace

from discovery.values import LEGAL_TYPES, Record
from research_plans.citations.styles import arabic_notes, laws, parts
from research_plans.citations.styles.author_date import in_alphabetical_order
from research_plans.citations.styles.csl import Csl
from research_plans.citations.styles.parts import Reference, Span
from research_plans.values import Study

# The groups of the bibliography, in their order. Latin-script works have only legislation and rulings apart.
KINDS = ("statute", "book", "thesis", "article", "works", "ruling", "other")


class Footnotes(Csl):
    def languages(self) -> set[bool]:
        return super().languages() - {True}

    def in_order(self) -> list[Study]:
        def place(study: Study) -> tuple[object, ...]:
            record, kind = study.record, _kind(study.record)
            return self.setting.is_foreign(study), KINDS.index(kind), laws.order(record) if kind in LEGAL_TYPES else ()

        # The engine's order is kept for its own entries, since a dash in them stands for the author before.
        latin = [study for study in super().in_order() if study.record.language != "ar"]
        arabic = in_alphabetical_order((study for study in self.studies if study.record.language == "ar"), self.setting)
        return sorted([*arabic, *latin], key=place)

    def reference(self, study: Study) -> Reference:
        entry = self.alone(study) if study.record.language == "ar" else super().reference(study)
        return replace(entry, kind=_kind(study.record))

    def alone(self, study: Study) -> Reference:
        return (
            Reference(study, arabic_notes.entry(study.record))
            if study.record.language == "ar"
            else super().alone(study)
        )

    def spans_at(self, at: int) -> list[Span]:
        keys = self.setting.mentions[at].keys
        arabic = [self.records[key].language == "ar" for key in keys]
        if not any(arabic):
            return super().spans_at(at)
        spans: list[Span] = []
        for key in keys:
            gap = [Span("؛ " if all(arabic) or self.setting.language == "ar" else "; ")] if spans else []
            spans += [*gap, *(replace(span, key=key) for span in self.work_at(at, key))]
        return spans if re.search("[.؟?!][”»]?$", parts.plain(spans)) else [*spans, Span(".")]

    def work_at(self, at: int, key: str) -> list[Span]:
        record, mentions = self.records[key], self.setting.mentions
        if record.language != "ar":
            return super().work_at(at, key)
        mention, before = self.of_one_work(at), mentions[at - 1] if at else None
        if self.first_cited[key] == at:
            return arabic_notes.first_note(record, mention)
        # With no page after a note that has one, المرجع نفسه would claim that page.
        if before and before.keys == mention.keys == (key,) and (mention.locator or not before.locator):
            return arabic_notes.same_work(mention, same_place=before.place(record) == mention.place(record))
        return arabic_notes.earlier_work(record, mention, self.setting.earlier_work, self.other_than(key))


def _kind(record: Record) -> str:
    if record.type in LEGAL_TYPES:
        return record.type
    if record.language != "ar":
        return "works"
    kind = record.type or ("article" if record.venue else "")
    return {"chapter": "book", "conference": "article"}.get(kind, kind if kind in KINDS else "other")

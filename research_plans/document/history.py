"""Who made each version of a section, and what it changed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.utils.translation import gettext as _

from research_plans.document import diffs
from research_plans.document.plan import Document
from research_plans.models import Section, SectionVersion

Writer = SectionVersion.Writer


def compare(document: Document, old: str, new: str) -> list[diffs.Piece]:
    with document.in_own_language():
        return diffs.between(*(diffs.as_read(markdown, document.every_paper) for markdown in (old, new)))


class Author(NamedTuple):
    user: str | None  # Who typed it or asked for it. None once the account is deleted.
    written_by: str = Writer.PERSON.value
    model: str = ""

    @classmethod
    def of(cls, user: str | None, written_by: str, model: str, action: str) -> "Author":
        """A restored version is credited to the person who restored it, whoever wrote it."""
        return cls(user) if action == SectionVersion.Action.RESTORED else cls(user, written_by, model)

    def __str__(self) -> str:
        names = {"user": self.user or _("a deleted account"), "writer": _("Shamra"), "model": self.model}
        if self.written_by == Writer.MODEL:
            return _("A language model (%(model)s), for %(user)s") % names
        return names["user"] if self.written_by == Writer.PERSON else _("%(writer)s, for %(user)s") % names


def author_of(version: SectionVersion) -> Author:
    user = version.user.get_username() if version.user else None
    return Author.of(user, version.written_by, version.model, version.action)


@dataclass(frozen=True)
class Entry:
    version: SectionVersion
    number: int
    is_current: bool
    author: str


class History:
    """The numbered versions of some sections. Only those that are asked for are loaded."""

    def __init__(self, sections: Sequence[Section]) -> None:
        self.sections = {section.pk: section for section in sections}
        self.numbers: dict[int, int] = {}
        counted = Counter[int]()
        for pk, section_id in SectionVersion.objects.filter(section__in=sections).values_list("pk", "section"):
            counted[section_id] += 1
            self.numbers[pk] = counted[section_id]
        self.ids = list(reversed(self.numbers))  # Newest first.

    def entries(self, ids: Iterable[int]) -> list[Entry]:
        """These versions, newest first. Their text is loaded only when it is used."""
        rows = SectionVersion.objects.filter(pk__in=[pk for pk in ids if pk in self.numbers]).select_related("user")
        entries = []
        for version in rows.defer("markdown", "own_sentences", "statements", "design").order_by("-pk"):
            version.section = self.sections[version.section_id]
            is_current = version.pk == version.section.current_id
            entries.append(Entry(version, self.numbers[version.pk], is_current, str(author_of(version))))
        return entries

    def entry(self, pk: int | None) -> Entry | None:
        return next(iter(self.entries([pk or 0])), None)

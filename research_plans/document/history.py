"""Versions as their readers get them: who made each, and what it changed."""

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
        """To restore a version is a person's doing, whoever wrote it."""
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

    @property
    def author(self) -> str:
        return str(author_of(self.version))


class History:
    """Of these sections. Only the versions that are asked for are read."""

    def __init__(self, sections: Sequence[Section]) -> None:
        self.sections = {section.pk: section for section in sections}
        self.numbers: dict[int, int] = {}
        counted = Counter[int]()
        for pk, section_id in SectionVersion.objects.filter(section__in=sections).values_list("pk", "section"):
            counted[section_id] += 1
            self.numbers[pk] = counted[section_id]

    @property
    def ids(self) -> list[int]:
        """Newest first."""
        return list(reversed(self.numbers))

    def entries(self, ids: Iterable[int]) -> list[Entry]:
        """Newest first. A text is read when it is used."""
        rows = SectionVersion.objects.filter(pk__in=[pk for pk in ids if pk in self.numbers]).select_related("user")
        listed = list(rows.defer("markdown", "own_sentences", "statements", "design").order_by("-pk"))
        for version in listed:
            version.section = self.sections[version.section_id]
        return [
            Entry(version, self.numbers[version.pk], version.pk == version.section.current_id) for version in listed
        ]

    def entry(self, pk: int | None) -> Entry | None:
        return next(iter(self.entries([pk or 0])), None)

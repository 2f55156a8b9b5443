"""Versions and proposals as their readers get them: who made each, and what it changed."""

from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext as _

from research_plans import diffs
from research_plans.document import Document
from research_plans.editing import proposals
from research_plans.models import Proposal, Section, SectionVersion
from research_plans.review import wording

Writer = SectionVersion.Writer


def compare(document: Document, old: str, new: str) -> list[diffs.Piece]:
    with document.in_own_language():
        return diffs.between(*(diffs.as_read(markdown, document.every_paper) for markdown in (old, new)))


@dataclass(frozen=True)
class Entry:
    version: SectionVersion
    number: int
    is_current: bool

    @property
    def author(self) -> str:
        version = self.version
        user = version.user.get_username() if version.user else _("a deleted account")
        if version.written_by == Writer.PERSON or version.action == SectionVersion.Action.RESTORED:
            return user
        return _("%(writer)s, for %(user)s") % {"writer": version.model or _("Shamra"), "user": user}


def entries(section: Section) -> list[Entry]:
    """Oldest first."""
    listed = section.versions.select_related("user")
    return [Entry(version, at, version.pk == section.current_id) for at, version in enumerate(listed, start=1)]


@dataclass(frozen=True)
class Suggestion:
    document: Document
    proposal: Proposal

    @property
    def reason(self) -> str:
        return wording.describe(self.proposal.code, self.proposal.detail)

    @cached_property
    def status(self) -> str:
        return proposals.status_of(self.proposal)

    @property
    def diff(self) -> list[diffs.Piece]:
        """A whole section is compared with the text that it would replace now."""
        replaces_all = self.proposal.offset is None and self.status == Proposal.Status.OPEN
        before = self.proposal.section.markdown if replaces_all else self.proposal.before
        return compare(self.document, before, self.proposal.after)

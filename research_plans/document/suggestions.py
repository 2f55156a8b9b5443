"""A proposal, ready to display: why it was made, and what accepting it would change."""

from dataclasses import dataclass
from functools import cached_property

from research_plans.document import diffs, history
from research_plans.document.plan import Document
from research_plans.editing import proposals
from research_plans.editing.merge import Merged
from research_plans.models import Proposal
from research_plans.review import messages


@dataclass(frozen=True)
class Suggestion:
    document: Document
    proposal: Proposal

    @property
    def reason(self) -> str:
        return messages.describe(self.proposal.code, self.proposal.detail)

    @cached_property
    def _result(self) -> Merged | None:
        is_open = self.proposal.status == Proposal.Status.OPEN
        return proposals.result_of(self.proposal, self.proposal.section.markdown) if is_open else None

    @property
    def status(self) -> str:
        return "outdated" if self.proposal.status == Proposal.Status.OPEN and not self._result else self.proposal.status

    @property
    def conflicts(self) -> bool:
        return bool(self._result and self._result.conflicts)

    @property
    def diff(self) -> list[diffs.Piece]:
        """An open proposal for a whole section is compared with the present text, and any other with its original."""
        if self._result and self.proposal.offset is None:
            return history.compare(self.document, self.proposal.section.markdown, self._result.markdown)
        return history.compare(self.document, self.proposal.before, self.proposal.after)

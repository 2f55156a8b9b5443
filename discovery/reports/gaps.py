"""A stored gap report, worded for the reader."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext as _

from discovery.gaps.report import FEWEST_RECORDS, MOST_ANALYSED, Gap, GapReport, having_all
from discovery.indexes import search as index
from discovery.indexes.scope import Scope
from discovery.models import Hit, Search
from discovery.searches import notices
from discovery.sources.library import matching, records_of
from shamra.errors import Problem
from shamra.runs.failures import EXPLANATIONS, explained


def on_gap(search: Search) -> list[int]:
    """The ids of the results that match the gap which this search tests."""
    hits = [hit for hit in search.shown_results if not hit.record.retracted] if search.gap_topics else []
    return [hits[at].pk for at in having_all(search.gap_topics, [hit.record for hit in hits])]


@dataclass
class WordedGap:
    number: int
    gap: Gap
    title: str
    statement: str
    papers: list[tuple[Hit, str]]  # Each with its passage, if it has one.


class GapView:
    def __init__(self, search: Search) -> None:
        self.search = search
        self.report = search.gaps or GapReport(0)

    @cached_property
    def gaps(self) -> list[WordedGap]:
        hits = self.search.hits.in_bulk([hit_id for gap in self.report.gaps for hit_id in gap.papers])
        worded = []
        for number, gap in enumerate(self.report.gaps):
            papers = [(hits[hit_id], gap.passages[at] if gap.passages else "") for at, hit_id in enumerate(gap.papers)]
            worded.append(WordedGap(number, gap, " + ".join(gap.topics), self._statement(gap), papers))
        return worded

    def _statement(self, gap: Gap) -> str:
        facts: dict[str, object] = {"size": self.report.size, "topic": gap.topics[0], "other": gap.topics[-1]}
        if gap.kind == "contradiction":
            return _("A model read these two passages as disagreeing. Read both papers before you rely on it.")
        facts |= {"count": gap.counts[0], "other_count": gap.counts[-1]}
        if gap.kind == "missing_integration":
            wording = _(
                "A paper that joins “%(topic)s” (%(count)s) and “%(other)s” (%(other_count)s) "
                "was not found among these %(size)s records."
            )
        else:
            wording = _(
                "A body of work on “%(topic)s” was not found among these %(size)s records. "
                "Papers that touch it: %(count)s."
            )
        return wording % facts

    @property
    def sections(self) -> list[tuple[str, str, list[WordedGap]]]:
        """Each kind's heading, what to say if it is empty, and its gaps."""
        none = _("None was found.")
        no_contradiction = self.unassessed or _("A model read the best papers' conclusions, and found none.")
        headings = {
            "under_researched": (_("Under-researched topics"), none),
            "missing_integration": (_("Missing integrations"), none),
            "contradiction": (_("Contradictory findings"), no_contradiction),
        }
        return [(*words, [item for item in self.gaps if item.gap.kind == kind]) for kind, words in headings.items()]

    @property
    def unassessed(self) -> str:
        state = self.report.contradictions
        if state == "assessed":
            return ""
        failure = explained(state if state in EXPLANATIONS else "model_not_configured", self.report.failure)
        cause = "" if state in ("pending", "too_few", "not_asked") else failure.message
        return (_("Contradictions were not assessed.") + f" {cause}").strip()

    @cached_property
    def newer_papers(self) -> int:
        """How many papers that match the search have been added to the library since it ran."""
        search = self.search
        scope = Scope(search.owner_id, year_from=search.year_from, year_to=search.year_to)
        newer = scope.papers().filter(pk__gt=search.newest_paper)
        if not search.ranked_at or not newer.exists():
            return 0
        with suppress(Problem):
            query = search.asked
            hits = index.search(" ".join(query.words), scope, 1000, in_order=False).hits
            # The older papers are scored too, since relevance weighs each word by how many records have it.
            found = matching(query, records_of(scope.papers().filter(pk__in=[paper_id for paper_id, _score in hits])))
            return sum(int(record.paper_id) > search.newest_paper and query.admits(record) for record in found)
        return 0

    @property
    def cautions(self) -> list[str]:
        said = [
            _("A gap here is a gap in these records, which are not the whole literature. Test it before you claim it.")
        ]
        if self.report.size < FEWEST_RECORDS:
            said = [_("There are too few records on the topic to tell gaps from chance.")]
        said += map(notices.failure, self.search.source_queries.filter(status="failed"))
        if self.search.results.filter(on_topic=True, rank__gt=MOST_ANALYSED).exists():
            said.append(_("Only the best 2,000 results were analysed."))
        if self.newer_papers:
            outdated = _("This report is out of date. Matching papers added to the library since: %(count)s.")
            said.append(outdated % {"count": self.newer_papers})
        return said

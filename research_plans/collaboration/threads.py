"""Comment threads, ready to display. A page loads only those that it shows, however many the plan has."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count, Prefetch, QuerySet, prefetch_related_objects
from django.db.models.functions import Coalesce, Now

from research_plans.collaboration import comments
from research_plans.collaboration.quotes import Quotes
from research_plans.document.plan import Document
from research_plans.models import Comment, Job, Project, Proposal

ON_THE_PLAN = 30  # The newest open threads, beside their sections.
ON_A_PAGE = 20
LATEST_REPLIES = 5


@dataclass(frozen=True)
class Outcome:
    """What became of handing a thread to the Revision Agent."""

    job: Job

    @property
    def proposal(self) -> Proposal | None:
        return next(iter(self.job.proposals.all()), None)

    @property
    def status(self) -> str:
        if self.proposal:
            return "proposed" if self.proposal.status == Proposal.Status.OPEN else self.proposal.status
        return {"waiting": "running", "done": "unchanged"}.get(self.job.status, self.job.status)


@dataclass(frozen=True)
class Thread:
    comment: Comment
    replies: list[Comment]
    replies_left_out: int
    is_outdated: bool  # Whether its passage is no longer in the section.
    outcomes: list[Outcome]

    @property
    def messages(self) -> list[Comment]:
        return [self.comment, *self.replies]


@dataclass(frozen=True)
class Margin:
    """Beside one section: some of its open threads, and how many came before them."""

    threads: list[Thread]
    earlier: int
    before: int  # The earlier threads all have a lower id than this.


def of_plan(project: Project, **filters: object) -> QuerySet[Comment]:
    """The first comment of each thread, in the plan's order."""
    return comments.of_plan(project).filter(parent=None, **filters).order_by("section__position", "id")


def read(document: Document, firsts: Iterable[Comment], *, whole: bool = False) -> list[Thread]:
    """Loads the threads, each with its latest replies, or with all of them if `whole`."""
    firsts, quotes = list(firsts), Quotes(document)
    totals = dict(Comment.objects.filter(parent__in=firsts).order_by().values_list("parent").annotate(Count("id")))
    latest = Comment.objects.select_related("author").order_by("-id")[: None if whole else LATEST_REPLIES]
    prefetch_related_objects(firsts, Prefetch("replies", latest, "latest"), Prefetch("jobs", _with_outcomes()))
    return [
        Thread(
            first,
            shown := vars(first)["latest"][::-1],
            max(0, totals.get(first.pk, 0) - len(shown)),
            bool(first.quote) and not quotes.is_in(first.section, first.quote),
            list(map(Outcome, first.jobs.all())),
        )
        for first in firsts
    ]


def one(document: Document, first_id: int, *, whole: bool = False) -> Thread | None:
    return next(iter(read(document, of_plan(document.project, pk=first_id), whole=whole)), None)


def margins(project: Project, most: int = ON_THE_PLAN, **filters: object) -> dict[str, Margin]:
    """The newest open threads, by their section's slug."""
    unresolved = of_plan(project, resolved_at=None, **filters)
    totals = dict(unresolved.order_by().values_list("section__slug").annotate(Count("id")))
    newest = read(Document(project), unresolved.order_by("-id")[:most])[::-1] if totals else []
    before = newest[0].comment.pk if newest else 0
    beside = {slug: [thread for thread in newest if thread.comment.section.slug == slug] for slug in totals}
    return {slug: Margin(shown, max(0, totals[slug] - len(shown)), before) for slug, shown in beside.items()}


def latest_outcomes(project: Project) -> list[Outcome]:
    """The outcomes of the threads whose jobs changed last, which an open page may not show yet."""
    changed_at = Coalesce("proposals__decided_at", "run__finished_at", Now())
    lately = project.jobs.exclude(comment=None).order_by(changed_at.desc()).values("comment")[:ON_A_PAGE]
    return list(map(Outcome, _with_outcomes().filter(comment__in=lately).order_by("comment", "id")))


def _with_outcomes() -> QuerySet[Job]:
    without_texts = Proposal.objects.only("job", "status", "version")
    return Job.objects.select_related("run", "section").prefetch_related(Prefetch("proposals", without_texts))

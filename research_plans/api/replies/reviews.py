"""The agents' jobs and proposals, and the reports on a plan."""

from django.contrib.auth.models import User

from research_plans.api.replies.sections import PieceSerializer
from research_plans.models import Job
from shamra.api.shapes import Fallible, Json, Shape, field
from shamra.runs.failures import problem_of


class JobSerializer(Fallible):
    success = field(
        bool, lambda it: not it.problem, "False for a failed or cancelled job, which then has the fields of an error."
    )
    id = field(int, "job.pk")
    kind = field(str, "job.kind", "check, review, rewrite or search")
    status = field(str, "job.status", "waiting, running, done, failed or cancelled")
    section = field(str | None, lambda it: it.job.section and it.job.section.slug)
    instruction = field(str | None, "job.instruction")
    comment = field(int | None, "job.comment_id", "That a rewrite answers.")
    version = field(int | None, "job.version_id", "That a rewrite made.")
    found = field(list[str], "job.found", "The keys of the papers that a search added.")
    proposals = field(list[int], lambda it: list(it.job.proposals.values_list("pk", flat=True)))


def job(found: Job, reader: User) -> Json:
    return JobSerializer.of({"job": found, "problem": problem_of(found.run, is_own=found.run.user_id == reader.pk)})


class ProposalSerializer(Shape):
    id = field(int, "proposal.pk")
    section = field(str, "proposal.section.slug")
    status = field(str, about="open, accepted, rejected, redone or outdated")
    code = field(str, "proposal.code")
    reason = field(str)
    job = field(int, "proposal.job_id")
    comment = field(int | None, "proposal.job.comment_id", "That it answers.")
    whole_section = field(bool, lambda suggestion: suggestion.proposal.offset is None)
    conflicts = field(bool, about="Whether it changes sentences that have been changed since.")
    version = field(int | None, "proposal.version_id", "That accepting it made.")
    before = field(str, "proposal.before")
    after = field(str, "proposal.after")
    diff = field(list[PieceSerializer])


class ReadinessItemSerializer(Shape):
    code = field(str)
    message = field(str)
    url = field(str)
    section = field(str | None)
    section_title = field(str)
    excerpt = field(str)


class PointSerializer(Shape):
    number = field(int)
    name = field(str)
    checked = field(str, about="What code looked at.")
    yours = field(str, about="What only a person can judge.")
    findings = field(list[ReadinessItemSerializer])
    status = field(str, about="clear, attention or blocking")


class ReadinessSerializer(Shape):
    status = field(str, about="not_ready, needs_work or checks_passed")
    summary = field(str)
    disclaimer = field(str)
    points = field(list[PointSerializer])
    blanks = field(list[ReadinessItemSerializer])
    doubtful_citations = field(list[ReadinessItemSerializer], "doubtful")


class StatementSerializer(Shape):
    language = field(str)
    statement = field(str)

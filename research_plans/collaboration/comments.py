"""Writing in threads on a section or on a passage of it. Every change takes the plan's lock."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from research_plans import access, limits
from research_plans.collaboration.quotes import Quotes
from research_plans.document.plan import Document
from research_plans.editing import jobs, proposals
from research_plans.editing.locks import locked, require_sections
from research_plans.models import Comment, Job, Project, Proposal, Section, roles
from shamra import text
from shamra.errors import BadInput, Problem

MOST_REPLIES = 1000
REPEATED_WITHIN = timedelta(minutes=5)


def of_plan(project: Project) -> QuerySet[Comment]:
    return Comment.objects.filter(section__project=project).select_related("section", "author", "resolved_by")


def thread_gone() -> Problem:
    return Problem("not_found", _("This thread has been deleted."), status=404)


def section_gone() -> Problem:
    return Problem("not_found", _("This section is no longer in the plan."), status=404)


def _checked(written: str) -> str:
    if not (written := text.clean(written)):
        raise BadInput("invalid_input", _("A comment cannot be empty."))
    if len(written) > limits.LONGEST_COMMENT:
        raise BadInput("invalid_input", _("A comment holds up to 4,000 characters."))
    return written


def _just_said(user: User, written: str, among: QuerySet[Comment]) -> Comment | None:
    return among.filter(author=user, text=written, created_at__gt=timezone.now() - REPEATED_WITHIN).last()


def _first_of(project: Project, comment: Comment) -> Comment:
    """Locks the plan, and returns the first comment of this comment's thread."""
    if not (first := of_plan(locked(project)).filter(pk=comment.parent_id or comment.pk).first()):
        raise thread_gone()
    return first


def start(user: User, section: Section, written: str, quote: str = "", *, once: bool = False) -> Comment:
    """Starts a thread. With `once`, a form that is sent twice, as by a double click, makes one comment."""
    require_sections(project := section.project)
    written, quote = _checked(written), text.one_line(quote)
    if len(quote) > limits.LONGEST_ANSWER:
        raise BadInput("invalid_input", _("A quoted passage holds up to 2,000 characters."))
    if quote and not Quotes(Document(project)).is_in(section, quote):
        advice = _("The text may have changed. Correct the passage, or leave it empty to comment on the whole section.")
        raise BadInput("quote_not_found", _("The quoted passage is not in this section."), advice)
    with transaction.atomic():
        if not locked(project).sections.contains(section):
            raise section_gone()
        repeated = once and _just_said(user, written, section.comments.filter(parent=None, quote=quote))
        return repeated or section.comments.create(author=user, text=written, quote=quote)


@transaction.atomic
def reply(user: User, project: Project, comment: Comment, written: str, *, once: bool = False) -> Comment:
    """Adds a reply. That reopens a resolved thread, or nobody would see it."""
    first, written = _first_of(project, comment), _checked(written)
    if once and (repeated := _just_said(user, written, first.replies.all())) and repeated == first.replies.last():
        return repeated
    if first.replies.count() >= MOST_REPLIES:
        raise BadInput("invalid_input", _("A thread holds up to 1,000 replies. Start a new one."))
    resolve(user, project, first, resolved=False)
    return first.replies.create(section_id=first.section_id, author=user, text=written)


@transaction.atomic
def resolve(user: User, project: Project, comment: Comment, *, resolved: bool) -> None:
    first = _first_of(project, comment)
    if resolved != bool(first.resolved_at):
        first.resolved_at, first.resolved_by = (timezone.now(), user) if resolved else (None, None)
        first.save(update_fields=["resolved_at", "resolved_by"])


@transaction.atomic
def delete(user: User, project: Project, comment: Comment) -> None:
    """Deletes the user's own comment, or any in their own plan. Replies to it stay."""
    if comment.author_id != user.pk:
        access.require(project, roles.OWNER)
    locked(project)
    if comment.replies.exists():
        Comment.objects.filter(pk=comment.pk).update(text="")
    else:
        Comment.objects.filter(pk=comment.pk).delete()
        Comment.objects.filter(pk=comment.parent_id or 0, text="", replies=None).delete()


@transaction.atomic
def request_revision(user: User, project: Project, comment: Comment, last_word: str = "") -> Job:
    """The whole thread, with any `last_word` as a reply, becomes the instruction for a rewrite of its section.

    Nothing new is started while a suggestion for the same words waits and can be accepted.
    """
    first = _first_of(project, comment)
    if first.section.form == "references":
        message = _("The reference list is built from the records, so it cannot be rewritten.")
        raise Problem("invalid_input", message, _("Select a citation to correct its record."), status=400)
    if last_word.strip():
        reply(user, project, first, last_word, once=True)
    said = "\n".join(filter(None, [first.text, *first.replies.values_list("text", flat=True)]))
    waiting = Proposal.objects.filter(job__comment=first, job__instruction=said, status=Proposal.Status.OPEN).last()
    if waiting:
        return proposals.redo(user, waiting) if proposals.conflicts(waiting) else waiting.job
    return jobs.rewrite(user, first.section, said, first.quote, comment_id=first.pk, for_comment=True)

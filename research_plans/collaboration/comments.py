"""Threads on a section or on a passage of it."""

from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from rapidfuzz import fuzz

from research_plans import access, limits, roles
from research_plans.citations import markup
from research_plans.document import Document
from research_plans.editing import jobs
from research_plans.editing.locking import require_sections
from research_plans.exports import markdown
from research_plans.models import Comment, Job, Project, Section
from shamra import text
from shamra.errors import BadInput, Problem

CLOSE_ENOUGH = 90  # Of 100. A passage may take in a citation, whose wording changes with the style.


@dataclass(frozen=True)
class Thread:
    document: Document
    comment: Comment

    @property
    def messages(self) -> list[Comment]:
        return [self.comment, *self.comment.replies.all()]

    @cached_property
    def is_outdated(self) -> bool:
        """Whether its passage is no longer in the section."""
        return bool(self.comment.quote) and not _holds(self.document, self.comment.section, self.comment.quote)


def of_plan(project: Project) -> QuerySet[Comment]:
    return Comment.objects.filter(section__project=project).select_related(
        "section", "author", "resolved_by", "job__run"
    )


def threads(document: Document, **filters: object) -> list[Thread]:
    """In the plan's order."""
    replies = Prefetch("replies", Comment.objects.select_related("author"))
    first = of_plan(document.project).filter(parent=None, **filters).prefetch_related(replies)
    return [Thread(document, comment) for comment in first.order_by("section__position", "id")]


def _holds(document: Document, section: Section, quote: str) -> bool:
    part, wanted = document.part(section.slug), text.normalise(quote)
    uncited = text.normalise(markup.plain(part.markdown, keep_blanks=True))
    readings = text.normalise(markup.unescape(markdown.content(document, part))), uncited
    return bool(wanted) and any(
        wanted in reading or (len(wanted) <= len(reading) and fuzz.partial_ratio(wanted, reading) >= CLOSE_ENOUGH)
        for reading in readings
    )


def _checked(written: str) -> str:
    if not (written := text.clean(written)):
        raise BadInput("invalid_input", _("A comment cannot be empty."))
    if len(written) > limits.LONGEST_COMMENT:
        raise BadInput("invalid_input", _("A comment holds up to 4,000 characters."))
    return written


def start(user: User, section: Section, written: str, quote: str = "") -> Comment:
    require_sections(section.project)
    written, quote = _checked(written), text.one_line(quote)
    if len(quote) > limits.LONGEST_ANSWER:
        raise BadInput("invalid_input", _("A quoted passage holds up to 2,000 characters."))
    if quote and not _holds(Document(section.project), section, quote):
        advice = _("The text may have changed. Correct the passage, or leave it empty to comment on the whole section.")
        raise BadInput("quote_not_found", _("The quoted passage is not in this section."), advice)
    return section.comments.create(author=user, text=written, quote=quote)


@transaction.atomic
def reply(user: User, comment: Comment, written: str) -> Comment:
    """It opens a resolved thread again, or nobody would see it."""
    first = comment.parent or comment
    answer = first.replies.create(section_id=first.section_id, author=user, text=_checked(written))
    resolve(user, first, resolved=False)
    return answer


def resolve(user: User, comment: Comment, *, resolved: bool) -> None:
    state = {"resolved_at": timezone.now(), "resolved_by": user}
    Comment.objects.filter(pk=comment.parent_id or comment.pk).update(**state if resolved else dict.fromkeys(state))


@transaction.atomic
def delete(user: User, project: Project, comment: Comment) -> None:
    """One's own, or any in one's own plan. Others' replies stay."""
    if comment.author_id != user.pk:
        access.require(project, roles.OWNER)
    if comment.replies.exists():
        Comment.objects.filter(pk=comment.pk).update(text="")
    else:
        comment.delete()
        Comment.objects.filter(pk=comment.parent_id or 0, text="", replies=None).delete()


@transaction.atomic
def hand_over(user: User, comment: Comment) -> Job:
    """The whole thread becomes the instruction for a rewrite of its section."""
    first = comment.parent or comment
    if first.section.form == "references":
        message = _("The reference list is built from the records, so it cannot be rewritten.")
        raise Problem("invalid_input", message, _("Select a citation to correct its record."), status=400)
    said = "\n".join(message.text for message in (first, *first.replies.all()) if message.text)
    job = jobs.rewrite(user, first.section, said, first.quote, longest=3 * limits.LONGEST_COMMENT)
    Comment.objects.filter(pk=first.pk).update(job=job)
    return job

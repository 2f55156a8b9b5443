"""Threads of comments, and what others have changed. A thread's and a reply's writable fields are their requests."""

from datetime import datetime

from rest_framework import serializers as s

from research_plans.api.replies.sections import PieceSerializer
from research_plans.collaboration.threads import Thread
from research_plans.document import history
from shamra.api.requests import Text
from shamra.api.shapes import Json, Shape, field


class ReplySerializer(Shape):
    id = field(int, read_only=True)
    author = field(str | None, lambda it: it.author and it.author.get_username(), read_only=True)
    text = Text(allow_blank=True, help_text="Plain text. Empty once deleted.")
    created_at = field(datetime, read_only=True)


class ThreadSerializer(Shape):
    section = field(Text(max_length=60), "comment.section.slug")
    quote = field(Text(allow_blank=True, default="", help_text="A passage of the section."), "comment.quote")
    outdated = field(bool, "is_outdated", "Whether the passage is gone from the section.", read_only=True)
    resolved = field(bool, lambda it: bool(it.comment.resolved_at), read_only=True)
    resolved_by = field(str | None, lambda it: it.comment.resolved_by and str(it.comment.resolved_by), read_only=True)
    job = field(
        int | None,
        lambda it: it.outcomes[-1].job.pk if it.outcomes else None,
        "The rewrite that it was handed to.",
        read_only=True,
    )
    outcome = field(
        str | None,
        lambda it: it.outcomes[-1].status if it.outcomes else None,
        "Of that rewrite: running, failed, cancelled, unchanged, proposed, accepted, rejected or redone.",
        read_only=True,
    )
    proposal = field(
        int | None,
        lambda it: made.pk if it.outcomes and (made := it.outcomes[-1].proposal) else None,
        "That the rewrite made.",
        read_only=True,
    )
    replies = field(list[ReplySerializer], read_only=True)

    @staticmethod
    def first_fields(thread: Thread, /) -> Json:
        return ReplySerializer.of(thread.comment)

    def get_fields(self) -> dict[str, s.Field]:
        return ReplySerializer().get_fields() | super().get_fields()


class AuthorSerializer(Shape):
    user = field(str | None, about="Who typed it, or asked for it.")
    written_by = field(str, about="person, model or code")
    model = field(str, allow_blank=True)


class TurnSerializer(Shape):
    by = field(list[AuthorSerializer], "authors", "One, unless this stands for many early edits.")
    diff = field(list[PieceSerializer])


class ChangedPartSerializer(TurnSerializer):
    part = field(str)


class ChangedSectionSerializer(Shape):
    section = field(str, "change.section.slug")
    by = field(list[str], "change.by")
    from_version = field(int | None, lambda it: it.change.before and it.change.before.pk)
    version = field(int, "change.section.current_id")
    diff = field(
        list[PieceSerializer], lambda it: history.compare(it.document, it.change.old_text, it.change.section.markdown)
    )
    edits = field(
        list[TurnSerializer],
        lambda it: [
            {"authors": e.authors, "diff": history.compare(it.document, e.old, e.new)} for e in it.change.edits
        ],
        "Author by author, without the caller's own.",
    )


class NewsSerializer(Shape):
    since = field(datetime | None, "news.since")
    sections = field(list[ChangedSectionSerializer])
    design = field(list[ChangedPartSerializer], "news.design_edits", "The title is one of its parts.")
    comments = field(list[ThreadSerializer], about="The threads that others have started or answered.")

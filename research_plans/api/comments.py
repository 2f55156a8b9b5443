"""/api/v1/plans/{id}/: comments, and what changed since the caller last looked."""

from dataclasses import asdict
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as s
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from research_plans.api.requests import Text
from research_plans.api.reviews import STARTED, started
from research_plans.api.sections import ERRORS, document_for, plan_for
from research_plans.api.work_shapes import PieceSerializer, given
from research_plans.collaboration import comments, news, threads
from research_plans.document import diffs, history
from research_plans.document.plan import Document
from research_plans.models import Comment, Project, roles
from shamra.access import user_of


class ReplySerializer(s.Serializer):
    id = s.IntegerField(read_only=True)
    author = s.CharField(read_only=True, allow_null=True)
    text = Text(allow_blank=True, help_text="Plain text. Empty once deleted.")
    created_at = s.DateTimeField(read_only=True)


class ThreadSerializer(ReplySerializer):
    section = Text(max_length=60)
    quote = Text(allow_blank=True, default="", help_text="A passage of the section.")
    outdated = s.BooleanField(read_only=True, help_text="Whether the passage is gone from the section.")
    resolved = s.BooleanField(read_only=True)
    resolved_by = s.CharField(read_only=True, allow_null=True)
    job = s.IntegerField(read_only=True, allow_null=True, help_text="The rewrite that it was handed to.")
    outcome = s.CharField(
        read_only=True,
        allow_null=True,
        help_text="Of that rewrite: running, failed, cancelled, unchanged, proposed, accepted, rejected or redone.",
    )
    proposal = s.IntegerField(read_only=True, allow_null=True, help_text="That the rewrite made.")
    replies = ReplySerializer(many=True, read_only=True)


class ResolveSerializer(s.Serializer):
    resolved = s.BooleanField()


class AuthorSerializer(s.Serializer):
    user = s.CharField(allow_null=True, help_text="Who typed it, or asked for it.")
    written_by = s.CharField(help_text="person, model or code")
    model = s.CharField(allow_blank=True)


class TurnSerializer(s.Serializer):
    by = AuthorSerializer(many=True, help_text="One, unless this stands for many early edits.")
    diff = PieceSerializer(many=True)


class ChangedPartSerializer(TurnSerializer):
    part = s.CharField()


class ChangedSectionSerializer(s.Serializer):
    section = s.CharField()
    by = s.ListField(child=s.CharField())
    from_version = s.IntegerField(allow_null=True)
    version = s.IntegerField()
    diff = PieceSerializer(many=True)
    edits = TurnSerializer(many=True, help_text="Author by author, without the caller's own.")


class NewsSerializer(s.Serializer):
    since = s.DateTimeField(allow_null=True)
    sections = ChangedSectionSerializer(many=True)
    design = ChangedPartSerializer(many=True, help_text="The title is one of its parts.")
    comments = ThreadSerializer(many=True, help_text="The threads that others have started or answered.")


def _published(thread: threads.Thread) -> dict[str, Any]:
    first, *replies = ReplySerializer(thread.messages, many=True).data
    comment, latest = thread.comment, thread.outcomes[-1] if thread.outcomes else None
    return dict(first) | {
        "section": comment.section.slug,
        "quote": comment.quote,
        "outdated": thread.is_outdated,
        "resolved": bool(comment.resolved_at),
        "resolved_by": comment.resolved_by and comment.resolved_by.get_username(),
        "job": latest and latest.job.pk,
        "outcome": latest and latest.status,
        "proposal": latest and latest.proposal and latest.proposal.pk,
        "replies": replies,
    }


def _thread_of(project: Project, comment: Comment, status: int = 200) -> Response:
    if not (thread := threads.one(Document(project), comment.parent_id or comment.pk, whole=True)):
        raise comments.thread_gone()
    return Response(_published(thread), status)


def _comment(request: Request, id: int, comment: int, to_change: str = roles.COMMENTER) -> tuple[Project, Comment]:
    project = plan_for(request, id, to_change)
    return project, get_object_or_404(comments.of_plan(project), pk=comment)


class Comments(GenericAPIView):
    @extend_schema(
        operation_id="plans_comments_list",
        parameters=[OpenApiParameter("section", str), OpenApiParameter("resolved", bool)],
        responses={200: ThreadSerializer(many=True), **ERRORS},
    )
    def get(self, request: Request, id: int) -> Response:
        """The threads, in the plan's order."""
        asked, document = request.query_params, document_for(request, id)
        firsts = threads.of_plan(document.project)
        if "section" in asked:
            firsts = firsts.filter(section__slug=asked["section"])
        if (resolved := asked.get("resolved", "").lower()) in ("true", "false"):
            firsts = firsts.filter(resolved_at__isnull=resolved == "false")
        page = threads.read(document, self.paginate_queryset(firsts) or [], whole=True)
        return self.get_paginated_response(list(map(_published, page)))

    @extend_schema(request=ThreadSerializer, responses={201: ThreadSerializer, **ERRORS})
    def post(self, request: Request, id: int) -> Response:
        """Start a thread on a section, or on a passage of it."""
        project, sent = plan_for(request, id, roles.COMMENTER), given(ThreadSerializer, request.data)
        section = get_object_or_404(project.sections, slug=sent["section"])
        return _thread_of(project, comments.start(user_of(request), section, sent["text"], sent["quote"]), 201)


class CommentDetail(APIView):
    @extend_schema(responses={200: ThreadSerializer, **ERRORS})
    def get(self, request: Request, id: int, comment: int) -> Response:
        """The thread that it is in."""
        return _thread_of(*_comment(request, id, comment))

    @extend_schema(request=ResolveSerializer, responses={200: ThreadSerializer, **ERRORS})
    def patch(self, request: Request, id: int, comment: int) -> Response:
        """Resolve its thread, or open it again."""
        project, found = _comment(request, id, comment)
        comments.resolve(user_of(request), project, found, **given(ResolveSerializer, request.data))
        return _thread_of(project, found)

    @extend_schema(responses={204: None, **ERRORS})
    def delete(self, request: Request, id: int, comment: int) -> Response:
        """Delete one's own comment, or any in one's own plan."""
        comments.delete(user_of(request), *_comment(request, id, comment))
        return Response(status=204)


class Replies(APIView):
    @extend_schema(request=ReplySerializer, responses={201: ThreadSerializer, **ERRORS})
    def post(self, request: Request, id: int, comment: int) -> Response:
        """Reply. A resolved thread opens again."""
        project, found = _comment(request, id, comment)
        comments.reply(user_of(request), project, found, given(ReplySerializer, request.data)["text"])
        return _thread_of(project, found, 201)


class HandOver(APIView):
    @extend_schema(request=None, responses=STARTED)
    def post(self, request: Request, id: int, comment: int) -> Response:
        """Have the Revision Agent rewrite the section, with the thread as its instruction."""
        return started(request, comments.hand_over(user_of(request), *_comment(request, id, comment, roles.EDITOR)))


def _turn(edit: news.Edit, diff: list[diffs.Piece]) -> dict[str, Any]:
    return {"by": [author._asdict() for author in edit.authors], "diff": list(map(asdict, diff))}


class Changes(APIView):
    @extend_schema(responses={200: NewsSerializer, **ERRORS})
    def get(self, request: Request, id: int) -> Response:
        """What others have done since the caller last opened the plan's page, or posted here."""
        document = document_for(request, id)
        found = news.of(user_of(request), document.project)
        sections = [
            {
                "section": change.section.slug,
                "by": change.by,
                "from_version": change.before and change.before.pk,
                "version": change.section.current_id,
                "diff": list(map(asdict, history.compare(document, change.old_text, change.section.markdown))),
                "edits": [_turn(edit, history.compare(document, edit.old, edit.new)) for edit in change.edits],
            }
            for change in found.changes
        ]
        discussed = threads.read(document, threads.of_plan(document.project, pk__in=found.thread_ids), whole=True)
        design = [_turn(edit, edit.diff) | {"part": edit.part} for edit in found.design_edits]
        said = list(map(_published, discussed))
        return Response({"since": found.since, "sections": sections, "design": design, "comments": said})

    @extend_schema(request=None, responses={204: None, **ERRORS})
    def post(self, request: Request, id: int) -> Response:
        """Mark it all as seen."""
        news.mark_seen(user_of(request), plan_for(request, id, roles.VIEWER))
        return Response(status=204)

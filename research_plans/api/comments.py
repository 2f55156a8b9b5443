"""/api/v1/plans/{id}/: comments, and what changed since the caller last looked."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from research_plans.api.replies.comments import NewsSerializer, ReplySerializer, ThreadSerializer
from research_plans.api.requests import ResolveSerializer
from research_plans.api.reviews import STARTED, started
from research_plans.api.sections import ERRORS, document_for, plan_for
from research_plans.collaboration import comments, news, threads
from research_plans.document.plan import Document
from research_plans.models import Comment, Project, roles
from shamra.access import user_of
from shamra.api.requests import given


def _thread_of(project: Project, comment: Comment, status: int = 200) -> Response:
    if not (thread := threads.one(Document(project), comment.parent_id or comment.pk, whole=True)):
        raise comments.thread_gone()
    return Response(ThreadSerializer.of(thread), status)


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
        return self.get_paginated_response(ThreadSerializer.of_each(page))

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
        return started(
            request, comments.request_revision(user_of(request), *_comment(request, id, comment, roles.EDITOR))
        )


class Changes(APIView):
    @extend_schema(responses={200: NewsSerializer, **ERRORS})
    def get(self, request: Request, id: int) -> Response:
        """What others have done since the caller last opened the plan's page, or posted here."""
        document = document_for(request, id)
        found = news.of(user_of(request), document.project)
        sections = [{"document": document, "change": change} for change in found.changes]
        discussed = threads.read(document, threads.of_plan(document.project, pk__in=found.thread_ids), whole=True)
        return Response(NewsSerializer.of({"news": found, "sections": sections, "comments": discussed}))

    @extend_schema(request=None, responses={204: None, **ERRORS})
    def post(self, request: Request, id: int) -> Response:
        """Mark it all as seen."""
        news.mark_seen(user_of(request), plan_for(request, id, roles.VIEWER))
        return Response(status=204)

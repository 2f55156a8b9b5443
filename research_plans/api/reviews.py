"""/api/v1/plans/{id}/: the agents' work on a written plan, and the reports on it."""

from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from research_plans import access
from research_plans.api import requests
from research_plans.api.replies import reviews as replies
from research_plans.api.sections import ERRORS, document_for, plan_for
from research_plans.document import disclosure, readiness
from research_plans.document.suggestions import Suggestion
from research_plans.editing import jobs, proposals
from research_plans.models import Job, Proposal, roles
from shamra.access import user_of
from shamra.api.errors import ErrorSerializer
from shamra.api.requests import given

STARTED = {202: replies.JobSerializer, **ERRORS}
JOB = {200: replies.JobSerializer, 404: ErrorSerializer}
PROPOSAL = {200: replies.ProposalSerializer, **ERRORS}


def started(request: Request, job: Job) -> Response:
    location = request.build_absolute_uri(reverse("api-job", args=[job.project_id, job.pk]))
    return Response(replies.job(job, user_of(request)), 202, headers={"Location": location})


def _job(request: Request, id: int, job: int) -> Job:
    return get_object_or_404(plan_for(request, id).jobs, pk=job)


class Check(APIView):
    @extend_schema(request=None, responses=STARTED)
    def post(self, request: Request, id: int) -> Response:
        """Judge the claims that are still unchecked, and look the cited DOIs up."""
        return started(request, jobs.check(user_of(request), plan_for(request, id)))


class Review(APIView):
    @extend_schema(request=None, responses=STARTED)
    def post(self, request: Request, id: int) -> Response:
        """Have the Revision Agent read the plan. It changes nothing, and makes proposals."""
        return started(request, jobs.review(user_of(request), plan_for(request, id)))


class SearchAgain(APIView):
    @extend_schema(request=requests.SearchAgainSerializer, responses=STARTED)
    def post(self, request: Request, id: int) -> Response:
        """Search again for a written plan, and test its gap again. Papers are only added. It is for the owner."""
        project = plan_for(request, id, roles.OWNER)
        words = given(requests.SearchAgainSerializer, request.data)["query"]
        return started(request, jobs.search(user_of(request), project, words))


class Rewrite(APIView):
    @extend_schema(request=requests.RewriteSerializer, responses=STARTED)
    def post(self, request: Request, id: int, slug: str) -> Response:
        """Rewrite one section. The result is a version, or a proposal if it would replace what a person wrote."""
        section = access.section_for(user_of(request), id, slug)
        user, sent = user_of(request), given(requests.RewriteSerializer, request.data)
        if sent.get("proposal"):
            return started(request, proposals.redo(user, get_object_or_404(section.proposals, pk=sent["proposal"])))
        return started(request, jobs.rewrite(user, section, sent["instruction"]))


class Jobs(GenericAPIView):
    @extend_schema(
        operation_id="plans_jobs_list", responses={200: replies.JobSerializer(many=True), 404: ErrorSerializer}
    )
    def get(self, request: Request, id: int) -> Response:
        """Checks, reviews, rewrites and searches, newest first."""
        listed = plan_for(request, id).jobs.select_related("run", "section").order_by("-id")
        page = self.paginate_queryset(listed) or []
        return self.get_paginated_response([replies.job(job, user_of(request)) for job in page])


class JobDetail(APIView):
    @extend_schema(responses=JOB)
    def get(self, request: Request, id: int, job: int) -> Response:
        """How far it is, and what it made."""
        return Response(replies.job(_job(request, id, job), user_of(request)))


class JobCancel(APIView):
    @extend_schema(request=None, responses=JOB)
    def post(self, request: Request, id: int, job: int) -> Response:
        """Stop it."""
        jobs.cancel(_job(request, id, job))
        return Response(replies.job(_job(request, id, job), user_of(request)))


class JobRetry(APIView):
    @extend_schema(request=None, responses=STARTED)
    def post(self, request: Request, id: int, job: int) -> Response:
        """Do what a failed or cancelled job still lacks."""
        return started(request, jobs.retry(user_of(request), _job(request, id, job)))


class Proposals(GenericAPIView):
    @extend_schema(
        parameters=[OpenApiParameter("status", str, description="open, accepted, rejected, redone or outdated")],
        responses={200: replies.ProposalSerializer(many=True), 404: ErrorSerializer},
    )
    def get(self, request: Request, id: int) -> Response:
        """The Revision Agent's proposals, in the plan's order."""
        document, status = document_for(request, id), request.query_params.get("status")
        every = (Suggestion(document, proposal) for proposal in proposals.of_plan(document.project))
        page = self.paginate_queryset([suggestion for suggestion in every if status in (None, suggestion.status)])
        return self.get_paginated_response(replies.ProposalSerializer.of_each(page))


def _proposal(request: Request, id: int, proposal: int) -> Proposal:
    return get_object_or_404(Proposal, section__project=plan_for(request, id), pk=proposal)


class ProposalAccept(APIView):
    @extend_schema(request=requests.AcceptSerializer, responses=PROPOSAL)
    def post(self, request: Request, id: int, proposal: int) -> Response:
        """Merge it into its section, as a new version."""
        found, base = _proposal(request, id, proposal), given(requests.AcceptSerializer, request.data).get("version")
        accepted = proposals.accept(user_of(request), found, base)
        return Response(replies.ProposalSerializer.of(Suggestion(document_for(request, id), accepted)))


class ProposalReject(APIView):
    @extend_schema(request=None, responses=PROPOSAL)
    def post(self, request: Request, id: int, proposal: int) -> Response:
        """Turn it down. The same sentence is not raised again."""
        rejected = proposals.reject(_proposal(request, id, proposal))
        return Response(replies.ProposalSerializer.of(Suggestion(document_for(request, id), rejected)))


class Readiness(APIView):
    @extend_schema(responses={200: replies.ReadinessSerializer, 404: ErrorSerializer})
    def get(self, request: Request, id: int) -> Response:
        """A reviewer's ten points as far as code can check them, with the open blanks and doubtful citations."""
        return Response(replies.ReadinessSerializer.of(readiness.Report(document_for(request, id))))


class Statement(APIView):
    @extend_schema(parameters=[requests.LanguageSerializer], responses={200: replies.StatementSerializer, **ERRORS})
    def get(self, request: Request, id: int) -> Response:
        """The statement of AI use."""
        document = document_for(request, id)
        language = given(requests.LanguageSerializer, request.query_params).get("language") or document.project.language
        statement = "\n\n".join(disclosure.statement(document, language))
        return Response(replies.StatementSerializer.of({"language": language, "statement": statement}))

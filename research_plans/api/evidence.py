"""/api/v1/plans/{id}/: a plan's papers, and finding more of them."""

from urllib.parse import urlencode

from django.db import transaction
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from discovery.services import query_for, searches_of
from research_plans import access
from research_plans.api import requests
from research_plans.api.replies import evidence as replies
from research_plans.api.sections import ERRORS, plan_for
from research_plans.citations.backing import Need
from research_plans.editing import offers, papers, presentation
from research_plans.editing.offers import Finder, Offer
from research_plans.forms.presentation import ReferenceForm
from research_plans.models import Project, roles
from shamra.access import user_of
from shamra.api.errors import ErrorSerializer, invalid_input
from shamra.api.requests import given

ADDED = PolymorphicProxySerializer("Added", [replies.EvidenceSerializer, replies.AddedPapersSerializer], None)


class EvidenceList(GenericAPIView):
    @extend_schema(responses={200: replies.EvidenceSerializer(many=True), 404: ErrorSerializer})
    def get(self, request: Request, id: int) -> Response:
        """The papers that can be cited, with their keys."""
        page = self.paginate_queryset(plan_for(request, id).evidence.all())
        return self.get_paginated_response(replies.EvidenceSerializer.of_each(page))

    @extend_schema(request=requests.AddEvidenceSerializer, responses={200: ADDED, **ERRORS})
    def post(self, request: Request, id: int) -> Response:
        """Add one paper, or lists of them, from the library or a search. One that is there already is ticked."""
        project, sent = plan_for(request, id), given(requests.AddEvidenceSerializer, request.data)
        ids = ([sent[one]] if one in sent else sent.get(f"{one}s", []) for one in ("paper_id", "hit_id"))
        added = papers.add(project, papers.records_of(user_of(request), *ids))
        if "paper_id" in sent or "hit_id" in sent:
            return Response(replies.EvidenceSerializer.of(added[0]))
        return Response(replies.AddedPapersSerializer.of({"papers": added}))


class EvidenceDetail(APIView):
    @extend_schema(request=requests.ChangeEvidenceSerializer, responses={200: replies.EvidenceSerializer, **ERRORS})
    def patch(self, request: Request, id: int, key: str) -> Response:
        """Tick or untick a paper, or correct how it is cited in this plan. Its title, abstract and DOI stay."""
        project = plan_for(request, id)
        paper = get_object_or_404(project.evidence, key=key)
        sent = given(requests.ChangeEvidenceSerializer, request.data)
        included = sent.pop("included", None)
        form = ReferenceForm(paper, {name: "\n".join(v) if isinstance(v, list) else v for name, v in sent.items()})
        if sent and not form.is_valid():
            raise invalid_input({name: list(errors) for name, errors in form.errors.items()})
        with transaction.atomic():
            if included is not None:
                papers.tick(project, key, included=included)
            if sent:
                presentation.correct(paper, form.changes)
        return Response(replies.EvidenceSerializer.of(get_object_or_404(project.evidence, key=key)))


def _finder(request: Request, project: Project, outside_query: str) -> Finder:
    user = user_of(request)
    if request.method == "POST":
        return Finder(user, project, offers.look_outside(user, outside_query))
    search = given(requests.WithSearchSerializer, request.query_params).get("search")
    return Finder(user, project, get_object_or_404(searches_of(user), pk=search) if search else None)


def _offered(request: Request, finder: Finder, found: list[Offer], asked: dict[str, object]) -> Response:
    reply = replies.OffersSerializer.of({"papers": found, "finder": finder})
    if request.method != "POST" or not finder.search:
        return Response(reply)
    address = f"{request.path}?{urlencode(asked | {'search': finder.search.pk})}"
    return Response(reply, 202, headers={"Location": request.build_absolute_uri(address)})


class Similar(APIView):
    @extend_schema(parameters=[requests.WithSearchSerializer], responses={200: replies.OffersSerializer, **ERRORS})
    def get(self, request: Request, id: int, key: str) -> Response:
        """Papers like this one that the plan lacks, from the library and the plan's search."""
        project = access.plan_for(user_of(request), id, roles.EDITOR)
        paper = get_object_or_404(project.evidence, key=key)
        finder = _finder(request, project, query_for(paper.record))
        return _offered(request, finder, finder.like(paper), {})

    @extend_schema(request=None, responses={202: replies.OffersSerializer, **ERRORS})
    def post(self, request: Request, id: int, key: str) -> Response:
        """Ask the outside sources too. Poll the `Location` until its `status` is no longer `running`."""
        return self.get(request, id, key)


class FindSource(APIView):
    @extend_schema(
        parameters=[requests.NeedSerializer, requests.WithSearchSerializer],
        responses={200: replies.OffersSerializer, **ERRORS},
    )
    def get(self, request: Request, id: int) -> Response:
        """Papers that could back a sentence, each with its passage: the plan's, its search's and the library's."""
        user = user_of(request)
        project = access.plan_for(user, id, roles.EDITOR)
        sent = given(requests.NeedSerializer, request.data if request.method == "POST" else request.query_params)
        if "text" in sent:
            need = Need.of(sent["text"])
        else:
            section = access.section_for(user, id, sent["section"])
            need = offers.need_at(section, sent.get("version", section.current_id or 0), sent["offset"])
        finder = _finder(request, project, need.query())
        return _offered(request, finder, finder.sources_for(need), sent)

    @extend_schema(request=requests.NeedSerializer, responses={202: replies.OffersSerializer, **ERRORS})
    def post(self, request: Request, id: int) -> Response:
        """Ask the outside sources too. Poll the `Location` until its `status` is no longer `running`."""
        return self.get(request, id)

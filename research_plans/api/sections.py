"""/api/v1/plans/{id}/: a person's changes to sections, their versions, evidence, blanks and design."""

from dataclasses import replace

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from research_plans import access
from research_plans.api import requests
from research_plans.api.replies import sections as replies
from research_plans.document import history
from research_plans.document.plan import Document
from research_plans.editing import blank_answers, blanks, design, sections
from research_plans.models import Citation, Project, SectionVersion, roles
from research_plans.values import Aim
from shamra import text
from shamra.access import user_of
from shamra.api.errors import ErrorSerializer
from shamra.api.requests import given
from shamra.forms import number

ERRORS = dict.fromkeys((400, 403, 404, 409), ErrorSerializer)
SECTION = {200: replies.SectionDetailSerializer, **ERRORS}


def plan_for(request: Request, id: int, to_change: str = roles.EDITOR) -> Project:
    """Any member may read. `to_change` is the role that every other method needs."""
    return access.plan_for(user_of(request), id, roles.VIEWER if request.method in SAFE_METHODS else to_change)


def document_for(request: Request, id: int) -> Document:
    return Document(plan_for(request, id))


def _section(document: Document, slug: str) -> Response:
    return Response(replies.SectionDetailSerializer.of(replies.placed(document, document.part(slug))))


def _design(document: Document) -> Response:
    stale = [part for part in document.parts if part.stale]
    return Response(requests.DesignSerializer.of(vars(document.project.study_design) | {"stale": stale}))


class SectionDetail(APIView):
    @extend_schema(operation_id="plans_section_retrieve", responses=SECTION)
    def get(self, request: Request, id: int, slug: str) -> Response:
        """One section, with its stored Markdown, its citations and its warnings."""
        get_object_or_404(plan_for(request, id).sections, slug=slug)
        return _section(document_for(request, id), slug)

    @extend_schema(request=requests.EditSerializer, responses=SECTION | {409: replies.ConflictSerializer})
    def put(self, request: Request, id: int, slug: str) -> Response:
        """Save a new version. One made on a stale version is kept in the history, and answered with 409."""
        section, edit = access.section_for(user_of(request), id, slug), given(requests.EditSerializer, request.data)
        try:
            sections.edit(user_of(request), section, edit["markdown"], edit["version"], fits_design=edit["fits_design"])
        except sections.Conflict as conflict:
            document = document_for(request, id)
            part = document.part(slug)
            diff = history.compare(document, part.markdown, conflict.kept.markdown)
            both = {"problem": conflict, "current": replies.placed(document, part), "diff": diff}
            return Response(replies.ConflictSerializer.of(both), conflict.status)
        return _section(document_for(request, id), slug)


class SectionPreview(APIView):
    @extend_schema(request=requests.PreviewSerializer, responses=SECTION)
    def post(self, request: Request, id: int, slug: str) -> Response:
        """The section as this text would make it, with the checks that need no model. Nothing is saved."""
        section = access.section_for(user_of(request), id, slug)
        preview = sections.unsaved(section, given(requests.PreviewSerializer, request.data)["markdown"])
        return _section(Document(section.project, preview), slug)


class SectionLink(APIView):
    @extend_schema(request=requests.LinkSerializer, responses=SECTION)
    def post(self, request: Request, id: int, slug: str) -> Response:
        """Put a citation of the evidence in place of a typed citation or a blank, or into a marked sentence."""
        section, link = access.section_for(user_of(request), id, slug), given(requests.LinkSerializer, request.data)
        if link["key"] is None:
            sections.dismiss(section, link["version"], link["offset"])
        else:
            paper = get_object_or_404(section.project.evidence, key=link["key"])
            sections.link(user_of(request), section, link["version"], link["offset"], paper)
        return _section(document_for(request, id), slug)


class Versions(GenericAPIView):
    @extend_schema(
        operation_id="plans_versions_list",
        parameters=[OpenApiParameter("section", str)],
        responses={200: replies.VersionSummarySerializer(many=True), 404: ErrorSerializer},
    )
    def get(self, request: Request, id: int) -> Response:
        """Every version of every section, or of one, newest first."""
        slug = request.query_params.get("section")
        found = history.History([s for s in plan_for(request, id).sections.all() if slug in (None, s.slug)])
        entries = found.entries(self.paginate_queryset(found.ids) or [])
        return self.get_paginated_response(replies.VersionSummarySerializer.of_each(entries))


def _version_of(project: Project, version: int) -> SectionVersion:
    return get_object_or_404(SectionVersion, section__project=project, pk=version)


class VersionDetail(APIView):
    @extend_schema(
        parameters=[OpenApiParameter("against", int, description="A version to compare with, instead of its parent.")],
        responses={200: replies.VersionSerializer, 404: ErrorSerializer},
    )
    def get(self, request: Request, id: int, version: int) -> Response:
        """A version, with what it changed."""
        document = document_for(request, id)
        found, asked = _version_of(document.project, version), request.query_params.get("against")
        against = _version_of(document.project, number(asked)) if asked else found.parent
        [entry] = history.History([found.section]).entries([found.pk])
        return Response(replies.version(document, entry, against.markdown if against else ""))


class VersionRestore(APIView):
    @extend_schema(request=None, responses=SECTION)
    def post(self, request: Request, id: int, version: int) -> Response:
        """Make its text current again, as a new version."""
        restored = sections.restore(user_of(request), _version_of(plan_for(request, id), version))
        return _section(document_for(request, id), restored.section.slug)


class CitationDetail(APIView):
    @extend_schema(request=requests.ConfirmSerializer, responses={200: replies.CitationSerializer, **ERRORS})
    def patch(self, request: Request, id: int, citation: int) -> Response:
        """Say that you checked the claim in the paper itself. It is then not doubtful; its verdict stays."""
        project = plan_for(request, id)
        found = get_object_or_404(Citation, evidence__project=project, pk=citation)
        sections.confirm_citation(user_of(request), found, **given(requests.ConfirmSerializer, request.data))
        found.refresh_from_db()
        found.evidence = project.evidence.get(pk=found.evidence_id)  # Read so, it is marked if it has been retracted.
        return Response(replies.CitationSerializer.of({"section": found.version.section.slug, "citation": found}))


class Blanks(GenericAPIView):
    @extend_schema(responses={200: replies.BlankSerializer(many=True), 404: ErrorSerializer})
    def get(self, request: Request, id: int) -> Response:
        """The open blanks."""
        found = blanks.in_sections(plan_for(request, id).sections.select_related("current"))
        return self.get_paginated_response(replies.BlankSerializer.of_each(self.paginate_queryset(found)))

    @extend_schema(request=requests.FillSerializer, responses={200: replies.FilledSerializer, **ERRORS})
    def post(self, request: Request, id: int) -> Response:
        """Fill blanks, wherever each stands."""
        project = plan_for(request, id)
        values = given(requests.FillSerializer, request.data)["values"]
        return Response(replies.FilledSerializer.of({"filled": blank_answers.fill(user_of(request), project, values)}))


class Design(APIView):
    @extend_schema(responses={200: requests.DesignSerializer, 404: ErrorSerializer})
    def get(self, request: Request, id: int) -> Response:
        """The study design, and the sections that its changes have left stale."""
        return _design(document_for(request, id))

    @extend_schema(request=requests.DesignSerializer, responses={200: requests.DesignSerializer, **ERRORS})
    def patch(self, request: Request, id: int) -> Response:
        """Change the design. No section's text changes."""
        project, changes = plan_for(request, id), given(requests.DesignSerializer, request.data)
        old = project.study_design
        changes = {name: text.clean(value) if isinstance(value, str) else value for name, value in changes.items()}
        if "aims" in changes:
            changes["aims"] = [Aim(**{name: text.clean(part) for name, part in aim.items()}) for aim in changes["aims"]]
        new = replace(old, **changes, duration_stated=old.duration_stated or "duration_months" in changes)
        design.change(project, new, user_of(request))
        return _design(document_for(request, id))

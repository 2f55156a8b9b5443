"""/api/v1/plans/"""

from django.http import HttpResponse
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from research_plans import access, services
from research_plans.api.replies import plans as replies
from research_plans.api.replies.sections import SectionSerializer, placed
from research_plans.api.sections import ERRORS, plan_for
from research_plans.citations.styles import catalogue
from research_plans.document.plan import Document
from research_plans.editing import presentation
from research_plans.exports import formats
from research_plans.forms.plan_request import GenerateSerializer, PresentationSerializer
from research_plans.models import Project
from research_plans.models.styles import offered_styles, styles_matching
from research_plans.models.templates import offered_templates
from shamra import text
from shamra.access import user_of
from shamra.api.errors import ErrorSerializer
from shamra.api.requests import checked, given

NOT_FOUND = {403: ErrorSerializer, 404: ErrorSerializer}


def start_plan(request: Request) -> Project:
    sent = checked(GenerateSerializer, request.data)
    earlier = sent.validated_data.get("project_id")
    return services.generate(user_of(request), sent.plan_request, Project.Origin.API, earlier)


def location(request: Request, project: Project) -> str:
    return request.build_absolute_uri(reverse("api-plan", args=[project.pk]))


def accepted(request: Request, project: Project) -> Response:
    return Response(replies.plan(project), 202, headers={"Location": location(request, project)})


class PlanList(GenericAPIView):
    @extend_schema(
        operation_id="plans_list",
        parameters=[OpenApiParameter("shared", bool, description="Those shared with the caller, instead.")],
        responses=replies.PlanSummarySerializer(many=True),
    )
    def get(self, request: Request) -> Response:
        """The caller's plans, newest first."""
        shared = request.query_params.get("shared", "").lower() in ("1", "true")
        page = self.paginate_queryset((access.shared_with if shared else access.plans_of)(user_of(request)))
        return self.get_paginated_response([replies.summary(project) for project in page or []])

    @extend_schema(
        request=GenerateSerializer, responses={202: replies.PlanSerializer, 400: ErrorSerializer, **NOT_FOUND}
    )
    def post(self, request: Request) -> Response:
        """Start a plan. Follow it at the `Location`."""
        return accepted(request, start_plan(request))


class PlanDetail(APIView):
    @extend_schema(responses={200: replies.PlanSerializer, **NOT_FOUND})
    def get(self, request: Request, id: int) -> Response:
        """The plan, as far as it is written."""
        return Response(replies.plan(plan_for(request, id)))

    @extend_schema(request=PresentationSerializer, responses={200: replies.PlanSerializer, **ERRORS})
    def patch(self, request: Request, id: int) -> Response:
        """Change the citation style or the cover. No model is called."""
        project, sent = plan_for(request, id), given(PresentationSerializer, request.data)
        presentation.change(project, sent.get("style"), sent.get("researcher"), sent.get("cover"))
        return Response(replies.plan(plan_for(request, id)))

    @extend_schema(responses={204: None, **NOT_FOUND})
    def delete(self, request: Request, id: int) -> Response:
        """Stop and delete the plan. Its usage rows stay."""
        services.delete(access.plan_for(user_of(request), id))
        return Response(status=204)


class PlanSections(GenericAPIView):
    @extend_schema(responses={200: SectionSerializer(many=True), **NOT_FOUND})
    def get(self, request: Request, id: int) -> Response:
        """The plan's sections, in order."""
        document = Document(plan_for(request, id))
        page = self.paginate_queryset([placed(document, part) for part in document.parts])
        return self.get_paginated_response(SectionSerializer.of_each(page))


class PlanExport(APIView):
    @extend_schema(
        parameters=[
            OpenApiParameter("extension", str, "path", enum=list(formats.FORMATS)),
            OpenApiParameter("statement", bool, description="Add the statement of AI use."),
            OpenApiParameter("claims", bool, description="Add an appendix of the claims and their passages."),
            OpenApiParameter("fields", str, enum=["zotero"], description="Make a Word file's citations Zotero fields."),
        ],
        responses={(200, "*/*"): OpenApiTypes.BINARY, 400: ErrorSerializer, 404: ErrorSerializer},
    )
    def get(self, request: Request, id: int, extension: str) -> HttpResponse:
        """The plan as a file, or with `bib` and `ris`, its references."""
        return formats.response(request, plan_for(request, id), extension)


class Templates(GenericAPIView):
    @extend_schema(responses=replies.TemplateSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The templates that a new plan can use."""
        page = self.paginate_queryset(list(offered_templates().values()))
        return self.get_paginated_response(replies.TemplateSerializer.of_each(page))


class Styles(GenericAPIView):
    @extend_schema(
        parameters=[OpenApiParameter("q", str, description="Words of a style's name or title.")],
        responses=replies.StyleSerializer(many=True),
    )
    def get(self, request: Request) -> Response:
        """The usual citation styles and the installation's own. With `q`, the first 200 of all that match."""
        query = text.one_line(request.query_params.get("q", "")[: catalogue.LONGEST_NAME])
        titles = styles_matching(query, 200) if query else offered_styles()
        page = self.paginate_queryset([{"id": name, "title": str(title)} for name, title in titles.items()])
        return self.get_paginated_response(replies.StyleSerializer.of_each(page))


class Estimate(APIView):
    @extend_schema(
        request=GenerateSerializer, responses={200: replies.EstimateSerializer, 400: ErrorSerializer, **NOT_FOUND}
    )
    def post(self, request: Request) -> Response:
        """What a new plan with these choices would probably use. No model is called."""
        sent = checked(GenerateSerializer, request.data)
        estimate = services.estimate(user_of(request), sent.plan_request, sent.validated_data.get("project_id"))
        return Response(replies.EstimateSerializer.of(estimate))


class PlanCancel(APIView):
    @extend_schema(request=None, responses={200: replies.PlanSerializer, **NOT_FOUND})
    def post(self, request: Request, id: int) -> Response:
        """Stop the work, keeping the finished sections."""
        services.cancel(access.plan_for(user_of(request), id))
        return Response(replies.plan(access.plan_for(user_of(request), id)))


class PlanRetry(APIView):
    @extend_schema(request=None, responses={202: replies.PlanSerializer, 409: ErrorSerializer, **NOT_FOUND})
    def post(self, request: Request, id: int) -> Response:
        """Do what a failed or cancelled plan still lacks, or the checks that failed in a finished one."""
        return accepted(request, services.retry(access.plan_for(user_of(request), id)))

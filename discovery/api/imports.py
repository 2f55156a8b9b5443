import io
from datetime import datetime

from django.core.exceptions import TooManyFilesSent
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, views
from rest_framework.exceptions import ParseError, UnsupportedMediaType
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from discovery import access
from discovery.formats.import_report import ImportedFile
from discovery.library import uploads
from discovery.models import Import
from shamra.access import user_of
from shamra.api.errors import ErrorSerializer
from shamra.api.parsers import JSONParser
from shamra.api.requests import given
from shamra.api.shapes import Fallible, Json, field
from shamra.errors import BadInput
from shamra.runs.failures import problem_of


class ImportSerializer(Fallible):
    id = field(int, "upload.pk")
    status = field(str, "upload.status", "`waiting`, `running`, `done`, `failed` or `cancelled`.")
    percent = field(int, "upload.percent")
    library = field(str, lambda it: "shared" if it.upload.shared else "own")
    created_at = field(datetime, "upload.created_at")
    files = field(list[ImportedFile], lambda it: [report.as_json() for report in it.reports])
    possible_duplicates = field(int, lambda it: sum(report.possible_duplicates for report in it.reports))

    @classmethod
    def of(cls, upload: Import, /) -> Json:
        problem = problem_of(upload.run) if upload.run and upload.can_resume else None
        return super().of({"upload": upload, "reports": upload.reports, "problem": problem})


class NewImportSerializer(serializers.Serializer):
    file = serializers.ListField(child=serializers.FileField(allow_empty_file=True), required=False)
    dois = serializers.ListField(child=serializers.CharField(allow_blank=True), required=False)
    library = serializers.ChoiceField(["own", "shared"], default="own", help_text="`shared` is for administrators.")


def _accepted(upload: Import) -> Response:
    return Response(ImportSerializer.of(upload), 202, headers={"Location": reverse("api-import", args=[upload.pk])})


class ImportList(generics.GenericAPIView):
    serializer_class = ImportSerializer
    parser_classes = [MultiPartParser, JSONParser]

    @extend_schema(responses=ImportSerializer(many=True))
    def get(self, request: Request) -> Response:
        page = self.paginate_queryset(access.imports_of(user_of(request)))
        return self.get_paginated_response(ImportSerializer.of_each(page))

    @extend_schema(
        request=NewImportSerializer, responses={202: ImportSerializer, 400: ErrorSerializer, 403: ErrorSerializer}
    )
    def post(self, request: Request) -> Response:
        """Import files, or look DOIs up, in the background."""
        advice = _("Send up to 100 files as multipart/form-data in `file`, or a JSON object with a list in `dois`.")
        try:
            sent = given(NewImportSerializer, request.data)
        except (ParseError, TooManyFilesSent, UnsupportedMediaType):
            raise BadInput("parse_error", _("This request could not be accepted."), advice) from None
        user, dois, shared = user_of(request), sent.get("dois"), sent["library"] == "shared"
        files = [
            (file.name or "", file.file or io.BytesIO()) for _field, some in request.FILES.lists() for file in some
        ]
        if bool(files) == bool(dois):
            raise BadInput("invalid_input", _("An import takes either files or DOIs."), advice)
        if dois:
            return _accepted(uploads.start_with_dois(user, "\n".join(dois), shared=shared))
        return _accepted(uploads.start(user, files, shared=shared))


def _own(request: Request, pk: int) -> Import:
    return get_object_or_404(access.imports_of(user_of(request)), pk=pk)


class ImportDetail(views.APIView):
    @extend_schema(responses={200: ImportSerializer, 404: ErrorSerializer})
    def get(self, request: Request, pk: int) -> Response:
        return Response(ImportSerializer.of(_own(request, pk)))

    @extend_schema(responses={204: None, 404: ErrorSerializer})
    def delete(self, request: Request, pk: int) -> Response:
        """Stop it and drop its report. The papers that it added stay."""
        uploads.forget(_own(request, pk))
        return Response(status=204)


class ImportRetry(views.APIView):
    @extend_schema(request=None, responses={202: ImportSerializer, 404: ErrorSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Go on with an import that was stopped."""
        uploads.resume(upload := _own(request, pk))
        return _accepted(upload)

from typing import Any

from django import forms
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from discovery import access
from discovery.forms.filters import FilterForm
from discovery.forms.paper import PaperForm, typed
from discovery.library import downloads, services
from discovery.library.lists import LONGEST_QUERY, Listing
from discovery.matching.reasons import LINKED
from discovery.models import Paper
from discovery.records.record import WORK_TYPES
from discovery.serializers import PaperSerializer
from shamra.access import user_of
from shamra.api.errors import ErrorSerializer, invalid_input

OPTIONAL: dict[str, Any] = {"required": False, "allow_blank": True, "allow_null": True}


class CopySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    reason = serializers.CharField()
    explanation = serializers.CharField()
    record = PaperSerializer()


class PaperDetailSerializer(PaperSerializer):
    library = serializers.ChoiceField(["own", "shared"])
    copies = CopySerializer(many=True)


class PaperQuerySerializer(serializers.Serializer):
    """Describes `FilterForm` for the schema."""

    q = serializers.CharField(required=False, allow_blank=True, max_length=LONGEST_QUERY)
    library = serializers.ChoiceField(["own", "shared"], required=False)
    language = serializers.ChoiceField(["ar", "en"], required=False, help_text="`en` stands for all but Arabic.")
    type = serializers.ChoiceField(WORK_TYPES, required=False)
    year_from = serializers.IntegerField(required=False)
    year_to = serializers.IntegerField(required=False)
    import_id = serializers.IntegerField(required=False)


class TypedPaperSerializer(serializers.Serializer):
    """Checks the JSON's types. `PaperForm` checks the values, as it does for the page."""

    title = serializers.CharField()
    authors = serializers.ListField(child=serializers.CharField(), required=False, allow_null=True)
    keywords = serializers.ListField(child=serializers.CharField(), required=False, allow_null=True)
    year = serializers.CharField(**OPTIONAL, help_text="Gregorian or Hijri, as a number or as text.")
    type = serializers.ChoiceField(WORK_TYPES, **OPTIONAL)
    degree = serializers.CharField(**OPTIONAL, help_text="Of a thesis: masters or doctoral.")
    venue = serializers.CharField(**OPTIONAL)
    volume = serializers.CharField(**OPTIONAL)
    issue = serializers.CharField(**OPTIONAL)
    pages = serializers.CharField(**OPTIONAL)
    publisher = serializers.CharField(**OPTIONAL)
    doi = serializers.CharField(**OPTIONAL)
    url = serializers.CharField(**OPTIONAL)
    abstract = serializers.CharField(**OPTIONAL)
    retracted = serializers.BooleanField(required=False)


def _check(form: forms.Form) -> None:
    if not form.is_valid():
        raise invalid_input({name: list(errors) for name, errors in form.errors.items()})


def _listing(request: Request) -> Listing:
    _check(filters := FilterForm(request.query_params))
    return filters.listing(user_of(request).pk)


def _form(request: Request, before: dict[str, Any]) -> PaperForm:
    sent = TypedPaperSerializer(data=request.data, partial=bool(before))
    sent.is_valid(raise_exception=True)
    values = {
        name: "\n".join(value) if isinstance(value, list) else value for name, value in sent.validated_data.items()
    }
    _check(form := PaperForm(before | values))
    return form


def detail_of(paper: Paper) -> dict[str, Any]:
    copies = [
        {"id": copy.pk, "reason": copy.reason, "explanation": LINKED[copy.reason], "record": copy.record.as_json()}
        for copy in paper.copies.all()
    ]
    return paper.record.as_json() | {"library": "own" if paper.owner_id else "shared", "copies": copies}


class PaperList(generics.GenericAPIView):
    serializer_class = PaperSerializer

    @extend_schema(
        parameters=[PaperQuerySerializer],
        responses={200: PaperSerializer(many=True), 400: ErrorSerializer, 503: ErrorSerializer},
    )
    def get(self, request: Request) -> Response:
        """The caller's and the shared library. With `q`, the best 1,000 by text relevance alone."""
        listing: Any = _listing(request)
        page: Any = self.paginate_queryset(listing)
        response = self.get_paginated_response([record.as_json(score) for record, score in page])
        if listing.warnings:
            response.data["warnings"] = listing.warnings
        return response

    @extend_schema(
        request=TypedPaperSerializer,
        responses={200: PaperDetailSerializer, 201: PaperDetailSerializer, 400: ErrorSerializer},
    )
    def post(self, request: Request) -> Response:
        """Add one paper to the caller's library. 200 if it was there already."""
        outcome = services.add_record(_form(request, {}).record, user_of(request).pk)
        paper = Paper.objects.get(pk=outcome.paper_ids[0])
        headers = {"Location": reverse("api-paper", args=[paper.pk])}
        return Response(detail_of(paper), 201 if outcome.added else 200, headers=headers)


class PaperDetail(views.APIView):
    @extend_schema(responses={200: PaperDetailSerializer, 404: ErrorSerializer})
    def get(self, request: Request, pk: int) -> Response:
        return Response(detail_of(get_object_or_404(access.papers_of(user_of(request).pk), pk=pk)))

    @extend_schema(
        request=TypedPaperSerializer,
        responses={200: PaperDetailSerializer, 400: ErrorSerializer, 404: ErrorSerializer},
    )
    def patch(self, request: Request, pk: int) -> Response:
        """Correct some fields. No later import overwrites them."""
        paper = get_object_or_404(access.changeable_by(user_of(request)), pk=pk)
        services.correct(paper, _form(request, typed(paper.record)).corrections(paper.record))
        return self.get(request, pk)

    @extend_schema(responses={204: None, 404: ErrorSerializer})
    def delete(self, request: Request, pk: int) -> Response:
        changeable = access.changeable_by(user_of(request))
        services.delete(changeable.filter(pk=get_object_or_404(changeable, pk=pk).pk))
        return Response(status=204)


class PaperExport(views.APIView):
    @extend_schema(parameters=[PaperQuerySerializer], responses={(200, "*/*"): OpenApiTypes.STR, 400: ErrorSerializer})
    def get(self, request: Request, extension: str) -> HttpResponseBase:
        """What the list would give, as `ris`, `bib`, `csv` or `json` (CSL-JSON)."""
        return downloads.as_file(_listing(request).chosen(), extension)

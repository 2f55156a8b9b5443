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
from discovery.forms.paper import DETAILS, PaperForm, typed, typed_date
from discovery.library import downloads, services
from discovery.library.lists import LONGEST_QUERY, Listing
from discovery.matching.reasons import LINKED
from discovery.models import Paper
from discovery.records import dates
from discovery.records.record import ROLES, WORK_TYPES, Record
from discovery.serializers import PaperSerializer
from shamra.access import user_of
from shamra.api.errors import ErrorSerializer, invalid_input
from shamra.api.requests import given
from shamra.api.shapes import Shape, field

OPTIONAL: dict[str, Any] = {"required": False, "allow_blank": True, "allow_null": True}


class CopySerializer(Shape):
    id = field(int)
    reason = field(str)
    explanation = field(str, lambda copy: LINKED[copy.reason])
    record = field(PaperSerializer, lambda it: it)


class PaperDetailSerializer(PaperSerializer):
    library = field(serializers.ChoiceField(["own", "shared"]), lambda paper: "own" if paper.owner_id else "shared")
    copies = field(list[CopySerializer], lambda paper: paper.copies.all())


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

    title = serializers.CharField(required=False, help_text="It may hold <i>, <sup> and <sub>. A law may have none.")
    authors = serializers.ListField(child=serializers.CharField(), required=False, allow_null=True)
    editors = serializers.ListField(child=serializers.CharField(), required=False, allow_null=True)
    translators = serializers.ListField(child=serializers.CharField(), required=False, allow_null=True)
    cut_short = serializers.ListField(child=serializers.ChoiceField(ROLES), required=False)
    keywords = serializers.ListField(child=serializers.CharField(), required=False, allow_null=True)
    year = serializers.CharField(**OPTIONAL, help_text="Gregorian or Hijri, as a number or as text, or a whole date.")
    month = serializers.IntegerField(required=False, allow_null=True, min_value=1, max_value=12)
    day = serializers.IntegerField(required=False, allow_null=True, min_value=1, max_value=31)
    in_press = serializers.BooleanField(required=False)
    type = serializers.ChoiceField(WORK_TYPES, **OPTIONAL)
    degree = serializers.CharField(**OPTIONAL, help_text="Of a thesis: masters or doctoral.")
    doi = serializers.CharField(**OPTIONAL)
    url = serializers.CharField(**OPTIONAL)
    abstract = serializers.CharField(**OPTIONAL)
    other_title = serializers.CharField(**OPTIONAL)
    other_abstract = serializers.CharField(**OPTIONAL)
    retracted = serializers.BooleanField(required=False)

    def get_fields(self) -> dict[str, serializers.Field]:
        return {name: serializers.CharField(**OPTIONAL) for name in DETAILS} | super().get_fields()


def _check(form: forms.Form) -> None:
    if not form.is_valid():
        raise invalid_input({name: list(errors) for name, errors in form.errors.items()})


def _listing(request: Request) -> Listing:
    _check(filters := FilterForm(request.query_params))
    return filters.listing(user_of(request).pk)


def _form(request: Request, before: Record | None = None) -> PaperForm:
    sent = given(TypedPaperSerializer, request.data, partial=bool(before))
    values = typed(before) if before else {}
    values |= {name: "\n".join(value) if isinstance(value, list) else value for name, value in sent.items()}
    for role in ROLES if "cut_short" in sent else ():
        names = (values.get(role) or "").removesuffix("et al.").strip()
        values[role] = f"{names}\net al." if names and role in sent["cut_short"] else names
    if sent.keys() & {"month", "day", "in_press"}:  # The form has the whole date in one field.
        year, hijri = dates.years(values.get("year") or "")
        month, day, in_press = (sent.get(name, getattr(before, name, None)) for name in ("month", "day", "in_press"))
        if year or not sent.get("year"):
            values["year"] = typed_date(hijri or year, month, month and day, bool(in_press)) + f" / {year}" * bool(
                hijri
            )
    _check(form := PaperForm(values))
    return form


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
        outcome = services.add_record(_form(request).record, user_of(request).pk)
        paper = Paper.objects.get(pk=outcome.paper_ids[0])
        headers = {"Location": reverse("api-paper", args=[paper.pk])}
        return Response(PaperDetailSerializer.of(paper), 201 if outcome.added else 200, headers=headers)


class PaperDetail(views.APIView):
    @extend_schema(responses={200: PaperDetailSerializer, 404: ErrorSerializer})
    def get(self, request: Request, pk: int) -> Response:
        return Response(PaperDetailSerializer.of(get_object_or_404(access.papers_of(user_of(request).pk), pk=pk)))

    @extend_schema(
        request=TypedPaperSerializer,
        responses={200: PaperDetailSerializer, 400: ErrorSerializer, 404: ErrorSerializer},
    )
    def patch(self, request: Request, pk: int) -> Response:
        """Correct some fields. No later import overwrites them."""
        paper = get_object_or_404(access.changeable_by(user_of(request)), pk=pk)
        services.correct(paper, _form(request, paper.record).corrections(paper.record))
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

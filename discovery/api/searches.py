from typing import Any

from django.db.models import Count, OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, views
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from discovery import access
from discovery.forms import requests
from discovery.models import Hit, Search
from discovery.reports import downloads, replies
from discovery.reports.replies import HitSerializer, SearchSerializer, SearchSummarySerializer
from discovery.screening import decisions
from discovery.searches import protocol, services
from discovery.serializers import ChosenHitsSerializer
from shamra.access import user_of
from shamra.api.errors import ErrorSerializer
from shamra.api.parsers import JSONParser
from shamra.api.requests import OPTIONAL, given

ERRORS = {400: ErrorSerializer, 404: ErrorSerializer}


class NewSearchSerializer(serializers.Serializer):
    """Checks the JSON's types. `SearchForm` checks the values, as it does for the page."""

    query = serializers.CharField(required=False)
    years = serializers.CharField(**OPTIONAL, allow_blank=True, help_text="As `2020-2026`, `2020-` or `2020`.")
    year_range = serializers.CharField(**OPTIONAL, allow_blank=True, help_text="Another name for `years`.")
    year_from = serializers.IntegerField(**OPTIONAL, help_text="With `year_to`, in place of `years`.")
    year_to = serializers.IntegerField(**OPTIONAL)
    limit = serializers.IntegerField(**OPTIONAL)
    venue = serializers.ChoiceField(["all", "journal", "conference"], **OPTIONAL)
    sources = serializers.ListField(child=serializers.CharField(allow_blank=True), **OPTIONAL)
    citation_network = serializers.BooleanField(**OPTIONAL, default=None)
    refine_from = serializers.CharField(**OPTIONAL, help_text="A search's id, or `last`.")
    preregister = serializers.BooleanField(required=False)
    protocol = serializers.JSONField(**OPTIONAL, help_text="Makes the search systematic.")
    file = serializers.ListField(child=serializers.FileField(), required=False)


class ScreeningSerializer(serializers.Serializer):
    stage = serializers.ChoiceField(["screening", "full_text"], default="screening")
    decision = serializers.ChoiceField(["include", "exclude", "not_retrieved"], allow_null=True)
    reason = serializers.CharField(allow_blank=True, max_length=300, default="")
    study = serializers.CharField(allow_blank=True, max_length=200, required=False)


def own_search(request: Request, pk: int) -> Search:
    return get_object_or_404(access.searches_of(user_of(request)), pk=pk)


def _accepted(search: Search) -> Response:
    return Response(replies.summary(search), 202, headers={"Location": reverse("api-search", args=[search.pk])})


class SearchList(generics.GenericAPIView):
    serializer_class = SearchSummarySerializer
    parser_classes = [JSONParser, MultiPartParser]

    @extend_schema(responses=SearchSummarySerializer(many=True))
    def get(self, request: Request) -> Response:
        ranked = Hit.objects.filter(search=OuterRef("pk"), rank__isnull=False).order_by().values("search")
        total = Subquery(ranked.annotate(total=Count("pk")).values("total"))
        searches = access.listed_searches_of(user_of(request)).annotate(total=total)
        searches = searches.prefetch_related("source_queries")
        page: Any = self.paginate_queryset(searches)
        return self.get_paginated_response([replies.summary(search, search.total or 0) for search in page])

    @extend_schema(request=NewSearchSerializer, responses={202: SearchSummarySerializer, 400: ErrorSerializer})
    def post(self, request: Request) -> Response:
        sent = given(NewSearchSerializer, request.data)
        ends = f"{sent.get('year_from') or ''}-{sent.get('year_to') or ''}"
        sent.setdefault("years", sent.get("year_range", None if ends == "-" else ends))
        systematic = sent.get("preregister") or sent.get("protocol") is not None
        stated = protocol.from_values(sent.get("protocol") or {}) if systematic else None
        if sent.get("sources"):  # In a multipart request, one empty part stands for none.
            sent["sources"] = list(filter(None, sent["sources"]))
        files = [services.read_source(file.name, file.file) for file in sent.pop("file", [])]
        return _accepted(requests.start(user_of(request), sent, stated, files))


class SearchDetail(views.APIView):
    @extend_schema(responses={200: SearchSerializer, 404: ErrorSerializer})
    def get(self, request: Request, pk: int) -> Response:
        return Response(replies.detail(own_search(request, pk), request.build_absolute_uri))

    @extend_schema(responses={204: None, 404: ErrorSerializer})
    def delete(self, request: Request, pk: int) -> Response:
        services.delete(own_search(request, pk))
        return Response(status=204)


class HitList(generics.GenericAPIView):
    serializer_class = HitSerializer

    @extend_schema(responses={200: HitSerializer(many=True), 404: ErrorSerializer})
    def get(self, request: Request, pk: int) -> Response:
        """The search's results, best first."""
        page = self.paginate_queryset(own_search(request, pk).shown_results)
        return self.get_paginated_response(HitSerializer.of_each(page))


class SearchDownload(views.APIView):
    @extend_schema(responses={(200, "*/*"): OpenApiTypes.STR, 404: ErrorSerializer})
    def get(self, request: Request, pk: int, name: str, extension: str) -> HttpResponse:
        """`results.json`, `results.ris`, `results.csv`, `gaps.md`, `strategy.md`, `protocol.md` or `flow.svg`."""
        name = "results" if name == "export" else name
        return downloads.download(own_search(request, pk), f"{name}.{extension}")


class Rerun(views.APIView):
    @extend_schema(request=None, responses={202: SearchSummarySerializer, **ERRORS})
    def post(self, request: Request, pk: int) -> Response:
        """A new search with the same request, in which new papers are marked."""
        return _accepted(services.run_again(own_search(request, pk)))


class Retry(views.APIView):
    @extend_schema(request=None, responses={202: SearchSummarySerializer, 409: ErrorSerializer, **ERRORS})
    def post(self, request: Request, pk: int) -> Response:
        return _accepted(services.retry(own_search(request, pk)))


class Cancel(views.APIView):
    @extend_schema(request=None, responses={200: SearchSummarySerializer, **ERRORS})
    def post(self, request: Request, pk: int) -> Response:
        services.cancel(own_search(request, pk))
        return Response(replies.summary(own_search(request, pk)))


class Chain(views.APIView):
    @extend_schema(
        request=ChosenHitsSerializer, responses={202: SearchSummarySerializer, 409: ErrorSerializer, **ERRORS}
    )
    def post(self, request: Request, pk: int) -> Response:
        """Follow the citations of these results, or of the top 10."""
        return _accepted(
            services.follow_citations(own_search(request, pk), given(ChosenHitsSerializer, request.data)["hit_ids"])
        )


class GapTest(views.APIView):
    @extend_schema(request=None, responses={202: SearchSummarySerializer, **ERRORS})
    def post(self, request: Request, pk: int, gap: int) -> Response:
        return _accepted(services.search_gap(own_search(request, pk), gap))


class Screening(views.APIView):
    @extend_schema(request=ScreeningSerializer, responses={200: HitSerializer, 409: ErrorSerializer, **ERRORS})
    def post(self, request: Request, pk: int, hit_id: int) -> Response:
        """A null decision takes the earlier one back."""
        results, sent = own_search(request, pk).results, given(ScreeningSerializer, request.data)
        hit = get_object_or_404(results, pk=hit_id)
        decisions.decide(hit, sent["stage"], sent["decision"] or "", sent["reason"], sent.get("study"))
        return Response(HitSerializer.of(results.get(pk=hit_id)))

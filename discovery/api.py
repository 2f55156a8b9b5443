from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from discovery.listing import LONGEST_QUERY, Listing
from shamra.accounts.access import user_of
from shamra.api.errors import ErrorSerializer


class PaperSerializer(serializers.Serializer):
    """Describes `Record.as_json` for the schema."""

    paper_id = serializers.CharField()
    source = serializers.CharField()  # type: ignore[assignment]
    source_id = serializers.CharField(allow_null=True)
    title = serializers.CharField()
    authors = serializers.ListField(child=serializers.CharField())
    year = serializers.IntegerField(allow_null=True)
    hijri_year = serializers.IntegerField(allow_null=True)
    type = serializers.CharField(allow_null=True)
    venue = serializers.CharField(allow_null=True)
    venue_tier = serializers.CharField(allow_null=True)
    volume = serializers.CharField(allow_null=True)
    issue = serializers.CharField(allow_null=True)
    pages = serializers.CharField(allow_null=True)
    publisher = serializers.CharField(allow_null=True)
    citations = serializers.IntegerField(allow_null=True)
    doi = serializers.CharField(allow_null=True)
    abstract = serializers.CharField(allow_null=True)
    url = serializers.CharField(allow_null=True)
    keywords = serializers.ListField(child=serializers.CharField())
    language = serializers.CharField()
    retracted = serializers.BooleanField()
    fictional = serializers.BooleanField()
    relevance_score = serializers.FloatField(allow_null=True)


class PaperQuerySerializer(serializers.Serializer):
    q = serializers.CharField(required=False, allow_blank=True, max_length=LONGEST_QUERY)


class PaperList(generics.GenericAPIView):
    """The caller's and the shared library. With `q`, the best 1,000 by text relevance alone."""

    serializer_class = PaperSerializer

    @extend_schema(parameters=[PaperQuerySerializer], responses={200: PaperSerializer(many=True), 400: ErrorSerializer})
    def get(self, request: Request) -> Response:
        query = PaperQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        listing: Any = Listing(user_of(request).pk, query.validated_data.get("q", ""))
        page: Any = self.paginate_queryset(listing)
        return self.get_paginated_response([record.as_json(score) for record, score in page])

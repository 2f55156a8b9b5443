from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import generics, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from discovery import access
from discovery.api.searches import ERRORS, own_search, sent_in
from discovery.models import Acquisition
from discovery.reports import downloads
from discovery.screening import decisions
from discovery.serializers import ChosenHitsSerializer, PaperSerializer
from shamra.access import user_of


class AcquisitionStatusSerializer(serializers.Serializer):
    status = serializers.ChoiceField(Acquisition.STATUSES)


class AcquisitionSerializer(PaperSerializer, AcquisitionStatusSerializer):
    id = serializers.IntegerField()
    open_access_url = serializers.CharField(allow_null=True)


class Enqueue(views.APIView):
    @extend_schema(
        request=ChosenHitsSerializer,
        responses={200: inline_serializer("Queued", {"added": serializers.IntegerField()}), **ERRORS},
    )
    def post(self, request: Request, pk: int) -> Response:
        """Add these results to the caller's acquisition queue."""
        hits = own_search(request, pk).chosen(sent_in(request, ChosenHitsSerializer)["hit_ids"])
        return Response({"added": decisions.enqueue(user_of(request), list(hits))})


class AcquisitionList(generics.GenericAPIView):
    serializer_class = AcquisitionSerializer

    @extend_schema(responses=AcquisitionSerializer(many=True))
    def get(self, request: Request) -> Response:
        page: Any = self.paginate_queryset(access.queue_of(user_of(request)))
        return self.get_paginated_response([item.as_json() for item in page])


class AcquisitionDetail(views.APIView):
    @extend_schema(request=AcquisitionStatusSerializer, responses={200: AcquisitionSerializer, **ERRORS})
    def patch(self, request: Request, pk: int) -> Response:
        item = get_object_or_404(access.queue_of(user_of(request)), pk=pk)
        item.status = sent_in(request, AcquisitionStatusSerializer)["status"]
        Acquisition.objects.filter(pk=pk).update(status=item.status)
        return Response(item.as_json())

    @extend_schema(responses={204: None, **ERRORS})
    def delete(self, request: Request, pk: int) -> Response:
        get_object_or_404(access.queue_of(user_of(request)), pk=pk).delete()
        return Response(status=204)


class AcquisitionExport(views.APIView):
    @extend_schema(responses={(200, "*/*"): OpenApiTypes.STR})
    def get(self, request: Request, extension: str) -> HttpResponse:
        """As `json` or `ris`."""
        return downloads.download_queue(access.queue_of(user_of(request)), extension)

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from discovery import access
from discovery.api.searches import ERRORS, own_search
from discovery.models import Acquisition
from discovery.reports import downloads
from discovery.reports.replies import AcquisitionSerializer
from discovery.screening import decisions
from discovery.serializers import ChosenHitsSerializer
from shamra.access import user_of
from shamra.api.requests import given
from shamra.api.shapes import Shape, field


class AcquisitionStatusSerializer(serializers.Serializer):
    status = serializers.ChoiceField(Acquisition.STATUSES)


class QueuedSerializer(Shape):
    added = field(int)


class Enqueue(views.APIView):
    @extend_schema(request=ChosenHitsSerializer, responses={200: QueuedSerializer, **ERRORS})
    def post(self, request: Request, pk: int) -> Response:
        """Add these results to the caller's acquisition queue."""
        hits = own_search(request, pk).chosen(given(ChosenHitsSerializer, request.data)["hit_ids"])
        return Response(QueuedSerializer.of({"added": decisions.enqueue(user_of(request), list(hits))}))


class AcquisitionList(generics.GenericAPIView):
    serializer_class = AcquisitionSerializer

    @extend_schema(responses=AcquisitionSerializer(many=True))
    def get(self, request: Request) -> Response:
        page = self.paginate_queryset(access.queue_of(user_of(request)))
        return self.get_paginated_response(AcquisitionSerializer.of_each(page))


class AcquisitionDetail(views.APIView):
    @extend_schema(request=AcquisitionStatusSerializer, responses={200: AcquisitionSerializer, **ERRORS})
    def patch(self, request: Request, pk: int) -> Response:
        item = get_object_or_404(access.queue_of(user_of(request)), pk=pk)
        item.status = given(AcquisitionStatusSerializer, request.data)["status"]
        Acquisition.objects.filter(pk=pk).update(status=item.status)
        return Response(AcquisitionSerializer.of(item))

    @extend_schema(responses={204: None, **ERRORS})
    def delete(self, request: Request, pk: int) -> Response:
        get_object_or_404(access.queue_of(user_of(request)), pk=pk).delete()
        return Response(status=204)


class AcquisitionExport(views.APIView):
    @extend_schema(responses={(200, "*/*"): OpenApiTypes.STR})
    def get(self, request: Request, extension: str) -> HttpResponse:
        """As `json` or `ris`."""
        return downloads.download_queue(access.queue_of(user_of(request)), extension)

from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from discovery import access
from discovery.api.papers import PaperDetailSerializer
from discovery.library import services
from discovery.matching.reasons import DOUBTFUL
from discovery.serializers import PaperSerializer
from shamra.access import user_of
from shamra.api.errors import ErrorSerializer
from shamra.api.requests import given
from shamra.api.shapes import Shape, field


class PairSerializer(Shape):
    id = field(int)
    reason = field(str)
    explanation = field(str, lambda pair: DOUBTFUL[pair.reason])
    papers = field(list[PaperSerializer], lambda pair: [pair.first, pair.second])


class DecisionSerializer(serializers.Serializer):
    same = serializers.BooleanField()


class PairList(generics.GenericAPIView):
    serializer_class = PairSerializer

    @extend_schema(responses=PairSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Pairs of papers that may be one work."""
        waiting = access.pairs_for(user_of(request)).filter(kept_apart=False).select_related("first", "second")
        return self.get_paginated_response(PairSerializer.of_each(self.paginate_queryset(waiting)))


class Decision(views.APIView):
    @extend_schema(request=DecisionSerializer, responses={204: None, 400: ErrorSerializer, 404: ErrorSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Merge the pair, or keep it apart for good."""
        pair = get_object_or_404(access.pairs_for(user_of(request)).select_related("first"), pk=pk)
        services.decide(pair, **given(DecisionSerializer, request.data))
        return Response(status=204)


class Unlink(views.APIView):
    @extend_schema(request=None, responses={201: PaperDetailSerializer, 404: ErrorSerializer})
    def post(self, request: Request, pk: int, copy_id: int) -> Response:
        """Make a linked record a paper of its own."""
        paper = get_object_or_404(access.changeable_by(user_of(request)), pk=pk)
        if not (freed := services.unlink(get_object_or_404(paper.copies, pk=copy_id))):
            raise Http404
        return Response(PaperDetailSerializer.of(freed), 201)

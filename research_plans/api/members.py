"""/api/v1/plans/{id}/: members and links."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from research_plans import access
from research_plans.api.replies.plans import PlanSummarySerializer, summary
from research_plans.api.sections import ERRORS, plan_for
from research_plans.collaboration import members
from research_plans.models import Link, roles
from shamra.access import user_of
from shamra.api.requests import OPTIONAL, Choice, Text, given


class RoleSerializer(s.Serializer):
    role = Choice(list(roles.GRANTABLE))


class MemberSerializer(RoleSerializer):
    id = s.IntegerField(read_only=True)
    user = Text(max_length=150, help_text="A user name.")
    created_at = s.DateTimeField(read_only=True)


class LinkToPlanSerializer(s.Serializer):
    id = s.IntegerField(read_only=True)
    role = Choice([roles.READER, *roles.GRANTABLE], help_text="`reader` needs no account. The others invite one.")
    expires_at = s.DateTimeField(help_text="An invitation's is in 14 days, unless given.", **OPTIONAL)
    url = s.SerializerMethodField()
    token = s.CharField(read_only=True)
    has_expired = s.BooleanField(read_only=True)

    def get_url(self, link: Link) -> str:
        return str(self.context["request"].build_absolute_uri(link.get_absolute_url()))


class _Listing(GenericAPIView):
    def listed(self, rows: Any) -> Response:
        return self.get_paginated_response(self.get_serializer(self.paginate_queryset(rows), many=True).data)


class Members(_Listing):
    serializer_class = MemberSerializer

    @extend_schema(responses={200: MemberSerializer(many=True), **ERRORS})
    def get(self, request: Request, id: int) -> Response:
        """Those with whom the plan is shared."""
        return self.listed(plan_for(request, id).members.select_related("user"))

    @extend_schema(responses={201: MemberSerializer, **ERRORS})
    def post(self, request: Request, id: int) -> Response:
        """Share it with a user, or change their role."""
        project, sent = plan_for(request, id, roles.OWNER), given(MemberSerializer, request.data)
        return Response(MemberSerializer(members.share(project, sent["user"], sent["role"])).data, 201)


class MemberDetail(APIView):
    @extend_schema(request=RoleSerializer, responses={200: MemberSerializer, **ERRORS})
    def patch(self, request: Request, id: int, member: int) -> Response:
        """Change the role."""
        found = get_object_or_404(plan_for(request, id, roles.OWNER).members, pk=member)
        changed = members.change_role(found.project, found.pk, given(RoleSerializer, request.data)["role"])
        return Response(MemberSerializer(changed).data)

    @extend_schema(responses={204: None, **ERRORS})
    def delete(self, request: Request, id: int, member: int) -> Response:
        """The owner removes anyone, and a member can leave."""
        project = plan_for(request, id, roles.VIEWER)
        found = get_object_or_404(project.members, pk=member)
        if found.user_id != user_of(request).pk:
            access.require(project, roles.OWNER)
        members.remove(project, found.user_id)
        return Response(status=204)


class Links(_Listing):
    serializer_class = LinkToPlanSerializer

    @extend_schema(responses={200: LinkToPlanSerializer(many=True), **ERRORS})
    def get(self, request: Request, id: int) -> Response:
        """Read-only links, and invitations that are not yet used."""
        return self.listed(access.plan_for(user_of(request), id).links.all())

    @extend_schema(responses={201: LinkToPlanSerializer, **ERRORS})
    def post(self, request: Request, id: int) -> Response:
        """Make one."""
        project, sent = access.plan_for(user_of(request), id), given(LinkToPlanSerializer, request.data)
        return Response(self.get_serializer(members.make_link(project, sent["role"], sent.get("expires_at"))).data, 201)


class LinkDetail(APIView):
    @extend_schema(responses={204: None, **ERRORS})
    def delete(self, request: Request, id: int, link: int) -> Response:
        """Revoke it."""
        project = access.plan_for(user_of(request), id)
        members.revoke(project, get_object_or_404(project.links, pk=link).pk)
        return Response(status=204)


class Invitation(APIView):
    @extend_schema(request=None, responses={200: PlanSummarySerializer, **ERRORS})
    def post(self, request: Request, token: str) -> Response:
        """Accept an invitation."""
        return Response(summary(members.accept(user_of(request), token)))

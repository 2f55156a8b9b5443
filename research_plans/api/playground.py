"""The routes that answer only when the work is done: /api/playground/, and a plan from a search."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from research_plans import access, services
from research_plans.api.plans import accepted, location, start_plan
from research_plans.api.replies.plans import ClarificationsSerializer, PlanSerializer, plan
from research_plans.forms.plan_request import FromSearchSerializer, GenerateSerializer, InitiateSerializer
from research_plans.models import Project
from research_plans.pipeline.from_search import ChosenPapers
from shamra.access import user_of
from shamra.api.errors import ErrorSerializer
from shamra.api.requests import checked
from shamra.errors import Problem
from shamra.runs.execution import wait_for

LONGEST_WAIT = 20 * 60
ERRORS = dict.fromkeys((400, 404, 409, 502, 503, 504), ErrorSerializer)

waiting_room = threading.BoundedSemaphore(settings.SHAMRA_WAITING_THREADS)


def answer_when_done(request: Request, start: Callable[[], Project], reply: Callable[[Project], Any]) -> Response:
    if not waiting_room.acquire(blocking=False):
        advice = _("Try again shortly, or send `Prefer: respond-async` and follow the Location.")
        raise Problem(
            "too_many_waiting", _("Too many callers are waiting for plans."), advice, status=503, retry_after=10
        )
    try:
        project = start()
        ended = wait_for(project.run_id or 0, LONGEST_WAIT)
    finally:
        waiting_room.release()
    project = access.plan_for(user_of(request), project.pk)
    problem = project.problem
    if not ended:
        problem = Problem(
            "still_running", _("The plan is still being worked on."), _("Follow the Location."), status=504
        )
    if problem:
        body = {**problem.as_json(), "project_id": project.pk}
        return Response(body, problem.status, headers={"Location": location(request, project)})
    return Response(reply(project))


class Initiate(APIView):
    @extend_schema(request=InitiateSerializer, responses={200: ClarificationsSerializer, **ERRORS})
    def post(self, request: Request) -> Response:
        """Search the literature, and return three to five questions."""
        given = checked(InitiateSerializer, request.data)
        user, origin = user_of(request), Project.Origin.INITIATE
        return answer_when_done(
            request, lambda: services.initiate(user, given.plan_request, origin), ClarificationsSerializer.of
        )


class InitiateFromSearch(APIView):
    @extend_schema(request=FromSearchSerializer, responses={200: ClarificationsSerializer, **ERRORS})
    def post(self, request: Request, id: int) -> Response:
        """As `initiate`, but on a search's papers. Pass the `project_id` to `generate`."""
        given = checked(FromSearchSerializer, request.data)
        user, sent = user_of(request), given.validated_data
        chosen = ChosenPapers(user, id, sent.pop("hit_ids"), sent.pop("gap", None))
        sent.setdefault("title", chosen.title)
        start = partial(services.initiate, user, given.plan_request, Project.Origin.INITIATE, chosen=chosen)
        return answer_when_done(request, start, ClarificationsSerializer.of)


class Generate(APIView):
    @extend_schema(
        request=GenerateSerializer,
        parameters=[OpenApiParameter("Prefer", str, "header", description="`respond-async` answers 202 at once.")],
        responses={200: PlanSerializer, 202: PlanSerializer, **ERRORS},
    )
    def post(self, request: Request) -> Response:
        """Write the plan, and wait for it."""
        if "respond-async" in request.headers.get("Prefer", "").lower():
            return accepted(request, start_plan(request))
        return answer_when_done(request, lambda: start_plan(request), plan)

"""The health check, the error pages, and the context that every template gets."""

from functools import cache
from typing import Any

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from shamra.api import errors
from shamra.errors import BadInput, Problem
from shamra.providers import current
from shamra.runs.dispatcher import workers_are_alive
from shamra.runs.failures import EXPLANATIONS


def installation(request: HttpRequest | None = None) -> dict[str, Any]:
    """Context for every page. Only a page that names the model looks it up."""
    return {"demo": settings.SHAMRA_DEMO, "model_name": cache(lambda: getattr(current.model(), "name", ""))}


def healthz(request: HttpRequest) -> HttpResponse:
    try:
        return JsonResponse({"status": "ok", "workers": workers_are_alive()})
    except DatabaseError:
        return JsonResponse({"status": "database_unavailable", "workers": False}, status=503)


def error_page(request: HttpRequest, problem: Problem) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse(problem.as_json(), status=problem.status)
    # It is rendered without the request, since the session may be what failed.
    return HttpResponse(render_to_string("error.html", {"problem": problem}), status=problem.status)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, errors.not_found())


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = _("It may be too large, or sent to a host name that SHAMRA_ALLOWED_HOSTS does not list.")
    return error_page(request, BadInput("bad_request", _("This request could not be accepted."), advice))


def form_expired(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = _("Go back, copy what you typed, and reload the page. Shamra needs cookies.")
    return error_page(request, Problem("form_expired", _("This form has expired."), advice, status=403))


def server_error(request: HttpRequest) -> HttpResponse:
    return error_page(request, Problem("internal_error", *EXPLANATIONS["internal_error"]))

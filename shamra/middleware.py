from collections.abc import Callable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin

from shamra.errors import Problem
from shamra.views import error_page

View = Callable[[HttpRequest], HttpResponse]
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def content_security_policy(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def blank_null_characters(get_response: View) -> View:
    """PostgreSQL cannot even look for one. Forms and serializers deal with those in a body."""

    def middleware(request: HttpRequest) -> HttpResponse:
        request.META["QUERY_STRING"] = request.META.get("QUERY_STRING", "").replace("%00", "%20")
        return get_response(request)

    return middleware


def reload_when_out_of_reach(get_response: View) -> View:
    """When a session ends or a plan is deleted under a live page, reload it: the whole page then says so."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        signed_out = response.get("Location", "").startswith(reverse("sign-in"))
        if request.headers.get("HX-Request") and (signed_out or response.status_code == 404):
            return HttpResponse(status=401 if signed_out else 404, headers={"HX-Refresh": "true"})
        return response

    return middleware


class ExplainProblems(MiddlewareMixin):
    """A Problem that a page does not show in place gets a page of its own."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Problem):
            return None
        if request.headers.get("HX-Request") and request.method == "POST":  # HTMX would show nothing of an error page.
            messages.error(request, str(error))
            return HttpResponse(status=error.status, headers={"HX-Refresh": "true"})
        return error_page(request, error)

import re
from collections.abc import Callable
from datetime import timedelta

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin

from shamra.api import errors
from shamra.errors import Problem
from shamra.views import error_page

View = Callable[[HttpRequest], HttpResponse]
KEPT_AS = re.compile(r"[A-Za-z0-9_:.-]{1,200}")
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


def forbid_caching(get_response: View) -> View:
    """Forbid caching, or Back would show an outdated page, even after signing out."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware


def confirm_saving(get_response: View) -> View:
    """Tells static/shamra/autosave.js to drop its copy of a form. A cookie outlasts redirects and downloads."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.method == "POST" and not request.path.startswith("/api/") and _was_accepted(request, response):
            key = request.POST.get("kept_as", "")
            if KEPT_AS.fullmatch(key):
                response.set_cookie(f"saved:{key}", "1", max_age=timedelta(days=30), samesite="Lax")
        return response

    return middleware


def _was_accepted(request: HttpRequest, response: HttpResponse) -> bool:
    """A rejected form is rendered again, or leaves an error message for the next page."""
    queued = getattr(messages.get_messages(request), "_queued_messages", ())  # Reading them would use them up.
    if _leads_to_sign_in(response) or any(message.level >= messages.ERROR for message in queued):
        return False
    is_whole_page = not request.headers.get("HX-Request") and "Content-Disposition" not in response
    return response.status_code in (302, 303) or (200 <= response.status_code < 300 and not is_whole_page)


def _leads_to_sign_in(response: HttpResponse) -> bool:
    return response.get("Location", "").startswith(reverse("sign-in"))


def blank_null_characters(get_response: View) -> View:
    """Replace NUL in query strings, since PostgreSQL rejects it. Forms and serializers check the body."""

    def middleware(request: HttpRequest) -> HttpResponse:
        request.META["QUERY_STRING"] = request.META.get("QUERY_STRING", "").replace("%00", "%20")
        return get_response(request)

    return middleware


def reload_when_access_ends(get_response: View) -> View:
    """When a session ends or a plan is deleted under a live page, reload it: the whole page then says so."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        signed_out = _leads_to_sign_in(response)
        if request.headers.get("HX-Request") and (signed_out or response.status_code == 404):
            return HttpResponse(status=401 if signed_out else 404, headers={"HX-Refresh": "true"})
        return response

    return middleware


class ExplainProblems(MiddlewareMixin):
    """A Problem that a page does not show in place gets a page of its own."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if problem := errors.database_problem(error):  # No reload, so that what was typed stays to be sent again.
            return error_page(request, problem)
        if not isinstance(error, Problem):
            return None
        if request.headers.get("HX-Request") and request.method == "POST":  # HTMX would show nothing of an error page.
            messages.error(request, str(error))
            return HttpResponse(status=error.status, headers={"HX-Refresh": "true"})
        return error_page(request, error)

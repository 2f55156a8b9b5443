"""Gives every API error the same documented JSON shape."""

from collections.abc import Iterator
from typing import Any

from django.http import Http404
from django.utils.translation import gettext as _
from rest_framework import exceptions, serializers, views
from rest_framework.response import Response

from shamra.api.shapes import fields_of
from shamra.database import outages
from shamra.errors import BadInput, ErrorJson, Problem
from shamra.runs.failures import EXPLANATIONS


class ErrorSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return fields_of(ErrorJson)


def invalid_input(errors: Any) -> BadInput:
    """A serializer's errors as one readable message."""
    return BadInput("invalid_input", " ".join(_describe(errors, "")), _("Correct this and try again."))


def _describe(errors: Any, field: str) -> Iterator[str]:
    if isinstance(errors, dict):
        for name, nested in errors.items():
            yield from _describe(nested, field if name == "non_field_errors" else f"{field}.{name}".lstrip("."))
    elif isinstance(errors, list):
        for position, nested in enumerate(errors):
            yield from _describe(nested, field if isinstance(nested, str) else f"{field}.{position}")
    else:
        yield f"{field}: {errors}" if field else str(errors)


def not_found() -> Problem:
    return Problem("not_found", _("Nothing was found at this address."), _("Check the address and the id."), status=404)


def database_problem(error: Exception) -> Problem | None:
    """The Problem for a busy database or a full disk, or None for any other error."""
    if outages.is_busy(error):
        return Problem(
            "database_busy", _("The database is busy."), _("Wait, then try again."), status=503, retry_after=5
        )
    return Problem("disk_full", *EXPLANATIONS["disk_full"], status=507) if outages.has_no_room(error) else None


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Problem):
        return respond(error)
    if problem := database_problem(error):
        return respond(problem)
    if isinstance(error, exceptions.ValidationError):
        return respond(invalid_input(error.detail))
    if isinstance(error, Http404):
        return respond(not_found())
    response = views.exception_handler(error, context)
    if response and isinstance(error, exceptions.APIException):
        remediation = {
            400: _("Send a JSON object, with Content-Type: application/json."),
            401: _("Send the header `Authorization: Token …`. Make a token on the Settings page."),
            415: _("Send a JSON object, with Content-Type: application/json."),
            429: _("Wait, then try again."),
        }.get(response.status_code, _("See /api/v1/docs/."))
        wait = getattr(error, "wait", None)
        response.data = Problem(error.default_code, error.detail, remediation, retry_after=wait).as_json()
    return response


def respond(problem: Problem, **headers: str) -> Response:
    if problem.retry_after is not None:
        headers["Retry-After"] = str(problem.retry_after)
    return Response(problem.as_json(), problem.status, headers=headers)

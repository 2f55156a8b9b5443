"""What the views of a written plan share."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def number(written: str | None) -> int:
    """0, which is nobody's id, for anything else."""
    return int(written) if written and written.isascii() and written.isdecimal() and len(written) < 19 else 0


def panel(request: HttpRequest, name: str, title: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    """A partial for HTMX to put in place, which without scripts is a page of its own."""
    partial = f"research_plans/partials/{name}.html"
    if request.headers.get("HX-Request"):
        response = render(request, partial, context, status=status)
        response["Shamra-Panel"] = name  # So that a refusal, which holds what was typed, is shown too.
        return response
    whole = {**context, "partial": partial, "page_title": title, "alone": True}
    return render(request, "research_plans/panel.html", whole, status=status)

"""The panels that open beside a plan: a source, the picker, an editor, a thread."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def panel(request: HttpRequest, name: str, title: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    """A partial for HTMX to put in place, which without scripts is a page of its own."""
    partial = f"research_plans/partials/{name}.html"
    if request.headers.get("HX-Request"):
        response = render(request, partial, context, status=status)
        response["Shamra-Panel"] = name  # So that a refusal, which holds what was typed, is shown too.
        return response
    whole = {**context, "partial": partial, "page_title": title, "alone": True}
    return render(request, "research_plans/panel.html", whole, status=status)

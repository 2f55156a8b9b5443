"""The two layouts of a written plan's pages: a tab, and a panel such as a source, an editor or a thread."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from research_plans.document.plan import Document
from research_plans.views.plan_state import frame


def tab_page(request: HttpRequest, document: Document, tab: str, status: int = 200, **context: Any) -> HttpResponse:
    return render(request, f"research_plans/{tab}.html", frame(document, tab) | context, status=status)


def panel(request: HttpRequest, name: str, title: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    """Renders a partial for HTMX to swap in. Without JavaScript, it is a page of its own."""
    partial = f"research_plans/partials/{name}.html"
    if request.headers.get("HX-Request"):
        response = render(request, partial, context, status=status)
        response["Shamra-Panel"] = name  # So that a refusal, which holds what was typed, is shown too.
        return response
    whole = {**context, "partial": partial, "page_title": title, "alone": True}
    return render(request, "research_plans/panel.html", whole, status=status)

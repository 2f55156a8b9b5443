"""The page on which the author fills a plan's blanks."""

import re
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from research_plans.document import diffs, html
from research_plans.document.plan import Document
from research_plans.editing import blank_answers, blanks
from research_plans.models import Project
from research_plans.views.decorators import written_plan
from research_plans.views.layouts import tab_page
from shamra.access import user_of
from shamra.errors import Problem

AROUND = 250  # Characters of a long sentence that are shown on each side of its blank.
MOST_SEPARATE = 30  # A blank with up to this many places offers a separate answer for each.
MOST_FIELDS = 900  # Django refuses a form of over 1,000.


@written_plan()
def fill(request: HttpRequest, project: Project) -> HttpResponse:
    values = {name[6:]: request.POST.get(name, "") for name in request.POST if name.startswith("blank-")}
    problem = None
    if request.method == "POST":
        try:
            filled = blank_answers.fill(user_of(request), project, values)
        except Problem as refusal:
            problem = refusal
        else:
            messages.success(request, _("Places filled: %(count)s.") % {"count": filled})
            return redirect("blanks", project.pk)
    document = Document(project)
    found = blanks.in_sections(part.section for part in document.parts)
    widest = max((len(blank.places) for blank in found if len(blank.places) <= MOST_SEPARATE), default=0)
    page = Paginator(found, MOST_FIELDS // (1 + widest)).get_page(request.GET.get("page"))
    with document.in_own_language():
        rows = [
            {
                "blank": blank,
                "value": values.get(blank.id, ""),
                "places": [_shown(document, place) | {"value": values.get(place.id, "")} for place in blank.places],
                "may_be_apart": 1 < len(blank.places) <= MOST_SEPARATE,
                "is_apart": any(values.get(place.id) for place in blank.places),
                "picker": html.link_address(blank.places[0].section, blank.places[0].span[0]),
            }
            for blank in page
        ]
    status = problem.status if problem else 200
    return tab_page(request, document, "blanks", status, rows=rows, page=page, problem=problem)


def _shown(document: Document, place: blanks.Place) -> dict[str, Any]:
    start, end = (at - place.sentence_start for at in place.span)
    before, after = place.sentence[max(0, start - AROUND) : start], place.sentence[end : end + AROUND]
    if start > AROUND:
        before = "…" + re.sub(r"\A(?:[^\[\]]*\]+|\S*)", "", before)
    if end + AROUND < len(place.sentence):
        after = re.sub(r"(?:\[+[^\[\]]*|\S*)\Z", "", after) + "…"
    before, after = (diffs.as_read(side, document.every_paper) for side in (before, after))
    return {"place": place, "before": before, "after": after}

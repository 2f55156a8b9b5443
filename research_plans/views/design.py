"""The page on which the author changes the study design of a written plan."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from research_plans.document.plan import Document
from research_plans.editing import design
from research_plans.forms.design import DesignForm
from research_plans.models import Project
from research_plans.views.decorators import written_plan
from research_plans.views.layouts import tab_page
from research_plans.views.plan_state import stale_labels
from shamra.access import user_of
from shamra.errors import Problem


@written_plan()
def redesign(request: HttpRequest, project: Project) -> HttpResponse:
    form = DesignForm(project, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            design.change(project, form.study_design, user_of(request))
        except Problem as problem:
            form.add_error(None, str(problem))
        else:
            messages.success(request, _("The design was saved. No section's text was changed."))
            return redirect("design", project.pk)
    document = Document(project)
    stale = [(part.section, stale_labels(part)) for part in document.parts if part.stale]
    return tab_page(request, document, "design", 400 if form.errors else 200, form=form, stale=stale)

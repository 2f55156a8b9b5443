"""The three forms before the writing: topic, questions and outline."""

import re
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from discovery.services import demo, registry
from research_plans import access, services
from research_plans.document import notices
from research_plans.forms.answers import AnswersForm
from research_plans.forms.outline import OutlineForm
from research_plans.forms.papers import PaperTicks
from research_plans.forms.topic import TopicForm
from research_plans.models import Project, roles
from research_plans.pipeline import estimates
from research_plans.pipeline.from_search import ChosenPapers
from research_plans.views.decorators import plan_page
from research_plans.views.search import by_source
from shamra import text
from shamra.access import user_of
from shamra.errors import BadInput, Problem
from shamra.forms import mark, ticked

NOT_TYPED = re.compile(r"csrfmiddlewaretoken|kept_as|shown|asked|listed|papers|researcher|methodology_type|with-.*")
CATEGORIES = {
    "gaps": gettext_lazy("Gaps"),
    "key_findings": gettext_lazy("Key findings"),
    "methodologies": gettext_lazy("Methodologies"),
    "theoretical_frameworks": gettext_lazy("Theoretical frameworks"),
    "sample_populations": gettext_lazy("Populations studied"),
    "recommendations": gettext_lazy("Recommendations"),
}


def _submitted(request: HttpRequest) -> Any:
    return request.POST if request.method == "POST" else None


def _form_page(request: HttpRequest, name: str, context: dict[str, Any]) -> HttpResponse:
    return render(request, f"research_plans/{name}.html", context, status=400 if context["form"].errors else 200)


def _step_is_over(request: HttpRequest, project: Project, form: Form) -> HttpResponse:
    """Answers a form whose step is over. It redirects to the plan, or hands back typed text that was not saved."""
    stored, shown = {mark("", value) for value in form.initial.values()}, request.POST.get("shown", "").split()
    sent = request.POST.dict()
    given = {name: value for name, value in sent.items() if value.strip() and not NOT_TYPED.fullmatch(name)}
    overruled = {f"{name}-option" for name in given}  # By an answer in the user's own words.
    unapplied = [
        value
        for name, value in given.items()
        if name not in overruled and mark("", value) not in stored and mark(name, value) not in shown
    ]
    if not unapplied:
        return redirect(project)
    return render(request, "research_plans/not-applied.html", {"project": project, "unapplied": unapplied}, status=409)


def _chosen_papers(request: HttpRequest) -> ChosenPapers | None:
    search, hits, gap = (ticked(request.GET.getlist(name)) for name in ("search", "hit", "gap"))
    return ChosenPapers(user_of(request), search[0], hits, next(iter(gap), None)) if search else None


@login_required
def topic(request: HttpRequest, id: int | None = None) -> HttpResponse:
    """A new plan, or with an id, an earlier one's topic to search again."""
    user = user_of(request)
    earlier = None if id is None else access.plan_for(user, id)
    initial: dict[str, Any] = {}
    if chosen := None if earlier else _chosen_papers(request):
        initial = {"title": chosen.title, "description": chosen.description}
    if earlier:
        initial = {name: getattr(earlier, name) for name in ("title", "description", "mode", "template", "papers")}
        initial["words"] = None if earlier.words == earlier.plan_template.words else earlier.words
        initial["language"] = "" if earlier.language == text.language_of(earlier.title) else earlier.language
    form = TopicForm(_submitted(request), initial=initial)
    if form.is_valid():
        submission = form.cleaned_data["submission"]
        try:
            if earlier:
                return redirect(services.reword(earlier, form.plan_request, submission))
            return redirect(services.initiate(user, form.plan_request, Project.Origin.PAGE, submission, chosen))
        except BadInput as problem:
            form.add_error(None, str(problem))
    context = {
        "form": form,
        "project": earlier,
        "chosen": chosen,
        "estimate": form.estimate(user.pk),
        "examples": demo.TOPICS if settings.SHAMRA_DEMO else (),
        "sources": [registry.LABELS[name] for name in registry.first_asked()],
    }
    return _form_page(request, "topic", context)


@login_required
@require_POST
def estimate(request: HttpRequest) -> HttpResponse:
    """The cost estimate for the topic form's present values."""
    context = {"estimate": TopicForm(request.POST).estimate(user_of(request).pk)}
    return render(request, "research_plans/partials/estimate.html", context)


@plan_page(roles.OWNER)
def questions(request: HttpRequest, project: Project) -> HttpResponse:
    form = AnswersForm(project, _submitted(request))
    is_ready = project.questions is not None and project.search_id is not None and not project.is_busy
    if not is_ready or project.goal == Project.Goal.PLAN or form.is_outdated:
        return _step_is_over(request, project, form)
    ticks = PaperTicks(project, _submitted(request))
    if form.is_valid():
        services.answer(project, form.answers, ticks.changes, ticks.shown, form.cleaned_data["researcher"])
        return redirect(project)
    findings = project.findings()
    numbers = {evidence.key: number for number, evidence in enumerate(ticks.evidence, start=1)}
    analysis = [
        {"category": label, "text": finding.text, "papers": [numbers[key] for key in finding.keys]}
        for category, label in CATEGORIES.items()
        for finding in findings
        if finding.category == category
    ]
    context = {
        "form": form,
        "project": project,
        "ticks": ticks,
        "summary": notices.search_summary(project),
        "cautions": [one for one in notices.about_research(project, project.studies()) if one.code != "no_evidence"],
        "analysis": analysis,
        "searches": by_source(project),
    }
    return _form_page(request, "questions", context)


@plan_page(roles.OWNER)
def outline(request: HttpRequest, project: Project) -> HttpResponse:
    form = OutlineForm(project, _submitted(request))
    if not project.outline_is_open:
        return _step_is_over(request, project, form)
    ticks = PaperTicks(project, _submitted(request))
    if form.is_valid():
        try:
            services.accept_outline(project, form.study_design, form.briefs, form.edits, form.chosen, ticks.changes)
            return redirect(project)
        except Problem as problem:
            form.add_error(None, str(problem))
    context = {"form": form, "project": project, "cautions": notices.about_research(project, project.studies())}
    return _form_page(request, "outline", context | {"ticks": ticks, "estimate": estimates.of_the_rest(project)})

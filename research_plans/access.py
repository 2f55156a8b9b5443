"""A plan is its owner's alone. To anyone else, administrators included, it does not exist."""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from research_plans.models import Project, Section


def plans_of(user: User) -> QuerySet[Project]:
    return Project.objects.filter(owner=user).select_related("run")


def plan_for(user: User, project_id: int) -> Project:
    return get_object_or_404(plans_of(user), pk=project_id)


def section_for(user: User, project_id: int, slug: str) -> Section:
    """One that holds text: the reference list is built by code."""
    sections = plan_for(user, project_id).sections.select_related("current").exclude(form="references")
    return get_object_or_404(sections, slug=slug)

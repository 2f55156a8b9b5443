"""A plan's sections, from its template and the choice of optional ones."""

from collections.abc import Collection

from research_plans.models import Project, Section
from research_plans.outlines.templates import QUICK_WORDS
from research_plans.values import StudyDesign


def chosen_at_first(project: Project, design: StudyDesign) -> set[str]:
    """The optional sections to start with. Without a model, the methodology decides whether there are hypotheses."""
    by_kind = design.methodology_type not in ("qualitative", "documentary")
    testable = bool(design.hypotheses) if project.mode == Project.Mode.AGENTS else by_kind
    follow = {s.id for s in project.plan_template.optional if s.include == "with_hypotheses" and testable}
    return follow | set(project.optional_sections)


def set_sections(project: Project, chosen: Collection[str], *, to_brief: bool = False) -> None:
    """Adds those that are missing, and drops the optional ones that are neither chosen nor written."""
    template, templates = project.plan_template, project.section_templates
    project.sections.filter(slug__in=[s.id for s in template.optional if s.id not in chosen], current=None).delete()
    present = set(project.sections.values_list("slug", flat=True))
    words = QUICK_WORDS if project.mode == Project.Mode.QUICK else project.words
    Section.objects.bulk_create(
        Section(
            project=project,
            slug=brief.id,
            position=list(templates).index(brief.id),
            form=templates[brief.id].form,
            title=brief.title,
            word_target=brief.word_target,
            description=brief.description,
            briefed=not (to_brief and brief.word_target),
            revision=project.revision + 1,
        )
        for brief in template.outline(project.language, words, chosen)
        if brief.id not in present
    )

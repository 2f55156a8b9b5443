"""Changes to the study design, and the sections that they leave stale."""

from dataclasses import asdict

from django.db import transaction

from research_plans.editing.locking import open_plan
from research_plans.models import Project, Section, SectionVersion
from research_plans.review import staleness
from research_plans.values import StudyDesign
from shamra import text


def set_design(project: Project, design: StudyDesign) -> None:
    """What was written so far keeps the design that it was written for."""
    if project.design != asdict(design):
        SectionVersion.objects.filter(section__project=project, design__isnull=True).update(design=project.design)
    project.design = asdict(design)


@transaction.atomic
def change(project: Project, design: StudyDesign) -> None:
    """No section's text is touched. What the user typed here, a writer may repeat as fact."""
    project = open_plan(project)
    was, now = project.study_design.parts(), design.parts()
    typed = [said for name, value in now.items() for said in text.sentences(value) if said not in was[name]]
    set_design(project, design)
    project.store(design=project.design, outline_edits="\n".join([project.outline_edits, *typed]).strip())


def stale_parts(section: Section) -> dict[str, str]:
    """Each part of the design that has changed under the section, with what it was."""
    if not section.current or section.current.design is None:
        return {}
    project, old = section.project, StudyDesign.from_stored(section.current.design)
    names = staleness.outdated(section.markdown, project.section_templates[section.slug], old, project.study_design)
    return {name: old.parts()[name] for name in names}

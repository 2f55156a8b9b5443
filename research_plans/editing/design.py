"""Changes to the study design, and the sections that they leave stale."""

from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from research_plans.editing.locks import lock_editable
from research_plans.models import Project, Section, SectionVersion
from research_plans.review import staleness
from research_plans.values import StudyDesign
from shamra import stored, text


def set_design(project: Project, design: StudyDesign, user: User | None = None, *, fills_blanks: bool = False) -> None:
    """Sets the design, unsaved, and records the old one on the text written for it. `user` defaults to the owner."""
    before, project.design = project.design, design
    if before is None or before == design:
        return
    if last := SectionVersion.objects.filter(section__project=project).aggregate(last=Max("pk"))["last"]:
        by = user.pk if user else project.owner_id
        project.design_changes.create(
            user_id=by, fills_blanks=fills_blanks, last_version=last, before=before, after=project.design
        )
        if not fills_blanks:
            present = SectionVersion.objects.filter(pk__in=project.sections.values("current"))
            present.filter(design__isnull=True).update(design=before)


def change(project: Project, design: StudyDesign, user: User | None = None) -> None:
    """Saves the parts that the user changed, and keeps others' changes to the rest. No section's text is touched.

    The typed sentences are recorded too, since the model may then state them as fact.
    """
    changed = {name: value for name, value in vars(design).items() if value != getattr(project.study_design, name)}
    was, now = project.study_design.parts(), design.parts()
    typed = [said for name, value in now.items() for said in text.sentences(value) if said not in was[name]]
    with transaction.atomic():
        project = lock_editable(project)
        set_design(project, replace(project.study_design, **changed), user)
        project.store(design=project.design, outline_edits="\n".join([project.outline_edits, *typed]).strip())


def stale_parts(section: Section) -> dict[str, str]:
    """The parts of the design that changed after the section was written, with their old values."""
    if not section.current or (old := section.current.design) is None or old == section.project.design:
        return {}
    project = section.project
    for before, after in project.design_changes.filter(fills_blanks=True).values_list("before", "after"):
        old = stored.load(StudyDesign, _with_answers(*stored.dump([old, before, after, project.design])))
    names = staleness.outdated(section.markdown, project.section_templates[section.slug], old, project.study_design)
    return {name: old.parts()[name] for name in names}


def _with_answers(old: Any, before: Any, after: Any, present: Any) -> Any:
    """The old design, with the answers filled in wherever it had the same blanks as `before`."""
    if old == present:
        return old
    if isinstance(old, dict):
        return {name: _with_answers(old[name], *(one.get(name) for one in (before, after, present))) for name in old}
    if isinstance(old, list) and len(old) == len(before) == len(present):
        return list(map(_with_answers, old, before, after, present))
    return after if old == before else old

"""The cover page: the template's fields, with the student's values."""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from research_plans.citations import markup
from research_plans.models import Project
from research_plans.outlines.templates import CoverField, Template
from research_plans.values import RESEARCHERS
from shamra.errors import BadInput


def check(template: Template, values: Mapping[str, str]) -> None:
    known = [field.id for field in template.cover]
    if not set(values) <= set(known):
        message = _("This template's cover has these fields: %(names)s.")
        raise BadInput("invalid_input", message % {"names": ", ".join(known) or "—"})


def value(project: Project, field: CoverField) -> str:
    return str(project.cover.get(field.id) or field.default.get(project.language, ""))


def unfilled(project: Project) -> list[CoverField]:
    return [field for field in project.plan_template.cover if field.required and not value(project, field)]


def lines(project: Project, field: CoverField) -> list[str]:
    """The field's lines as Markdown. An optional field that is empty has none."""
    if not (given := value(project, field)) and not field.required:
        return []
    shown = markup.escape(given) or markup.blank(field.label[project.language].translate({91: "(", 93: ")"}))
    wording = field.line.get(project.language) or "{value}"
    wording = wording.replace("{researcher}", RESEARCHERS.get(project.topic.researcher, ""))
    return [markup.escape(line).replace("{value}", shown) for line in wording.split("\n") if line.strip()]

"""A plan's bibliography in its style, with the engine's results stored so that pages need not wait for it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.db import DatabaseError, transaction

from research_plans.citations import styles
from research_plans.citations.styles import items, parts
from research_plans.citations.styles.bibliography import Bibliography, Setting, apa
from research_plans.models import Project, Typesetting
from research_plans.models.styles import style_named
from research_plans.values import Study


class _Stored:
    def __init__(self, project: Project, keeps: bool) -> None:
        self.project_id, self.keeps = project.pk, keeps

    def get(self, slot: str, /) -> dict[str, Any] | None:
        return Typesetting.objects.filter(project=self.project_id, slot=slot).values_list("results", flat=True).first()

    def __setitem__(self, slot: str, results: dict[str, Any], /) -> None:
        if self.keeps:
            # The plan may have been deleted meanwhile. Whatever is not stored is only made again.
            with suppress(DatabaseError), transaction.atomic():
                row = Typesetting(project_id=self.project_id, slot=slot, results=results)
                unique = ["project", "slot"]
                Typesetting.objects.bulk_create(
                    [row], update_conflicts=True, unique_fields=unique, update_fields=["results"]
                )


def bibliography(
    project: Project, studies: Sequence[Study], texts: Sequence[str], *, is_changing: bool = False, keeps: bool = True
) -> Bibliography:
    """`studies` are all the plan's papers, and `texts` its sections in order.

    Text that `is_changing` is cited by author and year, unless the style's citations need no engine.
    """
    mentions = [mention for markdown in texts for mention in parts.mentions_in(markdown)]
    by_key, template = {study.key: study for study in studies}, project.plan_template
    style = apa() if is_changing and project.style not in items.OWN_STYLES else style_named(project.style)
    options = template.skips_kinship, template.earlier_work, _Stored(project, keeps), studies
    cited = [by_key[key] for key in dict.fromkeys(key for mention in mentions for key in mention.keys)]
    works = styles.in_style(cited, Setting(style or apa(), project.language, mentions, *options))
    works.failed |= style is None
    return works


def prepare(project: Project) -> None:
    """Has the engine do now what the plan's next page would wait for."""
    texts = [section.markdown for section in project.sections.select_related("current")]
    if any(texts):
        bibliography(project, [evidence.study for evidence in project.evidence.all()], texts).entries  # noqa: B018

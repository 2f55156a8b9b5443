"""What others have done to a plan since someone last looked."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db.models import Case, DateTimeField, Exists, OuterRef, Subquery, Value, When
from django.utils import timezone

from research_plans.collaboration import comments
from research_plans.models import Comment, Project, Section, SectionVersion, Visit

SITTING = timedelta(minutes=30)  # Looks that are closer together than this count as one.


@dataclass(frozen=True)
class Change:
    section: Section
    before: SectionVersion | None
    by: list[str]

    @property
    def old_text(self) -> str:
        return self.before.markdown if self.before else ""


@dataclass(frozen=True)
class News:
    since: datetime | None
    changes: list[Change]
    comments: list[Comment]

    @property
    def thread_ids(self) -> set[int]:
        return {comment.parent_id or comment.pk for comment in self.comments}

    @property
    def count(self) -> int:
        return len(self.changes) + len(self.comments)


def _since(visit: Visit) -> datetime:
    return visit.looked_at if timezone.now() - visit.looked_at > SITTING else visit.news_since


def of(user: User, project: Project) -> News:
    """A plan that was never shared has none."""
    if not (visit := project.visits.filter(user=user).first()):
        return News(None, [], [])
    since = _since(visit)
    shown = SectionVersion.objects.filter(section__project=project).exclude(action=SectionVersion.Action.SET_ASIDE)
    by_others = list(shown.filter(created_at__gt=since).exclude(user=user).select_related("user"))
    changes = []
    for section in project.sections.filter(pk__in={v.section_id for v in by_others}).select_related("current"):
        before = shown.filter(section=section, created_at__lte=since).last()
        if not before or before.markdown != section.markdown:
            names = (v.user.get_username() for v in by_others if v.user and v.section_id == section.pk)
            changes.append(Change(section, before, list(dict.fromkeys(names))))
    said = comments.of_plan(project).filter(created_at__gt=since).exclude(author=user).exclude(text="")
    return News(since, changes, list(said))


def counts(user: User, projects: Sequence[Project]) -> Counter[int]:
    """What `of` would count in each plan, by its id, in three queries."""
    starts = {visit.project_id: _since(visit) for visit in Visit.objects.filter(user=user, project__in=projects)}
    since = Case(*(When(project=pk, then=Value(start)) for pk, start in starts.items()), output_field=DateTimeField())
    sections = Section.objects.filter(project__in=starts).annotate(since=since)
    shown = SectionVersion.objects.filter(section=OuterRef("pk")).exclude(action=SectionVersion.Action.SET_ASIDE)
    before = shown.filter(created_at__lte=OuterRef("since")).order_by("-pk").values("markdown")[:1]
    touched = sections.filter(Exists(shown.filter(created_at__gt=OuterRef("since")).exclude(user=user)))
    texts = touched.values_list("project", Subquery(before), "current__markdown")
    said = Comment.objects.filter(section__project__in=starts).exclude(author=user).exclude(text="")
    written = said.values_list("section__project", "created_at")
    return Counter([*(pk for pk, old, new in texts if old != new), *(pk for pk, at in written if at > starts[pk])])


def look(user: User, project: Project) -> None:
    if visit := project.visits.filter(user=user).first():
        project.visits.filter(user=user).update(news_since=_since(visit), looked_at=timezone.now())


def mark_seen(user: User, project: Project) -> None:
    project.visits.filter(user=user).update(news_since=timezone.now(), looked_at=timezone.now())

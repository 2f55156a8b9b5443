"""What others have done to a plan since someone last looked."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import groupby

from django.contrib.auth.models import User
from django.db.models import Case, DateTimeField, Exists, F, OuterRef, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from research_plans.document import diffs
from research_plans.document.history import Author
from research_plans.models import Comment, DesignChange, Project, Section, SectionVersion, Visit
from research_plans.outlines.answers import METHOD_LABELS
from research_plans.outlines.design_labels import PART_LABELS
from research_plans.values import StudyDesign

VISIT_GAP = timedelta(minutes=30)  # Closer visits count as one, so that news does not vanish while it is being read.
MOST_TURNS = 6  # For each section, and for the design. Earlier turns are merged into one.
Made = tuple[int, Author]  # The id of a version or of a change of design, and whose it is.


@dataclass(frozen=True)
class Turn:
    """Changes that one author made one after another."""

    authors: list[Author]
    ids: list[int]


@dataclass(frozen=True)
class Edit:
    authors: list[Author]
    old: str
    new: str


@dataclass(frozen=True)
class DesignEdit(Edit):
    part: str

    @property
    def label(self) -> str:
        return str(PART_LABELS[self.part])

    @property
    def diff(self) -> list[diffs.Piece]:
        labels = METHOD_LABELS if self.part == "methodology_type" else {}
        return diffs.between(*(str(labels.get(value, value)) for value in (self.old, self.new)))


def _turns(made: Sequence[Made], reader: str) -> list[Turn]:
    """Groups consecutive changes by author, and leaves out the reader's own."""
    turns = [Turn([author], [pk for pk, _author in run]) for author, run in groupby(made, key=lambda one: one[1])]
    if len(turns) > MOST_TURNS:
        early, turns = turns[: 1 - MOST_TURNS], turns[1 - MOST_TURNS :]
        authors = dict.fromkeys(turn.authors[0] for turn in early)
        turns.insert(0, Turn(list(authors), [pk for turn in early for pk in turn.ids]))
    return [turn for turn in turns if any(author.user != reader for author in turn.authors)]


@dataclass(frozen=True)
class Change:
    section: Section
    before: SectionVersion | None
    made: list[Made]
    reader: str

    @property
    def old_text(self) -> str:
        return self.before.markdown if self.before else ""

    @property
    def by(self) -> list[str]:
        return list(dict.fromkeys(a.user for _pk, a in self.made if a.user and a.user != self.reader))

    @cached_property
    def edits(self) -> list[Edit]:
        ids = [pk for pk, _author in self.made]
        previous = dict(zip(ids, [0, *ids], strict=False))
        ends = [(turn, previous[turn.ids[0]], turn.ids[-1]) for turn in _turns(self.made, self.reader)]
        rows = self.section.versions.filter(pk__in=[pk for _turn, *both in ends for pk in both])
        texts = {0: self.old_text, **dict(rows.values_list("pk", "markdown"))}
        return [Edit(turn.authors, texts[old], texts[new]) for turn, old, new in ends if texts[old] != texts[new]]


@dataclass(frozen=True)
class News:
    since: datetime | None
    changes: list[Change]
    redesigns: list[Turn]
    comments: list[int]  # For each, the id of its thread.

    @property
    def thread_ids(self) -> set[int]:
        return set(self.comments)

    @property
    def count(self) -> int:
        return len(self.changes) + bool(self.redesigns) + len(self.comments)

    @cached_property
    def design_edits(self) -> list[DesignEdit]:
        rows = DesignChange.objects.in_bulk([turn.ids[at] for turn in self.redesigns for at in (0, -1)])
        return [
            DesignEdit(turn.authors, old, new, part)
            for turn in self.redesigns
            for part, old, new in _differences(rows[turn.ids[0]].before, rows[turn.ids[-1]].after)
        ]


def _differences(before: StudyDesign, after: StudyDesign) -> Iterator[tuple[str, str, str]]:
    old, new = before.parts(), after.parts()
    return ((part, old[part], new[part]) for part in old if old[part] != new[part])


def _since(visit: Visit) -> datetime:
    return visit.looked_at if timezone.now() - visit.looked_at > VISIT_GAP else visit.news_since


def _shown() -> QuerySet[SectionVersion]:
    return SectionVersion.objects.exclude(action=SectionVersion.Action.SET_ASIDE)


def of(user: User, project: Project) -> News:
    """The user's news in this plan. A plan that was never shared has none."""
    if not (visit := project.visits.filter(user=user).first()):
        return News(None, [], [], [])
    since, reader = _since(visit), user.get_username()
    said = Comment.objects.filter(section__project=project, created_at__gt=since).exclude(author=user).exclude(text="")
    threads = list(said.values_list(Coalesce("parent", "pk"), flat=True))
    return News(since, list(_changes(project, since, reader)), _redesigns(project, since, reader), threads)


def _changes(project: Project, since: datetime, reader: str) -> Iterator[Change]:
    made: dict[int, list[Made]] = defaultdict(list)
    rows = _shown().filter(section__project=project, created_at__gt=since)
    for section_id, pk, *author in rows.values_list("section", "pk", "user__username", "written_by", "model", "action"):
        made[section_id].append((pk, Author.of(*author)))
    by_others = [pk for pk, some in made.items() if any(author.user != reader for _pk, author in some)]
    for section in project.sections.filter(pk__in=by_others).select_related("current"):
        before = _shown().filter(section=section, pk__lt=made[section.pk][0][0]).last()
        if not before or before.markdown != section.markdown:
            yield Change(section, before, made[section.pk], reader)


def _redesigns(project: Project, since: datetime, reader: str) -> list[Turn]:
    rows = project.design_changes.filter(created_at__gt=since)
    turns = _turns([(pk, Author(name)) for pk, name in rows.values_list("pk", "user__username")], reader)
    return turns if turns and project.design and any(_differences(rows[0].before, project.design)) else []


def counts(user: User, projects: Sequence[Project]) -> Counter[int]:
    """What `of` would count in each plan, by its id, in four queries."""
    starts = {visit.project_id: _since(visit) for visit in Visit.objects.filter(user=user, project__in=projects)}

    def since(plan: str) -> Case:
        return Case(*(When(**{plan: pk}, then=Value(at)) for pk, at in starts.items()), output_field=DateTimeField())

    sections = Section.objects.filter(project__in=starts).annotate(since=since("project"))
    shown = _shown().filter(section=OuterRef("pk"))
    before = shown.filter(created_at__lte=OuterRef("since")).order_by("-pk").values("markdown")[:1]
    touched = sections.filter(Exists(shown.filter(created_at__gt=OuterRef("since")).exclude(user=user)))
    texts = touched.values_list("project", Subquery(before), "current__markdown")
    later = DesignChange.objects.filter(project=OuterRef("pk"), created_at__gt=OuterRef("since"))
    plans = Project.objects.filter(pk__in=starts).annotate(since=since("pk"))
    redesigned = plans.filter(Exists(later.exclude(user=user)))
    designs = redesigned.values_list("pk", Subquery(later.values("before")[:1]), "design")
    said = Comment.objects.filter(section__project__in=starts).exclude(author=user).exclude(text="")
    written = said.annotate(since=since("section__project")).filter(created_at__gt=F("since"))
    found = Counter(written.values_list("section__project", flat=True))
    found.update(pk for pk, old, new in texts if old != new)
    found.update(pk for pk, old, new in designs if any(_differences(old, new)))
    return found


def look(user: User, project: Project) -> None:
    if visit := project.visits.filter(user=user).first():
        # The update is conditional, or it could undo "Mark as seen" in another tab.
        same = project.visits.filter(user=user, looked_at=visit.looked_at)
        same.update(news_since=_since(visit), looked_at=timezone.now())


def mark_seen(user: User, project: Project) -> None:
    project.visits.filter(user=user).update(news_since=timezone.now(), looked_at=timezone.now())

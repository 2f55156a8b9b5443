"""A plan as pieces of HTML, drawn once for all who watch it in one role and language."""

import secrets
import threading
import time
from dataclasses import dataclass, field
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import get_language, get_language_bidi

from research_plans.models import Project
from research_plans.views import plan_state
from shamra.views import installation

KEPT_SECONDS = 5
CROWD = 4  # Plans being watched.
SECONDS_A_DRAWING = 0.18  # Of the server's time. Beyond a crowd, each plan is redrawn less often.
# In place of what differs between watchers, until `addressed` fills it in.
TOKEN, USER = secrets.token_hex(32), secrets.token_hex(16)


@dataclass(frozen=True)
class DrawnPart:
    slug: str
    title: str
    revision: float
    section: str
    state: str


@dataclass(frozen=True)
class Drawing:
    project: Project
    position: str
    is_moving: bool
    status: str
    labels: str
    swaps: str  # Of all but the sections.
    parts: list[DrawnPart]

    def changes(self, since: int = -1) -> str:
        changed = (part for part in self.parts if part.revision > since and self.project.goal == Project.Goal.PLAN)
        return self.swaps + "".join(part.section + part.state for part in changed)


def draw(project: Project, earlier: Drawing | None = None, *, restart: bool = False) -> Drawing:
    """While one run writes, a section that has not changed is taken from the `earlier` drawing."""
    # Read before the text: what lands in between is then fetched by the next poll, not missed.
    position, is_moving = plan_state.position(project), plan_state.is_moving(project)
    context: dict[str, Any] = (
        plan_state.plan_context(project) | installation() | {"csrf_token": TOKEN, "user": {"pk": USER}}
    )
    context |= {"ui_language": get_language(), "ui_rtl": get_language_bidi(), "position": position}
    same_run = earlier and project.is_busy and earlier.project.run_id == project.run_id
    kept = {(part.slug, part.revision): part for part in earlier.parts} if earlier and same_run else {}

    def piece(name: str, **more: Any) -> SafeString:
        return render_to_string(f"research_plans/partials/{name}.html", context | more)

    def part_of(item: dict[str, Any]) -> DrawnPart:
        section = item["part"].section
        is_list = section.form == "references"  # It changes with every other section.
        revision = float("inf") if is_list else section.revision
        if not is_list and (part := kept.get((section.slug, revision))):
            return part
        pieces = (piece(name, item=item, part=item["part"]) for name in ("section", "state"))
        return DrawnPart(section.slug, section.title, revision, *pieces)

    status, labels = piece("status"), piece("labels")
    swaps = piece("changes", status=status, labels=labels, is_moving=is_moving, restart=restart)
    parts = list(map(part_of, context["parts"]))
    return Drawing(project, position, is_moving, status, labels, swaps, parts)


@dataclass
class _Easel:
    drawing: Drawing | None = None
    drawn_at: float = field(default_factory=time.monotonic)
    busy: threading.Lock = field(default_factory=threading.Lock)


_easels: dict[tuple[object, ...], _Easel] = {}


def _due_in(easel: _Easel) -> float:
    return easel.drawn_at + min(SECONDS_A_DRAWING * (len(_easels) - CROWD), KEPT_SECONDS - 1) - time.monotonic()


def rests(project_id: int) -> dict[str, float]:
    """For a plan that is being written: from the positions last drawn, the seconds until a new drawing is due."""
    drawn = ((easel.drawing, _due_in(easel)) for key, easel in _easels.copy().items() if key[0] == project_id)
    return {one.position: seconds for one, seconds in drawn if one and one.project.is_busy and seconds > 0}


def shared(project: Project) -> Drawing:
    """The caller has checked the watcher's access. A drawing carries its own position, so it may safely lag."""
    now, key = time.monotonic(), (project.pk, project.created_at, project.role, get_language())
    for old in [name for name, easel in _easels.copy().items() if now - easel.drawn_at > KEPT_SECONDS]:
        _easels.pop(old, None)
    easel, position = _easels.setdefault(key, _Easel()), plan_state.position(project)
    with easel.busy:
        if drawn := easel.drawing:
            may_lag = project.is_busy and _due_in(easel) > 0
            # Only the text may lag, and never the stage or the status.
            if drawn.position == position or (may_lag and drawn.position.split(":")[1:] == position.split(":")[1:]):
                return drawn
        whole = get_object_or_404(Project.objects.select_related("run", "owner"), pk=project.pk)
        whole.role = project.role
        easel.drawing, easel.drawn_at = draw(whole, drawn), time.monotonic()
        return easel.drawing


def addressed(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    content = response.content.replace(USER.encode(), str(request.user.pk).encode())
    response.content = content.replace(TOKEN.encode(), get_token(request).encode())
    return response

"""Caches a plan's rendered HTML, so that it is rendered once for everyone who watches it in one role and language."""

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

EXPIRY_SECONDS = 5  # An entry is evicted this long after its last rendering.
# With more entries than this, each is rendered less often, so that polling leaves the server time for pages.
UNTHROTTLED_ENTRIES = 4
SECONDS_PER_ENTRY = 0.18  # The server time allowed for a rendering. Each further entry adds it to the interval.
# Placeholders for the CSRF token and the user's id, which `personalise` fills in for each request.
TOKEN, USER = secrets.token_hex(32), secrets.token_hex(16)


@dataclass(frozen=True)
class RenderedSection:
    slug: str
    title: str
    revision: float
    section: str
    state: str


@dataclass(frozen=True)
class Rendering:
    project: Project
    position: str
    is_changing: bool
    status: str
    labels: str
    swaps: str  # The out-of-band swaps for everything but the sections.
    parts: list[RenderedSection]

    def changes(self, since: int = -1) -> str:
        changed = (part for part in self.parts if part.revision > since and self.project.goal == Project.Goal.PLAN)
        return self.swaps + "".join(part.section + part.state for part in changed)


def render_plan(project: Project, earlier: Rendering | None = None, *, restart: bool = False) -> Rendering:
    """Renders without the cache. While one run is writing, unchanged sections are reused from `earlier`."""
    # The position is read before the text, so a change in between is fetched by the next poll and not missed.
    position, is_changing = plan_state.position(project), plan_state.is_changing(project)
    context: dict[str, Any] = plan_state.plan_context(project) | installation() | {"position": position}
    context |= {"csrf_token": TOKEN, "user": {"pk": USER}, "ui_language": get_language(), "ui_rtl": get_language_bidi()}
    same_run = earlier and project.is_busy and earlier.project.run_id == project.run_id
    kept = {(part.slug, part.revision): part for part in earlier.parts} if earlier and same_run else {}

    def piece(name: str, **more: Any) -> SafeString:
        return render_to_string(f"research_plans/partials/{name}.html", context | more)

    def part_of(item: dict[str, Any]) -> RenderedSection:
        section = item["part"].section
        is_list = section.form == "references"  # It changes whenever another section does.
        revision = float("inf") if is_list else section.revision
        if not is_list and (part := kept.get((section.slug, revision))):
            return part
        pieces = (piece(name, item=item, part=item["part"]) for name in ("section", "state"))
        return RenderedSection(section.slug, section.title, revision, *pieces)

    status, labels = piece("status"), piece("labels")
    swaps = piece("changes", status=status, labels=labels, is_changing=is_changing, restart=restart)
    return Rendering(project, position, is_changing, status, labels, swaps, list(map(part_of, context["parts"])))


@dataclass
class _Entry:
    rendering: Rendering | None = None
    rendered_at: float = field(default_factory=time.monotonic)
    lock: threading.Lock = field(default_factory=threading.Lock)  # One request renders while the others wait.


_entries: dict[tuple[object, ...], _Entry] = {}


def _due_in(entry: _Entry) -> float:
    interval = min(SECONDS_PER_ENTRY * (len(_entries) - UNTHROTTLED_ENTRIES), EXPIRY_SECONDS - 1)
    return entry.rendered_at + interval - time.monotonic()


def throttled(project_id: int) -> dict[str, float]:
    """For each cached position of a plan that is being written, the seconds until it may be rendered again."""
    cached = ((entry.rendering, _due_in(entry)) for key, entry in _entries.copy().items() if key[0] == project_id)
    return {one.position: seconds for one, seconds in cached if one and one.project.is_busy and seconds > 0}


def get_or_render(project: Project) -> Rendering:
    """The caller checks access. A rendering carries its own position, so a page that gets an old one catches up."""
    now, key = time.monotonic(), (project.pk, project.created_at, project.role, get_language())
    for expired in [name for name, entry in _entries.copy().items() if now - entry.rendered_at > EXPIRY_SECONDS]:
        _entries.pop(expired, None)
    entry, position = _entries.setdefault(key, _Entry()), plan_state.position(project)
    with entry.lock:
        if cached := entry.rendering:
            may_lag = project.is_busy and _due_in(entry) > 0
            # Only the text may be out of date, and never the layout or the status.
            if cached.position == position or (may_lag and cached.position.split(":")[1:] == position.split(":")[1:]):
                return cached
        whole = get_object_or_404(Project.objects.select_related("run", "owner"), pk=project.pk)
        whole.role = project.role
        entry.rendering, entry.rendered_at = render_plan(whole, cached), time.monotonic()
        return entry.rendering


def personalise(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    content = response.content.replace(USER.encode(), str(request.user.pk).encode())
    response.content = content.replace(TOKEN.encode(), get_token(request).encode())
    return response

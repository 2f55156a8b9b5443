"""Whole plans of 2,500 words through a running server, with checks and repairs: python -m benchmarks.speed [PART…]

The parts are `cold`, `spoiled`, `baselines` and `page`, which needs Chromium and Playwright.
"""

import shutil
import sys
import time
from dataclasses import dataclass
from statistics import median

from benchmarks import corpora, servers

COLUMNS = "Plan | Wall time | First text | Longest chain | Overhead | Longest section | Calls | Tokens in / out | Words"
RUNS = 3


@dataclass(frozen=True, order=True)
class Call:
    start: float
    end: float


def longest_chain(calls: list[Call]) -> tuple[float, int]:
    """The seconds and the number of the calls, one after another, that take longest."""
    best: dict[Call, tuple[float, int]] = {}
    for call in sorted(calls):
        seconds, count = max((chain for earlier, chain in best.items() if earlier.end <= call.start), default=(0, 0))
        best[call] = (seconds + call.end - call.start, count + 1)
    return max(best.values())


def time_with_a_call(calls: list[Call]) -> float:
    busy = reached = 0.0
    for call in sorted(calls):
        busy, reached = busy + max(0, call.end - max(call.start, reached)), max(reached, call.end)
    return busy


def cold(label: str, language: str) -> tuple[float, str]:
    """Overhead is the time in which no call was in flight."""
    from research_plans import services
    from research_plans.api.replies import plans as replies
    from research_plans.models import Project, Section, SectionVersion
    from shamra.accounts.services import owner
    from shamra.runs.models import Run, UsageLog

    started, first_text = time.monotonic(), None
    project = services.generate(owner(), services.PlanRequest(corpora.TOPICS[language]), Project.Origin.API)
    while Run.objects.filter(pk=project.run_id or 0, status__in=Run.ACTIVE).exists():
        if not first_text and Section.objects.filter(project=project).exclude(draft="", current=None).exists():
            first_text = time.monotonic() - started
        time.sleep(0.03)
    wall, plan = time.monotonic() - started, replies.plan(Project.objects.get(pk=project.pk))
    if not plan["success"]:
        sys.exit(plan["message"])
    rows = list(UsageLog.objects.filter(project_id=project.pk))
    calls = [Call(row.created_at.timestamp() - row.latency_ms / 1000, row.created_at.timestamp()) for row in rows]
    chain, links = longest_chain(calls)
    floor = max(row.latency_ms for row in rows if row.operation == "write") / 1000
    tokens = f"{sum(row.tokens_input or 0 for row in rows):,} / {sum(row.tokens_output or 0 for row in rows):,}"
    repaired = SectionVersion.objects.filter(section__project=project, action=SectionVersion.Action.REPAIRED).count()
    doubtful = sum(citation["doubtful"] for citation in plan["citations"])
    cells = [label, f"{wall:.1f} s", f"{first_text:.1f} s", f"{chain:.1f} s in {links}"]
    cells += [f"{wall - time_with_a_call(calls):.1f} s", f"{floor:.1f} s", str(len(rows)), tokens]
    checks = f"{len(plan['citations'])} citations, {doubtful} doubtful; {repaired} sections repaired"
    return wall, f"| {' | '.join(cells)} | {plan['metadata']['total_words']:,} |  ({checks})"


def print_median(label: str, language: str, runs: int = RUNS) -> None:
    print(sorted(cold(label, language) for _ in range(runs))[runs // 2][1], flush=True)


def on_the_page(address: str) -> None:
    from playwright.sync_api import sync_playwright

    cookie = {"name": "sessionid", "value": servers.session_of("student"), "url": address}
    waits: dict[str, list[float]] = {"topic to questions": [], "answers to outline": [], "outline to first text": []}
    steps = [("#topic .primary", "#questions"), ("#questions .primary", "#id_duration_months")]
    steps.append((".heading .primary", ".sheet .text p"))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.context.add_cookies([cookie])  # type: ignore[list-item]
        for _ in range(RUNS):
            page.goto(f"{address}/plans/new/")
            page.fill("#id_title", corpora.TOPICS["en"])
            for seconds, (button, sign) in zip(waits.values(), steps, strict=True):
                page.locator(button).hover()
                started = time.monotonic()
                page.click(button)
                page.wait_for_function("sign => document.querySelector(sign)", arg=sign, polling=20, timeout=120_000)
                seconds.append(time.monotonic() - started)
            page.wait_for_selector("#download", timeout=120_000)
    for name, seconds in waits.items():
        print(f"From {name}: {median(seconds):.1f} s (at most {max(seconds):.1f} s)")


def main(parts: list[str]) -> None:
    servers.connect_model()
    corpora.load()
    print(f"| {COLUMNS} |")
    if "cold" in parts:
        with servers.serving(2):
            print_median("English", "en")
            print_median("Arabic", "ar")
    if "spoiled" in parts:
        with servers.serving(2, SHAMRA_MODEL="spoiler"):
            print_median("English, one claim in five spoiled", "en")
    if "baselines" in parts:
        with servers.serving(2, SHAMRA_MODEL_CONCURRENCY="1"):
            print_median("English, one call at a time", "en", runs=1)
    if "page" in parts:
        with servers.serving(2) as (address, _):
            on_the_page(address)


if __name__ == "__main__":
    main(sys.argv[1:] or ["cold", "spoiled", "baselines", "page"])

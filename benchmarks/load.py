"""20 plans at once, each watched on 10 pages: python -m benchmarks.load

The watchers and the stand-in model run on the same cores as Shamra. SHAMRA_BENCHMARK_DATABASE takes the URL of an empty
PostgreSQL database.
"""

import random
import re
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from itertools import pairwise
from statistics import median, quantiles

import psutil

from benchmarks import corpora, servers

PLANS, WATCHERS_A_PLAN = 20, 10
ARRIVING_SECONDS = 10
TOPICS = [*corpora.TOPICS.values(), "Passive acoustic monitoring of right whale calls", "Racial identity of teachers"]
timings: list[tuple[str, float]] = []
updates: dict[str, list[float]] = {}
errors: list[str] = []


def watch(address: str, plan: int, cookie: str, delay: float) -> None:
    """As a browser does: opens the page, polls each second unless told to wait, and reloads when told to."""
    connection, since = HTTPConnection(address.removeprefix("http://"), timeout=60), None
    time.sleep(delay)
    while True:
        kind, path = ("page", f"/plans/{plan}/") if since is None else ("poll", f"/plans/{plan}/live/?since={since}")
        started, headers = time.monotonic(), {"Cookie": f"sessionid={cookie}"}
        try:
            connection.request("GET", path, headers=headers | ({"HX-Request": "true"} if since else {}))
            body = (reply := connection.getresponse()).read().decode()
        except (OSError, HTTPException) as error:
            errors.append(type(error).__name__)
            return
        took = time.monotonic() - started
        timings.append(("poll with no news" if reply.status == 204 else kind, took))
        if kind == "poll" and "hx-swap-oob" in body:
            updates.setdefault(cookie, []).append(time.monotonic())
        if reply.status not in (200, 204, 286):
            errors.append(f"HTTP {reply.status}")
        if reply.status not in (200, 204):
            return
        if reply.getheader("HX-Refresh"):
            since = None
            continue
        if position := re.search(r'name="since" value="([^"]*)"', body):
            since = position[1]
        time.sleep(int(reply.getheader("Retry-After", 0)) + -took % 1)


def memory_of(pid: int) -> int:
    """Proportional set size, in which a shared page counts once."""
    total, server = 0, psutil.Process(pid)
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total


def main() -> None:
    servers.connect_model()
    corpora.load()
    from django.contrib.auth.models import User

    from research_plans import services
    from research_plans.models import Project
    from shamra.runs.models import Run, UsageLog

    cookies = [[servers.session_of(f"student-{n}") for _ in range(WATCHERS_A_PLAN)] for n in range(PLANS)]
    draw, watchers, peak = random.Random(0), [], 0
    with servers.serving(PLANS, SHAMRA_TOTAL_CONCURRENCY=str(12 * PLANS)) as (address, pid):
        started, runs = time.monotonic(), Run.objects.filter(user__username__startswith="student-")
        for number, own in enumerate(cookies):
            user, request = User.objects.get(username=f"student-{number}"), services.PlanRequest(TOPICS[number % 4])
            plan = services.generate(user, request, Project.Origin.API).pk
            for cookie in own:
                arguments = address, plan, cookie, draw.uniform(0, ARRIVING_SECONDS)
                watchers.append(threading.Thread(target=watch, args=arguments, daemon=True))
                watchers[-1].start()
        while runs.filter(status__in=Run.ACTIVE).exists():
            peak = max(peak, memory_of(pid))
            time.sleep(3)
        wall = time.monotonic() - started
        for watcher in watchers:
            watcher.join(30)
    errors.extend(runs.exclude(status=Run.Status.DONE, crashes=0).values_list("status", flat=True))
    errors.extend(UsageLog.objects.filter(success=False).values_list("error", flat=True))
    print(f"{PLANS} plans in {wall:.0f} s, {peak / 2**20:,.0f} MB at most, errors: {dict(Counter(errors)) or 0}")
    for kind in ("all", "page", "poll", "poll with no news"):
        seconds = [took for name, took in timings if kind in (name, "all")]
        cuts = quantiles(seconds, n=100)
        print(f"{kind}: {len(seconds):,} requests, median {cuts[49] * 1000:.0f} ms, p95 {cuts[94] * 1000:.0f} ms")
    gaps = [later - earlier for times in updates.values() for earlier, later in pairwise(times)]
    print(f"Between a page's updates: median {median(gaps):.1f} s, p95 {quantiles(gaps, n=100)[94]:.1f} s")
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()

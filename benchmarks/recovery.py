"""How soon a plan goes on after kill -9: python -m benchmarks.recovery"""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

import psutil

from benchmarks import corpora, servers


def leaves(server: psutil.Process, *, busy: bool) -> list[psutil.Process]:
    """The busy worker is the one with connections to the model."""
    return [
        one for one in server.children(recursive=True) if not one.children() and bool(one.net_connections()) == busy
    ]


VICTIMS: dict[str, Callable[[psutil.Process], list[psutil.Process]]] = {
    "A busy worker": lambda server: leaves(server, busy=True),
    "The idle workers": lambda server: leaves(server, busy=False),
    "The cluster": lambda server: server.children(),
    "The whole server": lambda server: [server],
}


def seconds_until(condition: Callable[[], object], since: float) -> float:
    while not condition():
        assert time.monotonic() - since < 120, "It never went on"
        time.sleep(0.05)
    return time.monotonic() - since


def survives(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


def trial(victim: str) -> None:
    from research_plans import services
    from research_plans.models import Project, SectionVersion
    from shamra.accounts.services import owner
    from shamra.runs.models import Run, UsageLog

    def start(mode: str) -> Project:
        return services.generate(owner(), services.PlanRequest(corpora.TOPICS["en"], mode=mode), Project.Origin.API)

    with ExitStack() as stack:
        server = psutil.Process(stack.enter_context(servers.serving(3))[1])
        project, processes = start("agents"), server.children(recursive=True)
        run = Run.objects.filter(pk=project.run_id or 0)
        written = SectionVersion.objects.filter(section__project=project, action=SectionVersion.Action.WRITTEN)
        seconds_until(lambda: written.count() >= 3, time.monotonic())
        token = run.get().token
        for process in VICTIMS[victim](server):
            process.kill()
        killed, another = time.monotonic(), Run.objects.filter(pk=start("evidence").run_id or 0)
        if victim == "The whole server":
            server = psutil.Process(stack.enter_context(servers.serving(3))[1])
        begins = seconds_until(another.exclude(status__in=("waiting", "queued")).exists, killed)
        # One that is left alone keeps its token until it is done.
        goes_on = seconds_until(run.filter(status__in=("running", "done")).exclude(token=token).exists, killed)
        was_stopped = run.get().is_active
        seconds_until(run.filter(status="done").exists, killed)
        processes += server.children(recursive=True)
    time.sleep(1)
    paid = UsageLog.objects.filter(project_id=project.pk, operation="write", success=True).count()
    cells = [victim, f"{goes_on:.1f} s" if was_stopped else "Never stops", f"{begins:.1f} s"]
    print(f"| {' | '.join(cells)} | {written.count()} / {paid} | {sum(map(survives, processes))} |", flush=True)


if __name__ == "__main__":
    servers.connect_model()
    corpora.load()
    print("| Killed | The plan goes on after | A new plan starts after | Sections / paid for | Orphans |")
    for name in VICTIMS:
        trial(name)

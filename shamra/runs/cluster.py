"""The cluster's own process, started by the supervisor as `python -m shamra.runs.cluster NAME WORKERS`."""

import gc
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import django


def kill_group(leader: int) -> None:
    """At once: django-q2's orderly stop waits for every task, and SIGTERM to its group hangs it."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def give_way_to_pages(workers: int) -> None:
    """On a busy machine. Not SCHED_IDLE, under which any busy program would cost the workers their leases."""
    # Linux gives each its own share. Many of them together would outweigh the one web process.
    niceness = min(19, 9 + (workers + 1) // 2)
    with suppress(AttributeError, OSError):  # Windows has neither, and macOS only the first.
        os.nice(niceness)
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def main(name: str, workers: int) -> None:
    django.setup()
    from django.conf import settings
    from django.utils.module_loading import import_string

    from shamra.llm import client
    from shamra.runs import queue

    for handler in settings.SHAMRA_RUN_HANDLERS.values():
        import_string(handler)
    client.warm()
    give_way_to_pages(workers)
    gc.freeze()  # Or each worker's collector would touch, and so copy, the memory that they share.

    def follow_supervisor() -> None:
        os.read(0, 1)  # Returns when the pipe closes, even if the supervisor was killed outright.
        kill_group(os.getpid())

    try:
        sentinel = queue.start_cluster(name, workers)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        threading.Thread(target=follow_supervisor, daemon=True).start()
        print("ready", flush=True)
        while sentinel.is_alive():  # Not a bare join: it waits on a pipe that the workers also hold.
            sentinel.join(0.3)
    finally:
        kill_group(os.getpid())


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))

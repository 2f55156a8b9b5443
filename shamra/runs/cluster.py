"""The process that holds the workers. The supervisor starts it as `python -m shamra.runs.cluster NAME WORKERS`."""

import gc
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import django


def kill_group(leader: int) -> None:
    """Kill the process group. django-q2's orderly stop waits for every task, and SIGTERM to its group hangs it."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def lower_priority(workers: int) -> None:
    """Let pages go first on a busy machine. Under SCHED_IDLE, any busy program would make leases expire."""
    # Linux gives each worker its own share of the CPU, so more workers need a lower priority.
    niceness = min(19, 9 + (workers + 1) // 2)
    with suppress(AttributeError, OSError):  # Windows has neither, and macOS only the first.
        os.nice(niceness)
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def main(name: str, workers: int) -> None:
    django.setup()
    from django.conf import settings
    from django.utils.module_loading import import_string

    from shamra.database import fields
    from shamra.llm import client
    from shamra.runs import queue

    for handler in settings.SHAMRA_RUN_HANDLERS.values():
        import_string(handler)
    client.warm()
    fields.warm()
    lower_priority(workers)
    gc.freeze()  # Otherwise each worker's garbage collector would touch, and so copy, the shared memory.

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

"""Starts the workers, restarts them if they fail, and hands them runs until it is told to stop."""

import logging
import signal
import subprocess
import sys
import threading
import time
from typing import Self

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils.module_loading import import_string

from shamra.environment import child_environment
from shamra.runs import leases, queue
from shamra.runs.cluster import kill_group
from shamra.runs.dispatcher import Dispatcher

logger = logging.getLogger(__name__)
TICK_SECONDS = 0.1
CHORE_SECONDS = 5
# glibc would give each of a worker's threads a heap of its own.
WORKER_ENVIRONMENT = {"OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES", "MALLOC_ARENA_MAX": "1"}


class Idle:
    """Runs until it is told to stop. A web server without workers needs no more."""

    stopping = False

    def __enter__(self) -> Self:
        for name in ("SIGINT", "SIGTERM"):
            signal.signal(getattr(signal, name), self._on_signal)
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def _on_signal(self, *signal_and_frame: object) -> None:
        self.stopping = True

    def run(self) -> None:
        while not self.stopping:
            try:
                self._tick()
            except DatabaseError as error:
                logger.warning("The dispatcher could not use the database, and will try again: %s", error)
                connection.close()
                time.sleep(1)
            time.sleep(TICK_SECONDS)

    def _tick(self) -> None:
        pass


class Supervisor(Idle):
    """As a context: starts the cluster, and on leaving kills it and hands its runs back."""

    def __init__(self, workers: int) -> None:
        self.dispatcher = Dispatcher(workers, queue.enqueue)
        self.next_chores = 0.0

    def __enter__(self) -> Self:
        super().__enter__()
        self.dispatcher.send_heartbeat()
        self._start_cluster()
        return self

    def __exit__(self, *exception: object) -> None:
        self._kill_cluster()
        self.dispatcher.retire()

    def _tick(self) -> None:
        self.dispatcher.send_heartbeat()
        if self.process.poll() is not None or self.dispatcher.is_stuck():
            logger.warning("The workers stopped answering; starting new ones.")
            self._kill_cluster()
            leases.release(self.dispatcher.name)
            time.sleep(0.5)  # No busy loop if they cannot start at all.
            self._start_cluster()
        elif self.ready.is_set():
            self._do_chores()
            self.dispatcher.dispatch()

    def _do_chores(self) -> None:
        if time.monotonic() >= self.next_chores:
            self.next_chores = time.monotonic() + CHORE_SECONDS
            for chore in settings.SHAMRA_CHORES:
                import_string(chore)()

    def _start_cluster(self) -> None:
        self.ready = ready = threading.Event()
        self.process = process = subprocess.Popen(
            [sys.executable, "-P", "-m", "shamra.runs.cluster", self.dispatcher.name, str(self.dispatcher.workers)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,  # Not a session of its own, in which Linux would ignore its niceness.
            env=child_environment() | WORKER_ENVIRONMENT | {"SHAMRA_SECRET_KEY": settings.SECRET_KEY},
        )

        def await_ready() -> None:
            if process.stdout and process.stdout.readline():
                ready.set()

        threading.Thread(target=await_ready, daemon=True).start()

    def _kill_cluster(self) -> None:
        kill_group(self.process.pid)
        self.process.wait()
        queue.purge(self.dispatcher.name)

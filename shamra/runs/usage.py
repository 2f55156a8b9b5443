"""Builds model clients whose every attempt is checked against the budgets and logged."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from django.conf import settings
from django.db import DatabaseError, connection

from shamra.llm.config import ModelConfig
from shamra.llm.embeddings import Embedder
from shamra.llm.failures import Cause, ModelError
from shamra.llm.gateway import Gateway
from shamra.llm.meter import Attempt, Tokens
from shamra.llm.prompts import Prompt
from shamra.providers import current
from shamra.runs import admission
from shamra.runs.admission import Caller
from shamra.runs.leases import Lease

logger = logging.getLogger(__name__)
QUERY_SECONDS = 10  # How long a search waits for the embedding model.
TRIAL_SECONDS = 60  # How long a connection test waits. A local model may have to load first.
POLL_SECONDS = 0.1
RENEW_SECONDS = 2  # Several renewals fit in one lease.


class Meter:
    """One caller's calls. Its threads use the database one at a time, and hold no connection while a model writes."""

    def __init__(self, caller: Caller, stop: threading.Event, *, is_chat: bool, patience: float | None = None) -> None:
        self.caller, self.stop, self.is_chat, self.patience = caller, stop, is_chat, patience
        self.admit_lock, self.database_lock, self.held_lock = threading.Lock(), threading.Lock(), threading.Lock()
        self.held: set[int] = set()
        self.is_renewing = False

    @contextmanager
    def _using_database(self) -> Iterator[None]:
        with self.database_lock:
            was_closed = connection.connection is None
            try:
                yield
            finally:
                if was_closed:
                    connection.close()

    def admit(self, operation: str, model: str, most: Tokens) -> int:
        started, waited = time.monotonic(), False
        with self.admit_lock:  # Only one waiting thread polls the database.
            while not self.stop.is_set():
                with self._using_database():
                    worth_asking = not (waited and self.is_chat) or admission.has_room()
                    if worth_asking and (
                        ticket := admission.reserve(self.caller, operation, model, most, is_chat=self.is_chat)
                    ):
                        self._hold(ticket)
                        return ticket
                    if self.is_chat and not waited and admission.is_paused():
                        admission.note_slowed(self.caller)
                if self.patience and time.monotonic() - started > self.patience:
                    raise ModelError(Cause.TIMEOUT)
                waited = True
                self.stop.wait(POLL_SECONDS)
        raise ModelError(Cause.STOPPED)

    def report(self, attempt: Attempt) -> None:
        """Record the attempt. A database error must not lose a paid reply, so at worst the reservation expires."""
        for wait in (1, 0):
            try:
                with self._using_database():
                    admission.settle(self.caller, attempt)
                break
            except DatabaseError as error:
                logger.warning("A model call could not be recorded: %s", error)
                time.sleep(wait)
        with self.held_lock:
            self.held.discard(attempt.ticket or 0)

    def _hold(self, ticket: int) -> None:
        with self.held_lock:
            self.held.add(ticket)
            if not self.is_renewing:
                self.is_renewing = True
                threading.Thread(target=self._keep_renewing, daemon=True).start()

    def _keep_renewing(self) -> None:
        """This skips `database_lock`, since on a busy database the wait for it can outlast a lease."""
        while True:
            time.sleep(RENEW_SECONDS)
            with self.held_lock:
                if not (tickets := list(self.held)):
                    self.is_renewing = False
                    return
            try:
                admission.renew(tickets)
            except DatabaseError as error:
                logger.warning("Reservations could not be renewed, and will be again: %s", error)
            finally:
                connection.close()


def metered(config: ModelConfig, caller: Caller, stop: threading.Event) -> Gateway:
    meter = Meter(caller, stop, is_chat=True)
    return Gateway(config, meter.report, stop, current.calls_at_once(), meter.admit)


def metered_model(lease: Lease, project_id: int | None) -> Gateway:
    if not (config := current.model()):
        raise ModelError(Cause.NOT_CONFIGURED)
    return metered(config, Caller(lease.run.user_id, project_id, lease.run.pk), lease.ended)


def try_model(config: ModelConfig, user_id: int) -> int | None:
    """One short call, for someone who is waiting. Returns the model's context, if that is known. Raises ModelError."""
    # It does not count as a chat call, since a current rate limit may be another provider's.
    meter = Meter(Caller(user_id), threading.Event(), is_chat=False, patience=TRIAL_SECONDS)
    config = replace(config, timeout=min(config.timeout, TRIAL_SECONDS))
    llm = Gateway(config, meter.report, meter.stop, admit=meter.admit, patient=False)
    prompt = Prompt("doctor", "You are being tested.", "", request="Say that you are ready, in about 5 words.")
    llm.write(prompt, 5, lambda content: None)
    return llm.dialect.context


def metered_embedder(
    operation: str, user_id: int, project_id: int | None = None, *, waited_for: bool = False
) -> Embedder:
    """When someone is waiting, a failure is reported soon instead of retried."""
    if not (config := settings.SHAMRA_EMBEDDER):
        raise ModelError(Cause.NOT_CONFIGURED)
    meter = Meter(Caller(user_id, project_id), threading.Event(), is_chat=False, patience=QUERY_SECONDS)
    if waited_for:
        config = replace(config, timeout=min(config.timeout, QUERY_SECONDS))
        return Embedder(config, operation, meter.report, retries=0, admit=meter.admit)
    return Embedder(config, operation, meter.report, admit=meter.admit)

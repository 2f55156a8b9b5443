"""Checks each model call against the budgets and the concurrency limit, reserves its cost, and records its usage."""

from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from shamra.database import locks
from shamra.llm.failures import Cause, ModelError
from shamra.llm.meter import MARGIN, Attempt, Tokens
from shamra.runs import budgets
from shamra.runs.budgets import Amount
from shamra.runs.leases import LEASE
from shamra.runs.models import Price, Reservation, Run, Throttle, UsageLog

FEWEST_AFTER_A_PAUSE = 2  # Calls allowed at once when a rate limit's pause ends.
DOUBLING_SECONDS = 5  # That allowance then doubles this often.
# An expired reservation frees its slot at once, but is charged only after this long, in case its process is just slow.
GIVEN_UP_AFTER = timedelta(seconds=60)


@dataclass(frozen=True)
class Caller:
    user_id: int
    project_id: int | None = None
    run_id: int | None = None


def _chats_in_flight(among: QuerySet[Reservation]) -> int:
    return among.filter(is_chat=True, lease_until__gte=timezone.now()).count()


def has_room(others: QuerySet[Reservation] | None = None) -> bool:
    """Whether one more chat call may start. After a rate limit the allowance grows gradually, to avoid another."""
    allowed = settings.SHAMRA_TOTAL_CONCURRENCY
    if (throttle := Throttle.objects.first()) and throttle.paused_until:
        if (since := (timezone.now() - throttle.paused_until).total_seconds()) < 0:
            return False
        allowed = min(allowed, int(throttle.calls_after * 2 ** min(since / DOUBLING_SECONDS, 30)))
    return bool(_chats_in_flight(Reservation.objects.all() if others is None else others) < allowed)


def is_paused() -> bool:
    return Throttle.objects.filter(paused_until__gt=timezone.now()).exists()


def note_slowed(caller: Caller) -> None:
    Run.objects.filter(pk=caller.run_id or 0, slowed=False).update(slowed=True)


def reserve(caller: Caller, operation: str, model: str, most: Tokens, *, is_chat: bool) -> int | None:
    """A reservation's id, or None if other calls must end first. Raises ModelError if waiting cannot help.

    Only the insert takes a lock. The call is then checked against the reservations that have lower ids.
    """
    _settle_expired()
    price = Price.objects.filter(model=model).first()
    wanted = Reservation(
        user_id=_existing_user(caller.user_id),
        project_id=caller.project_id,
        operation=operation,
        model=model,
        is_chat=is_chat,
        tokens_input=most.input,
        tokens_output=most.output,
        cost=price.of(most) if price else Decimal(0),
    )
    if not _fits(wanted, Reservation.objects.all(), caller, is_priced=bool(price)):
        return None
    with transaction.atomic():
        locks.name("reservations")
        wanted.lease_until = timezone.now() + LEASE
        wanted.save()
    fits = False
    try:
        fits = _fits(wanted, Reservation.objects.filter(pk__lt=wanted.pk), caller, is_priced=bool(price))
    finally:
        if not fits:
            wanted.delete()
    return wanted.pk if fits else None


def _fits(wanted: Reservation, others: QuerySet[Reservation], caller: Caller, *, is_priced: bool) -> bool:
    # Before the spending is read, so that a call which ends in between counts twice rather than not at all.
    held = budgets.held_by(others, caller.user_id)
    amount, fits = Amount(wanted.tokens_input + wanted.tokens_output, wanted.cost), True
    for standing in budgets.standings(caller.user_id):
        if standing.budget.cost is not None and not is_priced:
            raise ModelError(Cause.PRICE_UNKNOWN)
        if not standing.covers(amount):
            raise ModelError(Cause.INSTALLATION_OVER_BUDGET if standing.is_installations else Cause.OVER_BUDGET)
        # Calls in flight hold far more than they will use, so it is worth waiting for them.
        fits &= standing.covers(amount + held[None if standing.is_installations else caller.user_id])
    return fits and (not wanted.is_chat or has_room(others))


@transaction.atomic  # So that the time is read after any wait for the database.
def renew(tickets: list[int]) -> None:
    Reservation.objects.filter(pk__in=tickets).update(lease_until=timezone.now() + LEASE)


def settle(caller: Caller, attempt: Attempt) -> None:
    """Record an attempt and free its reservation. No lease is needed: it is billed even if its run was cancelled."""
    prices = Price.objects.filter(model=attempt.model)
    with transaction.atomic():
        if attempt.pause:
            note_slowed(caller)
            _pause(attempt.pause)
        Reservation.objects.filter(pk=attempt.ticket or 0).delete()
        _record(caller, attempt, price := prices.first())
    if not price and (price := prices.first()):  # The price was entered meanwhile, and missed this call.
        budgets.price_earlier_calls(price)


def _pause(seconds: float) -> None:
    throttle, now = Throttle.objects.select_for_update().get_or_create(pk=1)[0], timezone.now()
    if not throttle.paused_until or throttle.paused_until < now:  # Calls that are refused together count once.
        throttle.calls_after = max(FEWEST_AFTER_A_PAUSE, _chats_in_flight(Reservation.objects.all()) // 2)
    throttle.paused_until = max(throttle.paused_until or now, now + timedelta(seconds=seconds))
    throttle.save()


def _settle_expired() -> None:
    """Charge the reservations of dead processes for their prompts, which the provider has probably billed."""
    given_up = Reservation.objects.filter(lease_until__lt=timezone.now() - GIVEN_UP_AFTER)
    for lapsed in given_up:
        unseen = Attempt(lapsed.operation, lapsed.model, None, None, None, 0, Cause.STOPPED)
        guessed = replace(unseen, guess=Tokens(round(lapsed.tokens_input / MARGIN)))
        with transaction.atomic():
            if given_up.filter(pk=lapsed.pk).delete()[0]:  # Another process may have been quicker.
                price = Price.objects.filter(model=lapsed.model).first()
                _record(Caller(lapsed.user_id or 0, lapsed.project_id), guessed, price)


def _record(caller: Caller, attempt: Attempt, price: Price | None) -> None:
    call = UsageLog(
        user_id=_existing_user(caller.user_id),
        project_id=caller.project_id,
        run=Run.objects.filter(pk=caller.run_id or 0).first(),
        operation=attempt.operation,
        model=attempt.model,
        tokens_input=attempt.tokens_input,
        tokens_output=attempt.tokens_output,
        tokens_cached=attempt.tokens_cached,
        estimated_input=attempt.charged.input - (attempt.tokens_input or 0),
        estimated_output=attempt.charged.output - (attempt.tokens_output or 0),
        latency_ms=attempt.latency_ms,
        success=not attempt.error,
        error=attempt.error,
    )
    cost = call.set_cost(price)
    call.save()
    budgets.charge(call.user_id, Amount(call.charged.total, cost))


def _existing_user(user_id: int) -> int | None:
    """The id, or None if the account was deleted while its call was in flight."""
    return user_id if User.objects.filter(pk=user_id).exists() else None

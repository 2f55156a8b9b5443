"""Decides, for the whole installation, whether a model call may be made now, and settles it afterwards."""

from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from shamra.llm.failures import Cause, ModelError
from shamra.llm.metering import MARGIN, Attempt, Tokens
from shamra.runs import budgets
from shamra.runs.budgets import Amount
from shamra.runs.leases import LEASE
from shamra.runs.models import Price, Reservation, Run, Throttle, UsageLog

FEWEST_AFTER_A_PAUSE = 2
DOUBLING_SECONDS = 5
# A lapsed reservation frees its place at once, but is charged only when its process cannot merely be slow.
GIVEN_UP_AFTER = timedelta(seconds=60)


@dataclass(frozen=True)
class Caller:
    user_id: int
    project_id: int | None = None
    run_id: int | None = None


def _live() -> QuerySet[Reservation]:
    return Reservation.objects.filter(lease_until__gte=timezone.now())


def has_room(throttle: Throttle | None = None) -> bool:
    """For one more chat call. After a pause the calls return by degrees, or they would all be refused again."""
    allowed = settings.SHAMRA_TOTAL_CONCURRENCY
    if (throttle := throttle or Throttle.objects.first()) and throttle.paused_until:
        if (since := (timezone.now() - throttle.paused_until).total_seconds()) < 0:
            return False
        allowed = min(allowed, int(throttle.calls_after * 2 ** min(since / DOUBLING_SECONDS, 30)))
    return bool(_live().filter(is_chat=True).count() < allowed)


def is_paused() -> bool:
    return Throttle.objects.filter(paused_until__gt=timezone.now()).exists()


def note_slowed(caller: Caller) -> None:
    Run.objects.filter(pk=caller.run_id or 0, slowed=False).update(slowed=True)


def reserve(caller: Caller, operation: str, model: str, most: Tokens, *, is_chat: bool) -> int | None:
    """A reservation's id, or None if others must end first. Raises ModelError if waiting cannot help."""
    with transaction.atomic():
        throttle = budgets.lock()
        _settle_lapsed()
        price = Price.objects.filter(model=model).first()
        wanted = Amount(most.total, price.of(most) if price else Decimal(0))
        refusal, must_wait = None, is_chat and not has_room(throttle)
        for standing in budgets.standings(caller.user_id):
            others = Reservation.objects.filter(**{} if standing.is_installations else {"user": caller.user_id})
            if standing.budget.cost is not None and not price:
                refusal = Cause.PRICE_UNKNOWN
            elif not standing.covers(wanted):
                refusal = Cause.INSTALLATION_OVER_BUDGET if standing.is_installations else Cause.OVER_BUDGET
            # Calls in flight hold far more than they will use.
            elif not standing.covers(sum((Amount(r.tokens_input + r.tokens_output, r.cost) for r in others), wanted)):
                must_wait = True
        if not refusal and not must_wait:
            return Reservation.objects.create(
                user_id=_if_kept(caller.user_id),
                project_id=caller.project_id,
                operation=operation,
                model=model,
                is_chat=is_chat,
                tokens_input=most.input,
                tokens_output=most.output,
                cost=wanted.cost,
                lease_until=timezone.now() + LEASE,
            ).pk
    if refusal:
        raise ModelError(refusal)
    return None


def renew(tickets: list[int]) -> None:
    with transaction.atomic():
        budgets.lock()
        Reservation.objects.filter(pk__in=tickets).update(lease_until=timezone.now() + LEASE)


@transaction.atomic
def settle(caller: Caller, attempt: Attempt) -> None:
    """Outside any lease: an attempt is billed even if its run was cancelled meanwhile."""
    throttle, now = budgets.lock(), timezone.now()
    if attempt.pause:
        if not throttle.paused_until or throttle.paused_until < now:  # Calls that are refused together count once.
            throttle.calls_after = max(FEWEST_AFTER_A_PAUSE, _live().filter(is_chat=True).count() // 2)
        throttle.paused_until = max(throttle.paused_until or now, now + timedelta(seconds=attempt.pause))
        throttle.save()
        note_slowed(caller)
    Reservation.objects.filter(pk=attempt.ticket or 0).delete()
    _record(caller, attempt)


def _settle_lapsed() -> None:
    """Their process died. The provider had the prompt, and stopped writing when the connection closed."""
    for lapsed in Reservation.objects.filter(lease_until__lt=timezone.now() - GIVEN_UP_AFTER):
        unseen = Attempt(lapsed.operation, lapsed.model, None, None, None, 0, Cause.STOPPED)
        prompt = Tokens(round(lapsed.tokens_input / MARGIN))
        _record(Caller(lapsed.user_id or 0, lapsed.project_id), replace(unseen, guess=prompt))
        lapsed.delete()


def _record(caller: Caller, attempt: Attempt) -> None:
    price, charged = Price.objects.filter(model=attempt.model).first(), attempt.charged
    cost = price.of(charged, attempt.tokens_cached) if price else None
    is_a_guess = charged.total and None in (attempt.tokens_input, attempt.tokens_output)
    user_id = _if_kept(caller.user_id)
    budgets.charge(user_id, Amount(charged.total, cost or Decimal(0)))
    UsageLog.objects.create(
        user_id=user_id,
        project_id=caller.project_id,
        run=Run.objects.filter(pk=caller.run_id or 0).first(),
        operation=attempt.operation,
        model=attempt.model,
        tokens_input=attempt.tokens_input,
        tokens_output=attempt.tokens_output,
        tokens_cached=attempt.tokens_cached,
        cost=None if is_a_guess else cost if charged.total else Decimal(0),
        latency_ms=attempt.latency_ms,
        success=not attempt.error,
        error=attempt.error,
    )


def _if_kept(user_id: int) -> int | None:
    """An account can be deleted while its call is in flight."""
    return user_id if User.objects.filter(pk=user_id).exists() else None

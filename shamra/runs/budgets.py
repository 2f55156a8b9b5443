"""Monthly budgets, and what has been spent of them."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from shamra.database import locks
from shamra.runs.models import Budget, Price, Reservation, Spending, UsageLog


@dataclass(frozen=True)
class Amount:
    tokens: int = 0
    cost: Decimal = Decimal(0)

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(self.tokens + other.tokens, self.cost + other.cost)


@dataclass(frozen=True)
class Standing:
    budget: Budget
    spent: Amount

    @property
    def is_installations(self) -> bool:
        return self.budget.scope == Budget.Scope.INSTALLATION

    @property
    def tokens_left(self) -> int | None:
        return None if self.budget.tokens is None else max(0, self.budget.tokens - self.spent.tokens)

    @property
    def cost_left(self) -> Decimal | None:
        return None if self.budget.cost is None else max(Decimal(0), self.budget.cost - self.spent.cost)

    def covers(self, amount: Amount) -> bool:
        pairs = (amount.tokens, self.tokens_left), (amount.cost, self.cost_left)
        return all(left is None or wanted <= left for wanted, left in pairs)


def month_of(moment: datetime | None = None) -> date:
    return timezone.localdate(moment).replace(day=1)


def held_by(reservations: QuerySet[Reservation], user_id: int) -> dict[int | None, Amount]:
    """The amounts reserved by this user, under their id, and by everyone, under None."""
    rows = list(reservations.values_list("user", F("tokens_input") + F("tokens_output"), "cost"))
    return {
        payer: sum((Amount(tokens, cost) for user, tokens, cost in rows if payer in (user, None)), Amount())
        for payer in (user_id, None)
    }


def spent(user_id: int | None) -> Amount:
    """What the user has spent this month. None stands for the whole installation."""
    total = Spending.objects.filter(month=month_of(), user=user_id).first()
    return Amount(total.tokens, total.cost) if total else Amount()


def standings(user_id: int) -> list[Standing]:
    """A user's budgets, with what is spent: their own or the default one, then the installation's."""
    found = {budget.scope: budget for budget in Budget.objects.filter(Q(user=None) | Q(user=user_id))}
    own, whole = found.get(Budget.Scope.USER) or found.get(Budget.Scope.EACH_USER), found.get(Budget.Scope.INSTALLATION)
    return [Standing(budget, spent(payer)) for budget, payer in ((own, user_id), (whole, None)) if budget]


def charge(user_id: int | None, amount: Amount, month: date | None = None) -> None:
    """Add to the user's and the installation's totals. Every call locks the latter, so do it last in a transaction."""
    month, added = month or month_of(), {"tokens": F("tokens") + amount.tokens, "cost": F("cost") + amount.cost}
    for payer in dict.fromkeys((user_id, None)):
        total = Spending.objects.filter(month=month, user=payer)
        if not total.update(**added):
            Spending.objects.bulk_create([Spending(month=month, user_id=payer)], ignore_conflicts=True)
            total.update(**added)


def price_earlier_calls(price: Price) -> None:
    """Give a cost to the calls made while the price was unknown. A call that has a cost keeps it."""
    uncounted = (Q(tokens_input=None) | Q(tokens_output=None)) & Q(estimated_input=0, estimated_output=0)
    unpriced = UsageLog.objects.filter(model=price.model, cost=None, estimated_cost=None).exclude(uncounted)
    for user_id in set(unpriced.values_list("user", flat=True)):
        while _price_some(unpriced.filter(user=user_id), price):
            pass


@transaction.atomic
def _price_some(of_one_user: QuerySet[UsageLog], price: Price) -> int:
    calls = list(locks.rows(of_one_user).order_by("pk")[:200])
    owed: defaultdict[date, Decimal] = defaultdict(Decimal)
    for call in calls:
        owed[month_of(call.created_at)] += call.set_cost(price)
    UsageLog.objects.bulk_update(calls, ["cost", "estimated_cost"])
    for month, cost in sorted(owed.items()):
        charge(calls[0].user_id, Amount(cost=cost), month)
    return len(calls)

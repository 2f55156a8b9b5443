"""Monthly budgets, and what has been spent of them."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from shamra.llm.metering import Tokens
from shamra.runs.models import Budget, Price, Spending, Throttle, UsageLog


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


def lock() -> Throttle:
    """Until the transaction ends, nobody else reserves or charges anything."""
    return Throttle.objects.select_for_update().get_or_create(pk=1)[0]


def spent(user_id: int | None) -> Amount:
    """This month. None stands for the installation."""
    total = Spending.objects.filter(month=month_of(), user=user_id).first()
    return Amount(total.tokens, total.cost) if total else Amount()


def standings(user_id: int) -> list[Standing]:
    """Of the budgets that bind a user: their own or everyone's, then the installation's."""
    found = {budget.scope: budget for budget in Budget.objects.filter(Q(user=None) | Q(user=user_id))}
    own, whole = found.get(Budget.Scope.USER) or found.get(Budget.Scope.EACH_USER), found.get(Budget.Scope.INSTALLATION)
    return [Standing(budget, spent(payer)) for budget, payer in ((own, user_id), (whole, None)) if budget]


def charge(user_id: int | None, amount: Amount, month: date | None = None) -> None:
    """To the user and the installation. The caller holds the lock."""
    for payer in {user_id, None}:
        total = Spending.objects.filter(month=month or month_of(), user=payer)
        if not total.update(tokens=F("tokens") + amount.tokens, cost=F("cost") + amount.cost):
            Spending.objects.create(month=month or month_of(), user_id=payer, **vars(amount))


def price_earlier_calls(price: Price) -> None:
    """Those made while the price was unknown. A call that has a cost keeps it."""
    known = {"tokens_input__isnull": False, "tokens_output__isnull": False}
    unpriced = UsageLog.objects.filter(model=price.model, cost=None, **known)
    while True:
        with transaction.atomic():
            lock()
            if not (calls := list(unpriced[:1000])):
                return
            owed: defaultdict[tuple[int | None, date], Decimal] = defaultdict(Decimal)
            for call in calls:
                call.cost = price.of(Tokens(call.tokens_input or 0, call.tokens_output or 0), call.tokens_cached)
                owed[call.user_id, month_of(call.created_at)] += call.cost
            UsageLog.objects.bulk_update(calls, ["cost"])
            for (user_id, month), cost in owed.items():
                charge(user_id, Amount(cost=cost), month)

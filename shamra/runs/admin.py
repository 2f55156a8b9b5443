from decimal import Decimal
from typing import Any

from django import forms
from django.apps import apps
from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Avg, Count, Q, Sum
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _

from shamra.providers import current
from shamra.runs import budgets, dashboard, reports
from shamra.runs.models import Budget, Price, Run, Spending, UsageLog
from shamra.runs.templatetags.usage import figure, money

TOTALS = {
    "calls": Count("pk"),
    "failures": Count("pk", filter=Q(success=False)),
    "input": Sum(reports.INPUT),
    "output": Sum(reports.OUTPUT),
    "estimated": Sum(reports.ESTIMATED),
    "latency": Avg("latency_ms"),
}


def _amount(cost: Decimal, tokens: int) -> str:
    return f"{money(cost)} · {figure(tokens)}"


def _money_column(model: type[Price | Budget], name: str) -> Any:
    """Django's Arabic format would show one dollar as 1,0000."""

    @admin.display(description=getattr(model._meta.get_field(name), "verbose_name", name), ordering=name)
    def column(row: Price | Budget) -> str | None:
        return None if (amount := getattr(row, name)) is None else money(amount)

    return column


class MoneyAdmin(admin.ModelAdmin):
    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if isinstance(field := super().formfield_for_dbfield(db_field, request, **options), forms.DecimalField):
            field.label = f"{field.label} ({settings.SHAMRA_CURRENCY})"
        return field


class ReadOnlyAdmin(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(UsageLog)
class UsageLogAdmin(ReadOnlyAdmin):
    list_display = [
        *("created_at", "user", "project_id", "operation", "model"),
        *("tokens_input", "tokens_output", "estimated", "priced", "latency_ms", "success", "error"),
    ]
    list_filter = ["success", "operation", "model", "error", ("user", admin.RelatedOnlyFieldListFilter)]
    list_select_related = ["user"]
    search_fields = ["user__username", "=project_id"]
    date_hierarchy = "created_at"

    @admin.display(description=_("cost"), ordering="cost")
    def priced(self, call: UsageLog) -> str:
        return money(call.cost) if call.estimated_cost is None else f"≈ {money(call.estimated_cost)}"

    @admin.display(description=_("Estimated tokens"))
    def estimated(self, call: UsageLog) -> int | None:
        return call.estimated_input + call.estimated_output or None

    def get_urls(self) -> list[URLPattern]:
        return [path("dashboard/", self.admin_site.admin_view(self.dashboard), name="usage"), *super().get_urls()]

    def dashboard(self, request: HttpRequest) -> HttpResponseBase:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return dashboard.page(request, self.admin_site.each_context(request))

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        response = super().changelist_view(request, extra_context)
        if listing := (context := getattr(response, "context_data", {})).get("cl"):
            by_model = listing.queryset.values("model").annotate(**TOTALS).order_by("model")
            context["totals"] = [*by_model, listing.queryset.aggregate(**TOTALS)]
        return response


@admin.register(Price)
class PriceAdmin(MoneyAdmin):
    list_display = ["model", *(_money_column(Price, name) for name in ("input", "output", "cached"))]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        in_use = [config.name for config in (current.model(), settings.SHAMRA_EMBEDDER) if config]
        return {"model": next((name for name in in_use if not Price.objects.filter(model=name).exists()), "")}

    def save_model(self, request: HttpRequest, obj: Price, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        transaction.on_commit(lambda: budgets.price_earlier_calls(obj))


@admin.register(Budget)
class BudgetAdmin(MoneyAdmin):
    list_display = ["__str__", _money_column(Budget, "cost"), "tokens", "spent"]
    list_select_related = ["user"]
    autocomplete_fields = ["user"]

    @admin.display(description=_("spent this month"))
    def spent(self, budget: Budget) -> str:
        if budget.scope == Budget.Scope.EACH_USER:
            bound = Spending.objects.filter(month=budgets.month_of(), user__isnull=False, user__budget=None)
            if not (most := bound.order_by("-tokens" if budget.cost is None else "-cost").first()):
                return "–"
            return _("Top user %(name)s: %(amount)s") % {"name": most.user, "amount": _amount(most.cost, most.tokens)}
        amount = budgets.spent(budget.user_id)
        return _amount(amount.cost, amount.tokens)


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "user", "kind", "status", "error_code", "crashes", "finished_at"]
    exclude = ["arguments", "token", "holder", "lease_until", "error_detail"]
    list_filter = ["status", "error_code"]
    list_select_related = ["user"]
    actions = None


# Hide django-q2's pages. Ours list the runs, and theirs would let any function be scheduled.
for queue_model in apps.get_app_config("django_q").get_models():
    if admin.site.is_registered(queue_model):
        admin.site.unregister(queue_model)

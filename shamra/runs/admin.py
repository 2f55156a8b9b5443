from typing import Any

from django.apps import apps
from django.contrib import admin
from django.db.models import Avg, Count, Q, Sum
from django.http import HttpRequest, HttpResponse

from shamra.runs.models import Run, UsageLog

TOTALS = {
    "calls": Count("pk"),
    "failures": Count("pk", filter=Q(success=False)),
    "input": Sum("tokens_input"),
    "output": Sum("tokens_output"),
    "latency": Avg("latency_ms"),
}


class ReadOnlyAdmin(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(UsageLog)
class UsageLogAdmin(ReadOnlyAdmin):
    list_display = [
        *("created_at", "user", "project_id", "operation", "model"),
        *("tokens_input", "tokens_output", "latency_ms", "success", "error"),
    ]
    list_filter = ["success", "operation", "model", "error", ("user", admin.RelatedOnlyFieldListFilter)]
    list_select_related = ["user"]
    search_fields = ["user__username", "=project_id"]
    date_hierarchy = "created_at"

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        response = super().changelist_view(request, extra_context)
        if listing := (context := getattr(response, "context_data", {})).get("cl"):
            by_model = listing.queryset.values("model").annotate(**TOTALS).order_by("model")
            context["totals"] = [*by_model, listing.queryset.aggregate(**TOTALS)]
        return response


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "user", "kind", "status", "error_code", "crashes", "finished_at"]
    exclude = ["arguments", "token", "holder", "lease_until", "error_detail"]
    list_filter = ["status", "error_code"]
    list_select_related = ["user"]
    actions = None


# The Run rows are the truth. django-q2's pages would show an empty copy, and let any function be scheduled.
for queue_model in apps.get_app_config("django_q").get_models():
    if admin.site.is_registered(queue_model):
        admin.site.unregister(queue_model)

from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Q, Sum

CHARGED = [
    *("", "model_timeout", "model_stream_broken", "stopped"),
    *("model_empty_reply", "model_bad_json", "model_out_of_tokens"),
]


def spread(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """Only a month's total held what was estimated. Each call that reported nothing gets an equal share of it."""
    log: Any = apps.get_model("runs", "UsageLog")
    totals: Any = apps.get_model("runs", "Spending").objects.exclude(user=None)
    for total in totals:
        calls = log.objects.filter(
            user=total.user_id, created_at__year=total.month.year, created_at__month=total.month.month
        )
        known = calls.aggregate(
            tokens=Sum("tokens_input", default=0) + Sum("tokens_output", default=0), cost=Sum("cost", default=0)
        )
        silent = list(calls.filter(Q(tokens_input=None) | Q(tokens_output=None), error__in=CHARGED))
        tokens, cost = total.tokens - known["tokens"], total.cost - known["cost"]
        if not silent or tokens <= 0:
            continue
        for number, call in enumerate(silent):
            share = tokens // len(silent) + (number < tokens % len(silent))
            setattr(call, "estimated_input" if call.tokens_input is None else "estimated_output", share)
            call.estimated_cost = cost / len(silent) if cost > 0 else None
        log.objects.bulk_update(silent, ["estimated_input", "estimated_output", "estimated_cost"], batch_size=200)


class Migration(migrations.Migration):
    dependencies = [("runs", "0005_estimated_usage")]
    operations = [migrations.RunPython(spread, migrations.RunPython.noop)]

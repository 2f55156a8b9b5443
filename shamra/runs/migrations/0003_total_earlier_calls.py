from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import DateField, Sum
from django.db.models.functions import TruncMonth


def total(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    spending: Any = apps.get_model("runs", "Spending")
    calls = apps.get_model("runs", "UsageLog").objects.annotate(month=TruncMonth("created_at", DateField())).order_by()
    tokens = Sum("tokens_input", default=0) + Sum("tokens_output", default=0)
    for rows in (calls.values("month"), calls.exclude(user=None).values("month", "user_id")):
        spending.objects.bulk_create(spending(**row) for row in rows.annotate(tokens=tokens))


class Migration(migrations.Migration):
    dependencies = [("runs", "0002_budgets_and_prices")]
    operations = [migrations.RunPython(total, migrations.RunPython.noop)]

from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def note_tested_gaps(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """An earlier test's query began with its gap's words."""
    searches: Any = apps.get_model("discovery", "Search").objects.using(schema_editor.connection.alias)
    for pk, query, report in list(searches.filter(relation="gap").values_list("pk", "query", "parent__gaps")):
        fitting = {}
        for gap in (report or {}).get("gaps", []):
            words = list(dict.fromkeys(" ".join(gap["topics"]).lower().split()))
            if query.split()[: len(words)] == words:
                fitting[len(words)] = gap["topics"]
        if fitting:
            searches.filter(pk=pk).update(gap_topics=fitting[max(fitting)])


class Migration(migrations.Migration):
    dependencies = [
        ("discovery", "0007_postgresql_index"),
    ]

    operations = [
        migrations.AddField(
            model_name="search",
            name="asking_again",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="search",
            name="gap_topics",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="search",
            name="hidden",
            field=models.CharField(blank=True, max_length=8),
        ),
        migrations.AddField(
            model_name="search",
            name="hidden_at",
            field=models.DateTimeField(blank=True, db_index=True, null=True),
        ),
        migrations.AddField(
            model_name="search",
            name="submission",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.RunPython(note_tested_gaps, migrations.RunPython.noop),
    ]

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def number_rounds(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    rows = apps.get_model("discovery", "SourceQuery").objects.using(schema_editor.connection.alias)
    rows.filter(role__in=("fallback", "citations")).update(round=2)
    rows.filter(role="citations", search__in=rows.filter(role="fallback").values("search")).update(round=3)


class Migration(migrations.Migration):
    dependencies = [("discovery", "0011_drop_title_key")]

    operations = [
        migrations.AddField("search", "for_plan", models.BooleanField(default=False)),
        migrations.AddField("search", "wordings", models.JSONField(default=list)),
        migrations.AddField("sourcequery", "asked", models.TextField(blank=True, default="")),
        migrations.AddField("sourcequery", "round", models.PositiveSmallIntegerField(default=1)),
        migrations.AddField("sourcequery", "repeated", models.PositiveIntegerField(default=0)),
        migrations.RunPython(number_rounds, migrations.RunPython.noop),
    ]

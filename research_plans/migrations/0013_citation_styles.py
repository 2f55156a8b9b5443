from typing import Any

import django.db.models.deletion
from django.db import migrations, models


class Widen(migrations.AlterField):
    """SQLite ignores a column's length. Django would copy the table there, and then reuse deleted plans' ids."""

    def database_forwards(self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any) -> None:
        if schema_editor.connection.vendor != "sqlite":
            super().database_forwards(app_label, schema_editor, from_state, to_state)


class Migration(migrations.Migration):
    dependencies = [
        ("research_plans", "0012_reference_details"),
    ]

    operations = [
        migrations.CreateModel(
            name="CitationStyle",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.SlugField(
                        help_text="For the API and the command.", max_length=60, unique=True, verbose_name="id"
                    ),
                ),
                ("title", models.CharField(max_length=300, verbose_name="Title")),
                ("xml", models.TextField()),
            ],
            options={
                "verbose_name": "citation style",
                "verbose_name_plural": "citation styles",
                "ordering": ["name"],
            },
        ),
        migrations.AddField(
            model_name="plantemplate",
            name="earlier_work",
            field=models.CharField(
                blank=True,
                help_text="In Arabic footnotes, such as مرجع سابق. If empty, المرجع السابق.",
                max_length=40,
                verbose_name="words for a work cited earlier",
            ),
        ),
        Widen(
            model_name="plantemplate",
            name="style",
            field=models.CharField(
                default="apa",
                help_text="apa, ieee, vancouver, footnotes, harvard, chicago, mla, or the id of any other CSL style.",
                max_length=200,
                verbose_name="Citation style",
            ),
        ),
        Widen(
            model_name="project",
            name="style",
            field=models.CharField(default="apa", max_length=200),
        ),
        migrations.CreateModel(
            name="Typesetting",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slot", models.CharField(max_length=10)),
                ("results", models.JSONField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="research_plans.project"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("project", "slot"), name="one_typesetting_a_slot")],
            },
        ),
    ]

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def mark_the_users_papers(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A paper that no search scored was added by hand."""
    papers = apps.get_model("research_plans", "Evidence").objects.using(schema_editor.connection.alias)
    papers.filter(models.Q(included=False) | models.Q(relevance=None)).update(by_user=True)


class Migration(migrations.Migration):
    dependencies = [
        ("research_plans", "0010_stored_searches"),
    ]

    operations = [
        migrations.AddField(
            model_name="evidence",
            name="by_user",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="evidence",
            name="closest",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="evidence",
            name="difference",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="evidence",
            name="reason",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="job",
            name="found",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="project",
            name="gap_test",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="project",
            name="papers",
            field=models.PositiveSmallIntegerField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[("check", "Check"), ("review", "Review"), ("rewrite", "Rewrite"), ("search", "Search")],
                max_length=10,
            ),
        ),
        migrations.RunPython(mark_the_users_papers, migrations.RunPython.noop),
    ]

"""Stored vectors get a space for each model's name. It has no probe until the model is next called."""

from typing import Any

import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def _check_constraints_now(editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "postgresql":  # Which alters no table that has checks waiting.
        editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


def make_spaces(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    embeddings: Any = apps.get_model("discovery", "Embedding")
    spaces: Any = apps.get_model("discovery", "VectorSpace")
    _check_constraints_now(editor)
    for name in list(embeddings.objects.values_list("model", flat=True).distinct()):
        embeddings.objects.filter(model=name).update(space=spaces.objects.create(model=name))


def drop_vectors(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    _check_constraints_now(editor)
    apps.get_model("discovery", "Embedding").objects.all().delete()


def _space(**options: Any) -> Any:
    cascade = django.db.models.deletion.CASCADE
    return models.ForeignKey("discovery.vectorspace", cascade, related_name="embeddings", db_index=False, **options)


class Migration(migrations.Migration):
    dependencies = [("discovery", "0009_statistics_by_library")]
    operations = [
        migrations.CreateModel(
            "VectorSpace",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("model", models.CharField(max_length=200)),
                ("probe", models.BinaryField(default=b"")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.AddField("embedding", "space", _space(null=True)),
        migrations.RunPython(make_spaces, migrations.RunPython.noop),
        migrations.RemoveIndex("embedding", "embedded_papers"),
        migrations.RemoveField("embedding", "model"),
        migrations.AlterField("embedding", "space", _space()),
        migrations.AddIndex("embedding", models.Index("space", "paper", name="embedded_papers")),
        migrations.RunPython(migrations.RunPython.noop, drop_vectors),
    ]

"""Adds the fields of a full reference, and has the next command rebuild the keys and the index for the new stems."""

from typing import Any

from django.db import migrations, models

TEXTS: tuple[str, ...] = (
    "title_markup",
    "edition",
    "place",
    "number",
    "article_number",
    "eprint",
    "genre",
    "authority",
    "division",
)
TEXTS += ("venue_date", "accessed")
FIELDS: dict[str, tuple[Any, str]] = {
    **{name: (models.TextField(blank=True, default=""), "NOT NULL DEFAULT ''") for name in TEXTS},
    **{
        name: (models.JSONField(default=list), "NOT NULL DEFAULT '[]'")
        for name in ("editors", "translators", "cut_short")
    },
    **{
        name: (models.PositiveSmallIntegerField(blank=True, null=True), "NULL")
        for name in ("month", "day", "original_year")
    },
    "in_press": (models.BooleanField(default=False), "NOT NULL DEFAULT FALSE"),
}


def add_columns(apps: Any, editor: Any) -> None:
    """In place. Django would copy SQLite's table once for each column, and then reuse deleted papers' ids."""
    for name, (field, rule) in FIELDS.items():
        editor.execute(f'ALTER TABLE discovery_paper ADD COLUMN "{name}" {field.db_type(editor.connection)} {rule}')


def drop_columns(apps: Any, editor: Any) -> None:
    for name in FIELDS:
        editor.execute(f'ALTER TABLE discovery_paper DROP COLUMN "{name}"')


class Migration(migrations.Migration):
    dependencies = [("discovery", "0014_grades_and_focus")]
    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[migrations.RunPython(add_columns, drop_columns)],
            state_operations=[migrations.AddField("paper", name, field) for name, (field, _rule) in FIELDS.items()],
        ),
        migrations.RunSQL("DELETE FROM discovery_matchkey", migrations.RunSQL.noop),
    ]

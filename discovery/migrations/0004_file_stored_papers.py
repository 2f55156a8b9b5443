"""Gives the papers that are already stored their match keys, and an index entry that includes their authors.

Both are derived data, so the current code makes them.
"""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from discovery.indexes.scope import stems_of
from discovery.matching.keys import fingerprint, stored_keys
from discovery.matching.profiles import Profile
from discovery.records.record import Record
from shamra import stored

FIELDS = [
    "title",
    "abstract",
    "authors",
    "year",
    "hijri_year",
    "type",
    "venue",
    "volume",
    "issue",
    "pages",
    "publisher",
]
FIELDS += ["doi", "url", "language", "keywords", "citations", "retracted", "fictional", "source", "source_id"]


def file_papers(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    papers: Any = apps.get_model("discovery", "Paper")
    with editor.connection.cursor() as cursor:
        cursor.execute("DELETE FROM discovery_matchkey")
        indexed = editor.connection.vendor == "sqlite"
        if indexed:
            cursor.execute("DELETE FROM discovery_index")
        for paper in papers.objects.iterator():
            record = stored.load(Record, {name: getattr(paper, name) for name in FIELDS})
            keys = {fingerprint(record, paper.owner_id), *stored_keys(Profile(record), paper.owner_id)}
            cursor.executemany(
                "INSERT INTO discovery_matchkey (key, paper_id) VALUES (%s, %s)", [(key, paper.pk) for key in keys]
            )
            if indexed:
                cursor.execute(
                    "INSERT INTO discovery_index (rowid, title, body) VALUES (%s, %s, %s)",
                    [
                        paper.pk,
                        *stems_of(record),  # type: ignore[arg-type]
                    ],
                )


class Migration(migrations.Migration):
    dependencies = [("discovery", "0003_linked_records_and_imports")]
    operations = [migrations.RunPython(file_papers, migrations.RunPython.noop)]

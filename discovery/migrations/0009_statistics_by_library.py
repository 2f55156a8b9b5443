"""Lets the embedded index tell the libraries apart, so that a user's scores count only what they may see."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

FORWARD = {
    "sqlite": [
        "CREATE VIRTUAL TABLE discovery_index_place USING fts5vocab(discovery_index, instance)",
        "CREATE TABLE discovery_index_length"
        " (paper integer PRIMARY KEY, library integer NOT NULL, length integer NOT NULL)",
        """
        INSERT INTO discovery_index_length
        SELECT id, coalesce(owner_id, 0), length(stems) - length(replace(stems, ' ', '')) + (stems != '')
        FROM (SELECT rowid AS paper, trim(title || ' ' || body) AS stems FROM discovery_index)
        JOIN discovery_paper ON id = paper
        """,
        "CREATE INDEX discovery_index_library ON discovery_index_length (library, length)",
    ],
    "postgresql": [
        "ALTER TABLE discovery_index ADD library bigint NOT NULL DEFAULT 0",
        "UPDATE discovery_index SET library = owner_id FROM discovery_paper WHERE id = rowid AND owner_id IS NOT NULL",
        "CREATE INDEX discovery_index_library ON discovery_index (library, length)",
    ],
}
BACKWARD = {
    "sqlite": ["DROP TABLE discovery_index_place", "DROP TABLE discovery_index_length"],
    "postgresql": ["ALTER TABLE discovery_index DROP library"],
}


def forward(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in FORWARD[editor.connection.vendor]:
        editor.execute(statement)


def backward(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in BACKWARD[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("discovery", "0008_searches_in_batches")]
    operations = [migrations.RunPython(forward, backward)]

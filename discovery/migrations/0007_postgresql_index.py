from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def create(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute(
            "CREATE TABLE discovery_index (rowid bigint PRIMARY KEY, length integer NOT NULL,"
            ' terms text[] COLLATE "C" NOT NULL, counts integer[] NOT NULL)'
        )
        editor.execute("CREATE INDEX discovery_index_terms ON discovery_index USING gin (terms)")


def drop(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute("DROP TABLE discovery_index")


class Migration(migrations.Migration):
    dependencies = [("discovery", "0006_thesis_degree")]
    operations = [migrations.RunPython(create, drop)]

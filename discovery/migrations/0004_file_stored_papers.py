"""Leaves the stored papers without match keys, which has the next command rebuild the keys and the search index.

See `discovery.apps.rebuild_missing_keys`. A later migration can ask for a rebuild in the same way.
"""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("discovery", "0003_linked_records_and_imports")]
    operations = [migrations.RunSQL("DELETE FROM discovery_matchkey", migrations.RunSQL.noop)]

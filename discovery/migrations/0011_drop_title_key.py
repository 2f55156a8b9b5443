from django.db import migrations, models

INDEX = "discovery_paper_title_key_0e2a2917"


class Migration(migrations.Migration):
    dependencies = [("discovery", "0010_vector_spaces")]
    operations = [
        # With the index gone, SQLite drops the column in place. A copy of the table would reuse deleted papers' ids.
        migrations.RunSQL(
            f"DROP INDEX {INDEX}",
            f"CREATE INDEX {INDEX} ON discovery_paper (title_key)",
            state_operations=[migrations.AlterField("paper", "title_key", models.CharField(max_length=32, default=""))],
        ),
        migrations.RemoveField("paper", "title_key"),
        migrations.AddIndex("paper", models.Index("id", condition=models.Q(retracted=True), name="retracted_papers")),
    ]

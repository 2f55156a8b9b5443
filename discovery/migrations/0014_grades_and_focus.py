from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("discovery", "0013_harvests"),
    ]

    operations = [
        migrations.AddField(
            model_name="hit",
            name="grade",
            field=models.PositiveSmallIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="hit",
            name="why",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="search",
            name="focus",
            field=models.JSONField(default=list),
        ),
    ]

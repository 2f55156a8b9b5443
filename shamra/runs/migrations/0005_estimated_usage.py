from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0004_slowed_runs"),
    ]

    operations = [
        migrations.AddField(
            model_name="usagelog",
            name="estimated_cost",
            field=models.DecimalField(decimal_places=9, max_digits=18, null=True, verbose_name="estimated cost"),
        ),
        migrations.AddField(
            model_name="usagelog",
            name="estimated_input",
            field=models.PositiveIntegerField(default=0, verbose_name="estimated input tokens"),
        ),
        migrations.AddField(
            model_name="usagelog",
            name="estimated_output",
            field=models.PositiveIntegerField(default=0, verbose_name="estimated output tokens"),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_readmit_the_administrator"),
    ]

    operations = [
        migrations.CreateModel(
            name="RestoredGrant",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("terms", models.JSONField()),
                ("as_of", models.DateTimeField()),
                ("is_displaced", models.BooleanField(default=False)),
            ],
        ),
    ]

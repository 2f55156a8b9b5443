from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def readmit(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """Earlier releases let the only administrator take away their own way into the admin."""
    superusers = apps.get_model("auth", "User").objects.filter(is_superuser=True)
    first = superusers.order_by("-is_active", "pk").first()
    if first and not superusers.filter(is_active=True, is_staff=True).exists():
        superusers.filter(pk=first.pk).update(is_active=True, is_staff=True)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_receipts"), ("auth", "0012_alter_user_first_name_max_length")]
    operations = [migrations.RunPython(readmit, migrations.RunPython.noop)]

"""Keeps users signed in. A session names its authentication backend, and Shamra's own no longer exists."""

from typing import Any

from django.contrib.sessions.backends.db import SessionStore
from django.db import migrations
from django.utils import timezone


def rename_backend(apps: Any, editor: Any) -> None:
    store = SessionStore()
    for session in apps.get_model("sessions", "Session").objects.filter(expire_date__gt=timezone.now()):
        if "_auth_user_backend" in (data := store.decode(session.session_data)):
            data["_auth_user_backend"] = "django.contrib.auth.backends.ModelBackend"
            session.session_data = store.encode(data)
            session.save()


class Migration(migrations.Migration):
    dependencies = [("accounts", "0005_restored_grants"), ("sessions", "0001_initial")]
    operations = [migrations.RunPython(rename_backend, migrations.RunPython.noop)]

from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import pre_delete


class DiscoveryConfig(AppConfig):
    name = "discovery"

    def ready(self) -> None:
        pre_delete.connect(_unindex_library, sender=settings.AUTH_USER_MODEL)


def _unindex_library(instance: Any, **details: Any) -> None:
    """Deleting an account cascades to its papers, but not to what the indexes hold of them."""
    from discovery.indexes import changes
    from discovery.models import transactions

    with transactions.writing(instance.pk):
        changes.record_deletions(list(instance.paper_set.values_list("pk", flat=True)))

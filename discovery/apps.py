from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.db import transaction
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


def rebuild_missing_keys() -> None:
    """Rebuild the match keys and the embedded index if a migration has deleted all the keys.

    It is one transaction, so after a crash the keys are still missing and the next command starts again.
    """
    from discovery.models import MatchKey, Paper

    if Paper.objects.exists() and not MatchKey.objects.exists():
        from discovery.indexes.upkeep import rebuild_embedded  # These are slow to load, and seldom needed.
        from discovery.library.papers import rebuild_keys

        with transaction.atomic():
            for paper in Paper.objects.iterator():
                rebuild_keys(paper)
            rebuild_embedded()

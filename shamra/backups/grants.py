"""Keeps a restore from bringing back access that was revoked after the backup was made.

A grant is a row that gives access, such as a token or a membership: see SHAMRA_GRANTS. Where the installation and the
backup differ on one, the newer state wins. That is the installation's, unless its state came from an earlier restore.
So a standby server can follow nightly backups, and restoring a safety copy undoes a restore.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Model
from django.utils import timezone

from shamra.accounts.models import RestoredGrant
from shamra.backups.rows import last_id


@dataclass
class Grant:
    model: type[Model]
    pk: int
    key: str
    terms: dict[str, Any]  # In their JSON form.


def _grants() -> Iterator[Grant]:
    for label, (identity, terms) in settings.SHAMRA_GRANTS.items():
        model = apps.get_model(label)
        lists = [field.name for field in model._meta.many_to_many if field.name in terms]
        for row in list(model._base_manager.values("pk", *identity, *set(terms) - set(lists))):
            for name in lists:
                row[name] = list(model._base_manager.filter(pk=row["pk"]).order_by(name).values_list(name, flat=True))
            # Times are compared in whole seconds, since earlier releases dropped the fraction when saving a user.
            parts = [int(part.timestamp()) if isinstance(part, datetime) else part for part in map(row.get, identity)]
            key = hashlib.sha256(json.dumps([label, *parts]).encode()).hexdigest()
            yield Grant(model, row["pk"], key, json.loads(json.dumps({name: row[name] for name in terms}, default=str)))


def _set_terms(row: Model, terms: dict[str, Any]) -> None:
    for name, value in terms.items():
        if row._meta.get_field(name).many_to_many:
            related = getattr(row, name)
            related.set(related.model.objects.filter(pk__in=value))
        else:
            setattr(row, name, value)
    row.save()


def forget_outdated() -> None:
    """Before a backup, forget restored grants that have changed, so that changing one back still counts as a change."""
    if restored := RestoredGrant.objects.in_bulk():
        for grant in _grants():
            if (row := restored.get(grant.key)) and (row.is_displaced or row.terms != grant.terms):
                row.delete()


class Access:
    """The grants as they are before a restore. Call `apply` after replacing the rows, in the same transaction."""

    def __init__(self, backup_made_at: datetime) -> None:
        self.backup_made_at = backup_made_at
        self.last_ids = {model: last_id("default", model) for model in map(apps.get_model, settings.SHAMRA_GRANTS)}
        restored = RestoredGrant.objects.in_bulk()
        self.known = {key: row for key, row in restored.items() if row.is_displaced}
        now = max(timezone.now(), backup_made_at)  # The backup's machine may have had a fast clock.
        for grant in _grants():
            row = restored.get(grant.key)
            as_of = row.as_of if row and row.terms == grant.terms else now
            self.known[grant.key] = RestoredGrant(key=grant.key, terms=grant.terms, as_of=as_of)

    def apply(self) -> tuple[int, list[str]]:
        """Returns how many grants stay withdrawn, and the names of deleted accounts, which come back inactive."""
        grants, withdrawn = list(_grants()), 0
        deleted: list[str] = []
        is_own_backup = any(grant.model is User and grant.key in self.known for grant in grants)
        for row in self.known.values():
            row.is_displaced = True
        for grant in grants:
            rows = grant.model._base_manager.filter(pk=grant.pk)
            if (known := self.known.get(grant.key)) and known.as_of >= self.backup_made_at:
                known.is_displaced = False
                if known.terms != grant.terms:
                    _set_terms(rows.get(), known.terms)
            elif known or not is_own_backup or grant.pk > self.last_ids[grant.model]:
                self.known[grant.key] = RestoredGrant(key=grant.key, terms=grant.terms, as_of=self.backup_made_at)
            elif grant.model is User:  # Their work may be what the restore is for.
                rows.update(is_active=False)
                deleted += rows.values_list("username", flat=True)
            else:
                rows.delete()
                withdrawn += 1
        RestoredGrant.objects.all().delete()
        RestoredGrant.objects.bulk_create(self.known.values(), batch_size=200)
        return withdrawn, deleted

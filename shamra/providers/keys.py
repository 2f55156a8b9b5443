"""API keys, encrypted in the database. Each is returned only for the address that it was entered for."""

import base64
import json
from typing import TYPE_CHECKING

from django.db import transaction
from django.utils.crypto import salted_hmac

from shamra.database import locks
from shamra.providers.models import ApiKey

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

MODEL = "model"


def _cipher() -> "Fernet":
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(salted_hmac("shamra.api_keys", "", algorithm="sha256").digest()))


@transaction.atomic
def store(purpose: str, address: str, key: str) -> None:
    """An empty key removes the stored one."""
    locks.name("api key", purpose)
    ApiKey.objects.filter(purpose=purpose).delete()
    if key:
        ApiKey.objects.create(purpose=purpose, sealed=_cipher().encrypt(json.dumps([address, key]).encode()).decode())


def stored(purpose: str, address: str) -> str:
    if not (row := ApiKey.objects.filter(purpose=purpose).first()):
        return ""
    from cryptography.fernet import InvalidToken

    try:
        entered_for, key = json.loads(_cipher().decrypt(row.sealed))
    except InvalidToken:  # The installation's secret key has changed.
        return ""
    return str(key) if entered_for == address else ""

"""Hashes a record's fingerprint and matching keys for storage. The hashes differ in each user's library."""

import hashlib
import json

from discovery.matching.profiles import Profile, origin
from discovery.records.record import Record
from shamra import stored


def fingerprint(record: Record, owner_id: int | None) -> int:
    """A hash of every field. Only identical records share it, so importing a file twice adds nothing."""
    # Without empty fields, so that a field added to Record changes no stored fingerprint.
    filled = {name: value for name, value in stored.dump(record).items() if value and name != "paper_id"}
    return _hashed(json.dumps(filled, sort_keys=True), owner_id)


def stored_keys(profile: Profile, owner_id: int | None) -> list[int]:
    return [_hashed(key, owner_id) for key in profile.match_keys()]


def origin_key(repository: str, identifier: str) -> int:
    """The key of the shared paper that holds a harvested record."""
    return _hashed(origin(repository, identifier), None)


def _hashed(key: str, owner_id: int | None) -> int:
    return int.from_bytes(hashlib.blake2b(f"{owner_id} {key}".encode(), digest_size=8).digest(), signed=True)

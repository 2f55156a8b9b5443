"""Compares two records directly, for callers that do not need to group many."""

import hashlib
from functools import lru_cache

from discovery.matching.profiles import Profile
from discovery.matching.rules import Verdict, judge
from discovery.records.record import Record
from shamra import text

_profile = lru_cache(maxsize=1024)(Profile)


def title_key(title: str) -> str:
    return hashlib.sha256((text.normalise(title) or title).encode()).hexdigest()[:32]


def same_work(one: Record, other: Record) -> bool:
    return judge(_profile(one), _profile(other)).verdict == Verdict.SAME


def same_study(one: Record, other: Record) -> bool:
    """Like `same_work`, but also true of a preprint and its article, which a plan should not cite as two."""
    if same_work(one, other):
        return True
    if one.abstract and other.abstract:
        return _overlap(one.abstract, other.abstract) >= (0.5 if _overlap(one.title, other.title) >= 0.9 else 0.9)
    return len(text.terms(one.title)) >= 4 and _overlap(one.title, other.title) >= 0.9


def _overlap(one: str, other: str) -> float:
    if one == other:
        return 1.0
    mine, theirs = text.vocabulary(one), text.vocabulary(other)
    return len(mine & theirs) / (len(mine | theirs) or 1)

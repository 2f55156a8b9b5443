"""Compares two records directly, for callers that do not need to group many."""

from functools import lru_cache

from discovery.matching.keys import stored_keys
from discovery.matching.profiles import Profile
from discovery.matching.rules import Verdict, judge
from discovery.records.names import Name
from discovery.records.record import Record
from shamra import text

_profile = lru_cache(maxsize=1024)(Profile)


@lru_cache(maxsize=10_000)
def title_keys(title: str, family: str, year: int | None, user_id: int) -> list[int]:
    """The match keys that find a title in a user's library and in the shared one.

    The key of the title alone holds only a few papers, so a common title needs the key with its author and year too.
    """
    profile = Profile(Record(title, authors=(Name(family),), year=year))
    return [key for owner_id in (user_id, None) for key in stored_keys(profile, owner_id)[:2]]


def same_work(one: Record, other: Record) -> bool:
    return judge(_profile(one), _profile(other)).verdict == Verdict.SAME


def same_study(one: Record, other: Record) -> bool:
    """Like `same_work`, but also true of a preprint and its article, which a plan should not cite as two."""
    if same_work(one, other):
        return True
    if _profile(one).same_number(_profile(other)) is False:  # A law's amendment has nearly its title.
        return False
    if one.abstract and other.abstract:
        return _overlap(one.abstract, other.abstract) >= (0.5 if _overlap(one.title, other.title) >= 0.9 else 0.9)
    return len(text.terms(one.title)) >= 4 and _overlap(one.title, other.title) >= 0.9


def _overlap(one: str, other: str) -> float:
    if one == other:
        return 1.0
    mine, theirs = text.vocabulary(one), text.vocabulary(other)
    return len(mine & theirs) / (len(mine | theirs) or 1)

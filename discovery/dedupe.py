"""Whether two records describe one work. A false merge loses a study, so doubt means two."""

import hashlib

from discovery.records import Record
from shamra import text


def title_key(title: str) -> str:
    return hashlib.sha256((text.normalise(title) or title).encode()).hexdigest()[:32]


def same_work(one: Record, other: Record) -> bool:
    if one.doi and other.doi:
        # Supplements give many abstracts one DOI, so the titles must agree as well.
        return one.doi == other.doi and _overlap(one.title, other.title) >= 0.7
    if title_key(one.title) != title_key(other.title):
        return False
    details = list(zip(_details(one), _details(other), strict=True))
    if any(mine and theirs and mine != theirs for mine, theirs in details):
        return False
    if one.abstract and other.abstract:
        return _overlap(one.abstract, other.abstract) >= 0.8
    same_author_and_year = all(mine and theirs for mine, theirs in details[:2])
    return same_author_and_year or (one.source_id, one.abstract) == (other.source_id, other.abstract)


def same_study(one: Record, other: Record) -> bool:
    """Looser: also a preprint and its article, which a plan should not cite as two studies."""
    if same_work(one, other):
        return True
    if one.abstract and other.abstract:
        return _overlap(one.abstract, other.abstract) >= (0.5 if _overlap(one.title, other.title) >= 0.9 else 0.9)
    return len(text.terms(one.title)) >= 4 and _overlap(one.title, other.title) >= 0.9


def _details(record: Record) -> tuple[object, ...]:
    first_author = text.normalise(record.authors[0].family) if record.authors else ""
    return first_author, record.year, text.words(record.volume), text.words(record.issue), text.words(record.pages)[:1]


def _overlap(one: str, other: str) -> float:
    if one == other:
        return 1.0
    mine, theirs = text.vocabulary(one), text.vocabulary(other)
    return len(mine & theirs) / (len(mine | theirs) or 1)

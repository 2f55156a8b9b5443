"""Changes and withdraws the harvested records in the shared library. Each function needs that library's lock."""

from discovery.library import additions, papers
from discovery.matching.keys import origin_key
from discovery.matching.pairs import same_work
from discovery.models import Copy, MatchKey, Paper
from discovery.records.record import Record


def holder_of(repository: str, identifier: str) -> Paper | Copy | None:
    """Where a record is now. It is found by its match key, which follows it when papers are linked or unlinked."""
    ids = list(MatchKey.objects.filter(key=origin_key(repository, identifier)).values_list("paper", flat=True))
    if not ids:
        return None
    copies = Copy.objects.filter(paper__in=ids, original__source_id=identifier).select_related("paper")
    holders: list[Paper | Copy] = [*Paper.objects.filter(pk__in=ids), *copies]
    wanted = repository, identifier
    return next((one for one in holders if (one.received.repository, one.received.source_id) == wanted), None)


def replace(holder: Paper | Copy, record: Record) -> bool:
    """Puts a new version in the record's place, under the same corrections.

    Returns False, and changes nothing, if it has become another work than the records that it is linked to.
    """
    paper = holder.paper if isinstance(holder, Copy) else holder
    if paper.copies.exists() and not (same_work(holder.received, record) or same_work(paper.record, record)):
        return False
    old_doi = paper.doi
    holder.original = record
    holder.save(update_fields=["original"])
    papers.merge_fields(paper)
    papers.rebuild_keys(paper)
    additions.match_again(paper)
    papers.share_retractions(None, [old_doi, paper.doi])
    return True


def withdraw(holder: Paper | Copy) -> None:
    """Takes the record out. Its paper stays, with every correction, if it has another record."""
    paper = holder.paper if isinstance(holder, Copy) else holder
    old_doi = paper.doi
    if (leaving := holder if isinstance(holder, Copy) else paper.copies.first()) is None:
        papers.delete([paper.pk])
    else:
        # If the first record is the one withdrawn, the next takes its place.
        paper.original = paper.received if leaving is holder else leaving.original
        paper.corrections = (leaving.corrections or {}) | (paper.corrections or {}) or None
        paper.save(update_fields=["original", "corrections"])
        leaving.delete()
        papers.merge_fields(paper)
        papers.rebuild_keys(paper)
    papers.share_retractions(None, [old_doi])

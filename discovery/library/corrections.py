"""A user's corrections to a paper. Each is stored on the linked record that the old value came from."""

from typing import Any

from django.db.models import Q

from discovery.library import additions, papers
from discovery.models import Copy, Paper

MOST_COPIES_READ = 50
_TOGETHER = (("year", "hijri_year"), ("title", "language"))  # These are corrected on the same record.


def correct(paper: Paper, values: dict[str, Any]) -> int:
    """Returns how many other papers proved to be the same work, and were linked to this one."""
    old_doi = paper.doi
    if "doi" in values:
        papers.forget_denied_retraction(paper)  # "Not retracted" was said of the old DOI.
    every = Copy.objects.filter(paper=paper)
    copies = list(every.filter(Q(pk__in=every[:MOST_COPIES_READ].values("pk")) | Q(corrections__isnull=False)))
    for holder, name in [(_holder_of(name, paper, copies), name) for name in values]:
        holder.corrections = (holder.corrections or {}) | {name: values[name]}
        holder.save(update_fields=["corrections"])
    if len(copies) < MOST_COPIES_READ:
        papers.merge_fields(paper, copies)
    else:
        papers.merge_in(paper, [])
    papers.add_current_keys(paper)
    linked = additions.match_again(paper)
    papers.share_retractions(paper.owner_id, [old_doi, paper.doi])
    return linked


def _holder_of(name: str, paper: Paper, copies: list[Copy]) -> Paper | Copy:
    """The record whose value the paper shows, so that unlinking it takes the correction along."""
    names = next((group for group in _TOGETHER if name in group), (name,))
    by_precedence: list[Paper | Copy] = [paper, *reversed(copies)]
    for holder in by_precedence:
        if not set(names).isdisjoint(holder.corrections or ()):
            return holder
    by_age: list[Paper | Copy] = [paper, *copies]
    shown = getattr(paper.record, names[0])
    return next((holder for holder in by_age if getattr(holder.received, names[0]) == shown), paper)

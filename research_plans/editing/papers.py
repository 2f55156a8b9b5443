"""The user's own say in a plan's papers: adding, ticking and unticking them. No later search undoes it."""

from collections.abc import Iterable, Mapping, Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404
from django.utils.translation import gettext as _

from discovery.services import hits_of, papers_of
from discovery.values import Record, is_one_work
from research_plans import limits
from research_plans.agents import retrieval
from research_plans.citations import markup
from research_plans.editing.locks import locked, still_running
from research_plans.models import Evidence, Project
from shamra.errors import BadInput, Problem


class Held:
    """Finds a record among a plan's papers, also after its reference was corrected."""

    def __init__(self, papers: Iterable[Evidence]) -> None:
        self.papers = [(paper, {paper.record, paper.study.record}) for paper in papers]

    def find(self, record: Record) -> Evidence | None:
        return next((paper for paper, forms in self.papers if any(is_one_work(one, record) for one in forms)), None)


def records_of(user: User, paper_ids: Sequence[int] = (), hit_ids: Sequence[int] = ()) -> list[Record]:
    """From the user's library and searches. One that is gone, or is someone else's, makes it a 404."""
    if len(paper_ids) + len(hit_ids) > limits.MOST_PAPERS:
        raise BadInput("invalid_input", _("Add up to %(most)s papers at a time.") % {"most": limits.MOST_PAPERS})
    papers, hits = papers_of(user.pk).in_bulk(paper_ids), hits_of(user).in_bulk(hit_ids)
    if len(papers) < len(set(paper_ids)) or len(hits) < len(set(hit_ids)):
        raise Http404
    return [*(papers[pk].record for pk in paper_ids), *(hits[pk].record for pk in hit_ids)]


def add(project: Project, records: Sequence[Record]) -> list[Evidence]:
    """Adds them all, or none. A paper that the plan has already is ticked, and is returned once like the others."""
    if not all(record.is_citable for record in records):
        message = _("Only Google Scholar has this record, and it cuts names and venues short.")
        raise BadInput("not_citable", message, _("Add the paper to your library, and cite it from there."))
    # The comparisons are made before the lock is taken. Under it, only papers that came meanwhile are compared.
    before = list(project.evidence.all())
    held = Held(before)
    distinct = [record for at, record in enumerate(records) if not any(is_one_work(r, record) for r in records[:at])]
    found = {record: held.find(record) for record in distinct}
    with transaction.atomic():
        project = _lock_idle(project)
        keys = dict(project.evidence.values_list("pk", "key"))
        since = Held(project.evidence.exclude(pk__in=[paper.pk for paper in before]))
        found = {record: one if one and one.pk in keys else since.find(record) for record, one in found.items()}
        new = [record for record, paper in found.items() if not paper]
        if new and len(keys) + len(new) > limits.MOST_EVIDENCE:
            raise BadInput("invalid_input", _("A plan holds up to %(most)s papers.") % {"most": limits.MOST_EVIDENCE})
        new_keys = dict(zip(new, retrieval.keys_for(new, set(keys.values())), strict=True))
        Evidence.objects.bulk_create(Evidence(project=project, key=key, record=one) for one, key in new_keys.items())
        chosen = list(dict.fromkeys(paper.key if paper else new_keys[record] for record, paper in found.items()))
        project.evidence.filter(key__in=chosen, included=False).update(included=True, relevance=None)
        project.evidence.filter(key__in=chosen).update(by_user=True)
        project.touch()
    by_key = {paper.key: paper for paper in project.evidence.filter(key__in=chosen)}
    return [by_key[key] for key in chosen]


@transaction.atomic
def tick(project: Project, key: str, *, included: bool) -> None:
    set_ticks(project := _lock_idle(project), {key: included})
    project.touch()


def set_ticks(project: Project, ticks: Mapping[str, bool]) -> bool:
    """Call it with the plan locked. Returns whether any paper changed. Keys that the plan has lost are ignored."""
    unticked = [key for key, included in ticks.items() if not included]
    if cited := project.evidence.filter(key__in=cited_keys(project).intersection(unticked)).first():
        message = _("The plan cites “%(title)s”, so it cannot be unticked.") % {"title": cited.record.title}
        raise Problem("paper_is_cited", message, _("Remove its citations first."), status=409)
    named = project.evidence.filter(key__in=ticks)
    named.update(by_user=True)
    dropped = named.filter(key__in=unticked, included=True).update(included=False)
    return bool(dropped + named.exclude(key__in=unticked).filter(included=False).update(included=True))


def cited_keys(project: Project) -> set[str]:
    texts = project.sections.exclude(current=None).values_list("current__markdown", flat=True)
    return {key for markdown in texts for key in markup.cited_keys(markdown)}


def _lock_idle(project: Project) -> Project:
    if (project := locked(project)).is_busy:
        raise still_running(_("The plan is being worked on."))
    return project

"""Which papers, imports and searches a user may see or change."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from discovery.models import Acquisition, Hit, Import, Pair, Paper, Search


def papers_of(user_id: int) -> QuerySet[Paper]:
    """The user's own library and the shared one."""
    return Paper.objects.filter(Q(owner_id=user_id) | Q(owner=None))


def changeable_by(user: User) -> QuerySet[Paper]:
    """An administrator may also change the shared library, but never another user's."""
    return papers_of(user.pk) if user.is_superuser else Paper.objects.filter(owner=user)


def may_change(user: User, paper: Paper) -> bool:
    return paper.owner_id == user.pk or (paper.owner_id is None and user.is_superuser)


def pairs_for(user: User) -> QuerySet[Pair]:
    own = Q(first__owner=user)
    return Pair.objects.filter(own | Q(first__owner=None) if user.is_superuser else own)


def imports_of(user: User) -> QuerySet[Import]:
    return Import.objects.filter(user=user).select_related("run").prefetch_related("files")


def searches_of(user: User) -> QuerySet[Search]:
    return Search.objects.filter(owner=user, hidden="").select_related("run")


def listed_searches_of(user: User) -> QuerySet[Search]:
    return searches_of(user).filter(for_plan=False)


def hits_of(user: User) -> QuerySet[Hit]:
    return Hit.objects.filter(search__in=searches_of(user))


def queue_of(user: User) -> QuerySet[Acquisition]:
    return Acquisition.objects.filter(owner=user)

from django.db.models import Q, QuerySet

from discovery.models import Paper


def papers_of(user_id: int) -> QuerySet[Paper]:
    """The user's own library and the shared one."""
    return Paper.objects.filter(Q(owner_id=user_id) | Q(owner=None))

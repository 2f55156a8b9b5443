"""Reviewing possible duplicates, and unlinking a record that was merged wrongly."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from discovery import access
from discovery.library import services
from discovery.matching.reasons import DOUBTFUL
from discovery.models import Copy
from discovery.views.fields import rows_of
from shamra.access import user_of
from shamra.forms import ticked


@login_required
def review(request: HttpRequest) -> HttpResponse:
    waiting = access.pairs_for(user_of(request)).filter(kept_apart=False).select_related("first", "second")
    if (paper := request.GET.get("paper", "")).isdecimal() and len(paper) < 19:
        waiting = waiting.filter(first=int(paper)) | waiting.filter(second=int(paper))
    page = Paginator(waiting, 10).get_page(request.GET.get("page"))
    pairs = [(pair, DOUBTFUL[pair.reason], rows_of(pair.first.record, pair.second.record)) for pair in page]
    return render(request, "discovery/review.html", {"page": page, "pairs": pairs})


@login_required
@require_POST
def decide(request: HttpRequest, pk: int) -> HttpResponse:
    pairs = access.pairs_for(user_of(request)).select_related("first")
    pair = pairs.filter(pk=pk).first()  # It may have been settled in another tab.
    if pair and (decision := request.POST.get("decision")) in ("same", "different"):
        services.decide(pair, same=decision == "same")
        merged = _("Merged. You can unlink the records on the paper's page.")
        messages.success(request, merged if decision == "same" else _("Kept as two works."))
    return redirect(f"{reverse('duplicates')}?{request.GET.urlencode()}".rstrip("?"))


@login_required
@require_POST
def unlink(request: HttpRequest, pk: int) -> HttpResponse:
    changeable = access.changeable_by(user_of(request))
    copy = Copy.objects.filter(pk=pk, paper__in=changeable).select_related("paper").first()
    if not copy:  # A second click, or another tab, has unlinked it.
        return redirect(get_object_or_404(changeable, pk__in=ticked([request.POST.get("paper", "")])))
    freed = services.unlink(copy)
    messages.success(request, _("This record is now a paper of its own, and will not be merged back."))
    return redirect(freed or copy.paper)

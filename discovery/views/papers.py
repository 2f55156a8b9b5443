"""One paper: reading, typing and correcting it."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from discovery import access
from discovery.forms.paper import PaperForm, typed
from discovery.library import services
from discovery.matching.reasons import LINKED
from discovery.views.fields import rows_of
from shamra.access import user_of


@login_required
def paper(request: HttpRequest, pk: int) -> HttpResponse:
    user = user_of(request)
    found = get_object_or_404(access.papers_of(user.pk), pk=pk)
    copies = [
        (copy, LINKED[copy.reason], [row for row in rows_of(found.received, copy.record) if row.differs])
        for copy in found.copies.all()[:50]
    ]
    pairs = access.pairs_for(user).filter(kept_apart=False)
    context = {
        "paper": found,
        "record": found.record,
        "rows": [row for row in rows_of(found.record) if not row.name.endswith(("title", "abstract"))],
        "copies": copies,
        "may_change": access.may_change(user, found),
        "doubtful": pairs.filter(first=found).exists() or pairs.filter(second=found).exists(),
    }
    return render(request, "discovery/paper.html", context)


@login_required
def new(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = PaperForm(request.POST or None, initial={"type": "article"})
    if form.is_valid():
        shared = user.is_superuser and request.POST.get("library") == "shared"
        outcome = services.add_record(form.record, None if shared else user.pk)
        known = _("This work was already in the library, so your record was linked to it.")
        messages.success(request, _("The paper was added.") if outcome.added else known)
        return redirect("paper", outcome.paper_ids[0])
    return render(request, "discovery/edit.html", {"form": form})


@login_required
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    changeable = access.changeable_by(user_of(request))
    found = get_object_or_404(changeable, pk=pk)
    form = PaperForm(request.POST or None, initial=typed(found.record))
    if form.is_valid():
        linked = services.correct(found, form.corrections(found.record))
        messages.success(request, _("Your corrections were saved."))
        if linked:
            messages.success(request, _("The library also held this work as another paper, which is now linked to it."))
        if not (found.retracted or form.record.retracted) and changeable.filter(pk=pk, retracted=True).exists():
            messages.warning(
                request, _("This paper is now marked as retracted, because another record says that it was.")
            )
        return redirect(found)
    return render(request, "discovery/edit.html", {"form": form, "paper": found})

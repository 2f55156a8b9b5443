from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme

from discovery.listing import LONGEST_QUERY, Listing
from discovery.services import import_file
from shamra.accounts.access import user_of


@login_required
def library(request: HttpRequest) -> HttpResponse:
    user_id = user_of(request).pk
    upload = request.FILES.get("file")
    report = import_file(upload.file, upload.name or "", user_id) if upload and upload.file else None
    query = request.GET.get("q", "").strip()[:LONGEST_QUERY]
    back = request.GET.get("back", "")
    context: dict[str, object] = {
        "page": Paginator(Listing(user_id, query), 20).get_page(request.GET.get("page")),  # type: ignore[arg-type]
        "query": query,
        "report": report,
        "back": back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else "",
    }
    return render(request, "discovery/library.html", context)

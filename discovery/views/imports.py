"""Starting an import, and following it."""

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from discovery import access
from discovery.library import uploads
from shamra.access import user_of
from shamra.runs.dispatcher import workers_are_alive
from shamra.runs.failures import problem_of


def way_back(request: HttpRequest) -> str:
    """The plan's page from which the user came to add papers."""
    back = request.GET.get("back", "")
    return back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else ""


def start(request: HttpRequest) -> HttpResponse:
    user, shared = user_of(request), request.POST.get("library") == "shared"
    if "dois" in request.POST:
        upload = uploads.start_with_dois(user, request.POST["dois"], shared=shared)
    else:
        files = [(file.name or "", file.file) for file in request.FILES.getlist("file") if file.file]
        upload = uploads.start(user, files, shared=shared)
    address = upload.get_absolute_url() + (f"?{urlencode({'back': back})}" if (back := way_back(request)) else "")
    return HttpResponseClientRedirect(address) if request.headers.get("HX-Request") else redirect(address)


@login_required
def report(request: HttpRequest, pk: int) -> HttpResponse:
    own = access.imports_of(user_of(request))
    if request.POST.get("action") == "forget" and not own.filter(pk=pk).exists():  # A second click.
        return redirect("imports")
    upload = get_object_or_404(own, pk=pk)
    actions = {"stop": uploads.stop, "go_on": uploads.resume, "forget": uploads.forget}
    if action := actions.get(request.POST.get("action", "")):
        action(upload)
        return redirect("imports" if action is uploads.forget else request.get_full_path())
    context = {
        "upload": upload,
        "back": way_back(request),
        "failure": problem_of(upload.run) if upload.run and upload.can_resume and upload.status == "failed" else None,
        "no_workers": upload.is_busy and not workers_are_alive(),
    }
    return render(request, "discovery/import.html", context)


@login_required
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(access.imports_of(user_of(request)), pk=pk)
    if not upload.is_busy and "reload" in request.GET:
        return HttpResponseClientRefresh()
    return render(request, "discovery/partials/progress.html", {"upload": upload, "reload": "reload" in request.GET})


@login_required
def history(request: HttpRequest) -> HttpResponse:
    page = Paginator(access.imports_of(user_of(request)), 20).get_page(request.GET.get("page"))
    return render(request, "discovery/imports.html", {"page": page})

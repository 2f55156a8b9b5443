from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django_htmx.http import HttpResponseClientRedirect

from shamra.access import user_of
from shamra.errors import BadInput, Problem
from shamra.llm import servers
from shamra.llm.config import ModelConfig
from shamra.llm.failures import ModelError, fit_to_show
from shamra.providers import current, keys
from shamra.providers.catalogue import PROVIDERS, SOURCES
from shamra.providers.models import ModelChoice
from shamra.runs.failures import explained
from shamra.runs.usage import try_model
from shamra.setup.forms import ModelForm, SourceKeysForm

ROOMY_CONTEXT = 8192  # Tokens. With fewer, the page warns that the model will see few papers.


@never_cache
@login_required
@sensitive_post_parameters()
def page(request: HttpRequest) -> HttpResponse:
    if not user_of(request).is_superuser:
        message = _("Only an administrator can connect a model.")
        raise Problem("forbidden", message, _("Ask whoever runs this installation."), status=403)
    saved, action = ModelChoice.objects.first(), request.POST.get("action", "")
    asked_for = request.POST.get("provider") or request.GET.get("provider") or (saved.provider if saved else "")
    provider = PROVIDERS.get(asked_for, PROVIDERS["openai"])
    # An unknown provider falls back to OpenAI, which must not be sent the other's key.
    sends_a_key = action in ("list", "test") and request.POST.get("provider") == provider.id
    form = ModelForm(provider, saved, request.POST if sends_a_key and not settings.SHAMRA_MODEL else None)
    sources = SourceKeysForm(request.POST if action == "sources" else None)
    shown: dict[str, Any] = {"names": [form.saved.name] if form.saved else []}
    if action == "disconnect":
        current.disconnect()
        return _done(request, _("The model is disconnected, and its key is deleted."))
    if (name := request.POST.get("forget", "")) in SOURCES:
        keys.store(name, "", "")
        return _done(request, _("The key is deleted."))
    if sources.is_valid():
        sources.save()
        return _done(request, _("Saved."))
    try:
        if action == "test" and settings.SHAMRA_MODEL:
            return _done(request, _tested(request, settings.SHAMRA_MODEL))
        if form.is_valid():
            choice, key = form.choice, form.cleaned_data["key"]
            config = current.config_of(choice, key)
            if action == "test" and choice.name:
                message = _tested(request, config)
                current.connect(choice, key)
                return _done(request, message, "new-plan")
            shown |= _listing(config, choice.name, provider.usual_model)
    except Problem as problem:
        shown["problem"] = problem
    return _rendered(request, form, sources, saved, shown)


def _listing(config: ModelConfig, *preferred: str) -> dict[str, Any]:
    try:
        names = servers.model_names(config)
    except ModelError as error:
        raise explained(error.cause, fit_to_show(error.detail, config.api_key)) from None
    if not names:
        raise BadInput("no_models", _("The server lists no model."), _("Add one there, or type its name."))
    return {"names": names, "chosen": next((name for name in preferred if name in names), ""), "is_listed": True}


def _tested(request: HttpRequest, config: ModelConfig) -> str:
    try:
        context = try_model(config, user_of(request).pk)
    except ModelError as error:
        raise explained(error.cause, error.detail) from None
    if config.ollama and context and context < ROOMY_CONTEXT:
        advice = _(
            "Ollama gives this model a context of %(size)s tokens, so it will see few papers. "
            "Start Ollama with OLLAMA_CONTEXT_LENGTH=16384, and Shamra will use the larger context."
        )
        messages.warning(request, advice % {"size": context})
    return _("The model answered, and is connected: %(name)s") % {"name": config.name}


def _done(request: HttpRequest, message: str, onward: str = "connect-model") -> HttpResponse:
    messages.success(request, message)
    return HttpResponseClientRedirect(reverse(onward)) if "HX-Request" in request.headers else redirect(onward)


def _rendered(
    request: HttpRequest, form: ModelForm, sources: SourceKeysForm, saved: ModelChoice | None, shown: dict[str, Any]
) -> HttpResponse:
    context = {
        "form": form,
        "sources": sources,
        "saved": saved,
        "providers": PROVIDERS.values(),
        "fixed": settings.SHAMRA_MODEL,
        "fixed_name": settings.SHAMRA_MODEL_NAME,
        "chosen": form.saved.name if form.saved else "",
        **shown,
    }
    if form.is_bound and "is_listed" not in shown and (picked := request.POST.get("model")):
        context |= {"names": [picked], "chosen": picked}
    return render(request, "setup/outcome.html" if "HX-Request" in request.headers else "setup/page.html", context)

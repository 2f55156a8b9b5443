from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.core.validators import RegexValidator
from django.utils.translation import gettext_lazy as _

from shamra.environment import is_url
from shamra.llm.servers import LONGEST_NAME
from shamra.providers import keys
from shamra.providers.catalogue import SOURCES, Provider
from shamra.providers.models import ModelChoice

LATIN = {"dir": "ltr", "spellcheck": "false", "autocapitalize": "off"}
EXAMPLES = {"azure": "https://RESOURCE.openai.azure.com", "compatible": "http://localhost:8080/v1"}
KEPT = _("A key is saved. Leave this empty to keep it.")


class KeyField(forms.CharField):
    """A password field is never filled in again, so a page cannot show what was sent."""

    default_validators = [
        RegexValidator(r"^[!-~]+\Z", _("A key has only Latin letters, digits and signs. Copy it again."))
    ]

    def __init__(self, **options: Any) -> None:
        widget = forms.PasswordInput({**LATIN, "autocomplete": "new-password"})
        super().__init__(max_length=4000, required=False, widget=widget, **options)

    def to_python(self, value: Any) -> str:
        """Strip the direction marks that come along when a key is copied from Arabic text."""
        return (super().to_python(value) or "").strip("\u200b\u200e\u200f\u202a\u202b\u202c\u2066\u2069 ")


class ModelForm(forms.Form):
    address = forms.CharField(label=_("Address"), max_length=480, widget=forms.TextInput({**LATIN, "inputmode": "url"}))
    key = KeyField(label=_("API key"))
    model = forms.CharField(label=_("Model"), max_length=LONGEST_NAME, required=False)
    typed_model = forms.CharField(
        label=_("The model's name, if it is not listed"),
        max_length=LONGEST_NAME,
        required=False,
        widget=forms.TextInput(LATIN),
    )
    context = forms.IntegerField(
        label=_("Context, in tokens"),
        min_value=1024,
        max_value=10_000_000,
        required=False,
        help_text=_("Leave it empty, unless the server cuts long prompts without saying so."),
    )
    one_at_a_time = forms.BooleanField(label=_("One call at a time, for a server on one computer"), required=False)

    def __init__(self, provider: Provider, saved: ModelChoice | None, data: Any = None) -> None:
        self.provider, self.saved = provider, saved if saved and saved.provider == provider.id else None
        is_ollama = provider.id == "ollama"
        initial: dict[str, Any] = {"address": settings.SHAMRA_OLLAMA_URL * is_ollama, "one_at_a_time": is_ollama}
        if self.saved:
            initial = {name: getattr(self.saved, name) for name in ("address", "context", "one_at_a_time")}
        super().__init__(data, initial=initial)
        self.fields["address"].widget.attrs["placeholder"] = EXAMPLES.get(provider.id, "")
        if self.saved and keys.stored(keys.MODEL, self.saved.address):
            self.fields["key"].help_text = KEPT
        elif not provider.needs_key:
            self.fields["key"].help_text = _("Only if the server asks for one.")
        unused = ["address"] if provider.address else []
        unused += ["context"] if provider.id != "compatible" or "context" in settings.SHAMRA_MODEL_TUNING else []
        unused += ["one_at_a_time"] if provider.needs_key or settings.SHAMRA_MODEL_CONCURRENCY else []
        for name in unused:
            del self.fields[name]

    def clean_address(self) -> str:
        address: str = self.cleaned_data["address"].rstrip("/")
        if not is_url(address) or not (address.isascii() and address.isprintable()) or " " in address:
            raise forms.ValidationError(_("Enter an address that starts with http:// or https://."))
        parts = urlsplit(address)
        if "@" in parts.netloc:
            raise forms.ValidationError(_("Leave the name and password out of the address, and enter a key below."))
        # Providers' consoles show either a full endpoint or only the server, so both are accepted.
        path = parts.path.removesuffix("/chat/completions")
        if self.provider.id == "azure":
            path = path.partition("/openai")[0]
        elif self.provider.id == "ollama":
            path = path.removesuffix("/api").removesuffix("/v1") + "/v1"
        return f"{parts.scheme}://{parts.netloc}{path}"

    def clean(self) -> None:
        given = self.cleaned_data
        if self.errors:
            return
        given["address"] = self.provider.address or given["address"]
        given["key"] = given["key"] or keys.stored(keys.MODEL, given["address"])
        if self.provider.needs_key and not given["key"]:
            self.add_error("key", _("Paste the provider's key."))

    @property
    def choice(self) -> ModelChoice:
        given = self.cleaned_data
        return ModelChoice(
            provider=self.provider.id,
            address=given["address"],
            name=settings.SHAMRA_MODEL_NAME or given["typed_model"] or given["model"],
            context=given.get("context"),
            one_at_a_time=given.get("one_at_a_time", False),
        )


class SourceKeysForm(forms.Form):
    def __init__(self, data: Any = None) -> None:
        super().__init__(data)
        self.sources = [source for source in SOURCES.values() if source.name in settings.SHAMRA_SOURCES]
        self.fields.update(
            {source.name: KeyField(label=source.label) for source in self.sources if not source.fixed_key}
        )

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "source": source,
                "field": None if source.fixed_key else self[source.name],
                "is_saved": bool(keys.stored(source.name, source.address)),
            }
            for source in self.sources
        ]

    def save(self) -> None:
        for name, key in self.cleaned_data.items():
            if key:
                keys.store(name, SOURCES[name].address, key)

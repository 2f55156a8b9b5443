"""The providers and sources that the set-up page offers."""

from dataclasses import dataclass

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from shamra.llm import config
from shamra.llm.config import ModelConfig


@dataclass(frozen=True)
class Provider:
    id: str
    label: object
    address: str = ""  # Empty where the administrator gives it.
    key_page: str = ""
    needs_key: bool = True
    usual_model: str = ""

    def config(self, model: str, address: str, key: str) -> ModelConfig:
        if self.id == "azure":
            return config.on_azure(model, address, key)
        return config.compatible(model, address, key, ollama=self.id == "ollama")


GEMINI_URL = "https://generativelanguage.googleapis.com/v1beta/openai"
PROVIDERS = {
    provider.id: provider
    for provider in (
        Provider(
            "openai", "OpenAI", config.OPENAI_URL, "https://platform.openai.com/api-keys", True, config.DEFAULT_MODEL
        ),
        Provider("azure", "Azure"),
        Provider("gemini", "Gemini", GEMINI_URL, "https://aistudio.google.com/apikey", True, "gemini-flash-latest"),
        Provider("ollama", "Ollama", needs_key=False),
        Provider("compatible", _("Another server"), needs_key=False),
    )
}


@dataclass(frozen=True)
class KeyedSource:
    name: str
    label: str
    setting: str
    key_page: str
    why: object

    @property
    def address(self) -> str:
        return str(getattr(settings, f"SHAMRA_{self.name.upper()}_URL"))

    @property
    def fixed_key(self) -> str:
        return str(getattr(settings, self.setting))


SOURCES = {
    source.name: source
    for source in (
        KeyedSource(
            "openalex",
            "OpenAlex",
            "OPENALEX_API_KEY",
            "https://openalex.org/settings/api",
            _(
                "Get this one: it is free. OpenAlex is the main source, and has the most Arabic research. Without a "
                "key it allows about 100 searches a day, or 20 plans, and turns such searches away first when it is "
                "busy. A key gives ten times as many."
            ),
        ),
        KeyedSource(
            "semantic_scholar",
            "Semantic Scholar",
            "SEMANTIC_SCHOLAR_API_KEY",
            "https://www.semanticscholar.org/product/api",
            _("Free, on application. Without a key it often asks Shamra to wait."),
        ),
        KeyedSource(
            "pubmed",
            "PubMed",
            "NCBI_API_KEY",
            "https://www.ncbi.nlm.nih.gov/account/settings/",
            _("Free. A key only makes large searches quicker."),
        ),
        KeyedSource(
            "google_scholar",
            "Google Scholar",
            "SERPAPI_API_KEY",
            "https://serpapi.com/manage-api-key",
            _("It is searched through SerpApi, and only with that service's key."),
        ),
    )
}

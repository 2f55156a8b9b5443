"""The page on which an administrator connects a model and enters the sources' keys."""

import pytest
from django.db import connection

from discovery.sources import registry
from shamra.llm.config import ModelConfig
from shamra.providers import current
from tests.conftest import codes
from tests.fakes import Gemini, Model, Raw, gemini_error

PAGE, KEY, FLASH = "/connect-a-model/", Gemini.KEY, "gemini-flash-latest"


@pytest.fixture
def send(admin_client, gemini):
    def post(action, **fields):
        given = {"action": action, "provider": "compatible", "address": gemini.url, "key": KEY, "model": FLASH}
        return admin_client.post(PAGE, given | fields, follow=True)

    return post


@pytest.mark.database
def test_a_model_is_listed_tested_and_used_at_once(send, api, library, gemini, admin_client, caplog):
    assert api.generate().json()["mode"] == "evidence"
    listed = send("list", model="")
    assert listed.context["names"] == [FLASH, "gemini-pro-latest"] and not current.model()
    connected = send("test", key=f" \u200f{KEY}\n")
    assert f"is connected: {FLASH}" in connected.text
    plan = api.generate(mode="quick").json()
    assert plan["status"] == "done" and plan["mode"] == "quick"
    with connection.cursor() as cursor:
        cursor.execute("SELECT sealed FROM providers_apikey")
        stored = str(cursor.fetchall())
    assert KEY not in listed.text + connected.text + admin_client.get(PAGE).text + caplog.text + stored
    send("disconnect")
    assert not current.model() and "A key is saved" not in admin_client.get(PAGE, {"provider": "compatible"}).text


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"key": "wrong-key"}, "API key not valid"),
        ({"typed_model": "gemini-pro"}, "include: gemini-pro-latest"),
        ({"key": "مفتاح"}, "only Latin letters"),
        ({"address": "http://127.0.0.300:11434"}, "could not be reached"),
        ({"address": "localhost:8080"}, "starts with http"),
        ({"address": "http://name:password@localhost"}, "name and password"),
        ({"provider": "openai", "key": ""}, "Paste the provider"),
    ],
)
def test_what_fails_its_test_is_explained_and_changes_nothing(send, fields, said):
    send("test")
    before = current.model()
    assert said in send("test", **fields).text and current.model() == before


def test_a_rate_limit_is_reported_at_once_and_holds_no_plan_up(send, gemini):
    gemini.rule = lambda request: gemini_error(429, "RESOURCE_EXHAUSTED", "Slow down. Please retry in 30s.")
    assert "Slow down" in send("test").text and len(gemini.requests) == 1


def test_a_saved_key_goes_only_to_its_own_address(send, gemini):
    send("test")
    assert "is connected: gemini-pro-latest" in send("test", key="", model="gemini-pro-latest").text
    elsewhere = Model()
    elsewhere.rule = lambda request: Raw({"data": []}) if request.path.endswith("models") else None
    send("list", key="", address=elsewhere.url), send("test", key="", address=elsewhere.url)
    elsewhere.close()
    assert len(elsewhere.requests) == 2 and KEY not in str([str(request.headers) for request in elsewhere.requests])
    assert "API key not valid" in send("test", key="").text


def test_a_key_is_not_sent_to_a_provider_that_was_not_named(send):
    assert not send("test", provider="unknown").context["form"].is_bound


@pytest.mark.parametrize(
    ("provider", "typed", "used"),
    [("ollama", "", "/v1"), ("azure", "/openai/deployments/d/chat/completions?api-version=1", "/openai/v1"), ("compatible", "/v1/chat/completions", "/v1")],
)  # fmt: skip
def test_an_address_is_taken_as_consoles_show_it(send, gemini, provider, typed, used):
    send("test", provider=provider, address=gemini.url + typed, one_at_a_time="on")
    assert current.model().base_url == gemini.url + used
    assert current.calls_at_once() == (None if provider == "azure" else 1)


def test_after_a_change_of_the_secret_key_the_page_asks_for_the_key_again(send, settings, admin_client, admin_user):
    send("test")
    settings.SECRET_KEY = "another" * 10
    admin_client.force_login(admin_user)
    assert not current.model() and "key again" in admin_client.get(PAGE).text


def test_the_environment_wins_and_is_shown_as_fixed(send, settings, admin_client, gemini):
    send("test")
    settings.SHAMRA_MODEL_NAME, settings.SHAMRA_MODEL_TUNING = "gemini-pro-latest", {"timeout": 7}
    assert (current.model().name, current.model().timeout) == ("gemini-pro-latest", 7)
    assert "Fixed" in admin_client.get(PAGE).text
    settings.SHAMRA_MODEL = fixed = ModelConfig(FLASH, gemini.url, KEY)
    page = send("test", key="other", model="other").text
    assert current.model() is fixed and "Fixed" in page and 'name="key"' not in page and KEY not in page


def test_only_administrators_see_it(pages, client, user, gemini):
    user.is_staff = True
    user.save()
    sent = {"action": "test", "provider": "compatible", "address": gemini.url, "key": KEY, "model": FLASH}
    assert pages.get(PAGE).status_code == pages.post(PAGE, sent).status_code == 403 and not gemini.arrivals
    assert client.get(PAGE).status_code == 302 and PAGE not in pages.get("/plans/new/").text + pages.get("/").text


def test_the_sources_keys(admin_client, api, world, settings):
    settings.OPENALEX_API_KEY = settings.SERPAPI_API_KEY = ""
    assert "google_scholar" not in registry.enabled()
    given = {"action": "sources", "openalex": "page-key-one", "google_scholar": "page-key-two", "pubmed": "ignored"}
    page = admin_client.post(PAGE, given, follow=True).text
    assert "100 searches a day" in page and "page-key" not in page and "NCBI_API_KEY" in page
    assert "google_scholar" in registry.enabled() and current.source_key("pubmed") == "secret-source-key"
    assert "source_failed" not in codes(api.generate(sources=["openalex"]).json())
    assert world.openalex.requests[0].headers["Authorization"] == "Bearer page-key-one"
    admin_client.post(PAGE, {"forget": "google_scholar"})
    admin_client.post(PAGE, {"action": "sources"})
    assert "google_scholar" not in registry.enabled() and current.source_key("openalex") == "page-key-one"
    settings.SHAMRA_OPENALEX_URL = world.arxiv.url
    assert current.source_key("openalex") == ""

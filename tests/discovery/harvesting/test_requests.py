import gzip
from datetime import timedelta

import pytest
from django.utils import timezone

from discovery.harvesting import addresses, passes, services
from discovery.indexes import upkeep
from discovery.models import Harvest, Paper
from discovery.sources import http
from shamra.accounts.services import owner
from shamra.errors import BadInput
from shamra.runs import execution, leases
from shamra.runs.models import Run
from tests.conftest import work_off
from tests.discovery.harvesting.conftest import counts, harvest, titles
from tests.discovery.harvesting.repository import dc, envelope, listing, record, refusal, xml

ONE, TWO = (record(name, dc(title=f"Study {name}")) for name in ("one", "two"))


def on_later_pages(reply):
    return lambda request: reply if "resumptionToken" in request.query else None


def on_lists(reply):
    return lambda request: reply if request.query["verb"] == "ListRecords" else None


def test_every_page_is_read_in_turn_under_shamras_name(repository, settings, monkeypatch):
    settings.SHAMRA_CONTACT_EMAIL, turns = "library@example.org", []
    monkeypatch.setattr(http, "_wait_turn", lambda *turn: turns.append(turn))
    repository.fill(5)
    assert counts(harvest(repository)) == {"added": 5} and Paper.objects.filter(owner=None).count() == 5
    assert turns == [("127.0.0.1", 1)] * 4 and len(repository.requests) == 4
    assert all("mailto:library@example.org" in request.headers["User-Agent"] for request in repository.requests)


@pytest.mark.parametrize(
    ("granularity", "newest", "since"),
    [
        ("YYYY-MM-DDThh:mm:ssZ", "2020-01-01T00:00:00Z", "2024-03-09T12:00:00Z"),
        ("YYYY-MM-DDThh:mm:ssZ", "2024-03-10T09:30:00.185Z", "2024-03-10T09:30:00Z"),
        ("YYYY-MM-DDThh:mm:ssZ", "2031-01-01T00:00:00Z", "2024-03-10T12:00:00Z"),
        ("YYYY-MM-DD", "2020-01-01", "2024-03-09"),
    ],
)
def test_later_harvests_ask_by_the_repositorys_clock(repository, granularity, newest, since):
    repository.granularity = granularity
    repository.put(1, newest, title="A study")
    harvest(repository)
    assert "added" not in counts(harvest(repository))
    assert repository.asked[-1] == {"verb": "ListRecords", "metadataPrefix": "oai_dc", "from": since}


def test_a_repository_that_claims_seconds_but_takes_days(repository):
    repository.fill(1)
    harvest(repository)
    repository.put(2, title="New")
    repository.rule = lambda request: refusal("badArgument") if "T" in request.query.get("from", "") else None
    assert counts(harvest(repository)) == {"added": 1}


@pytest.mark.database
@pytest.mark.parametrize("expires", [False, True])
def test_an_interrupted_harvest_resumes_and_counts_nothing_twice(repository, expires):
    repository.fill(5)
    repository.rule = on_later_pages(xml(listing(ONE)[:-30]))
    assert harvest(repository)["exit"] == 1 and len(titles()) == 2
    repository.rule, before = lambda request: None, len(repository.asked)
    if expires:
        repository.tokens.clear()
    assert counts(harvest(repository)) == {"added": 5} and len(titles()) == 5
    assert ["resumptionToken" in query for query in repository.asked[before:]] == (
        [True, False, True, True] if expires else [True, True]
    )


def test_a_failed_pass_does_not_move_the_date(repository):
    repository.fill(1)
    harvest(repository)
    repository.put(2, "2024-04-01T00:00:00Z", title="New")
    repository.now, repository.rule = "2024-09-01T00:00:00Z", on_lists(xml("", 500))
    assert harvest(repository)["error_code"] == "repository_fault"
    repository.rule = lambda request: None
    assert counts(harvest(repository)) == {"added": 1}


@pytest.mark.parametrize("status", [429, 503])
def test_a_short_retry_after_is_waited_for_and_a_long_one_outlasts_the_run(repository, status):
    repository.fill(1)
    repository.script = [xml("", status, **{"Retry-After": "0"})] * 6  # More often than a fault is retried.
    assert counts(harvest(repository)) == {"added": 1}
    repository.script = [xml("", status, **{"Retry-After": "7200"})]
    assert harvest(repository)["error_code"] == "repository_busy"
    asked = len(repository.requests)
    assert harvest(repository)["error_code"] == "repository_busy" and len(repository.requests) == asked
    Harvest.objects.update(not_before=timezone.now())
    assert harvest(repository)["exit"] == 0


@pytest.mark.parametrize(("times", "headers"), [(1, {}), (1, {"Content-Encoding": "gzip"}), (2, {}), (0, {"Content-Encoding": "gzip"})])  # fmt: skip
def test_gzip_is_told_by_the_content(repository, times, headers):
    body = listing(ONE).encode()
    for _ in range(times):
        body = gzip.compress(body)
    repository.rule = on_lists(xml(body, **headers))
    assert counts(harvest(repository)) == {"added": 1}


def test_a_page_that_unpacks_past_the_limit(repository, monkeypatch):
    monkeypatch.setattr(http, "LARGEST_REPLY", 5000)
    repository.rule = on_lists(xml(gzip.compress(listing(ONE + " " * 6000).encode())))
    assert harvest(repository)["error_code"] == "reply_too_large"


@pytest.mark.parametrize(
    ("pages", "error"),
    [
        ([listing(ONE, token="a"), listing(token="b"), listing(token="c"), listing(TWO)], None),
        ([listing(ONE, token="same"), listing(TWO, token="same"), listing()], None),
        ([listing(ONE, token="a"), listing(TWO, token="b"), envelope('<error code="noRecordsMatch"/>')], None),
        ([listing(ONE, token="a", total=2), *[listing(TWO, token="b", total=2)] * 2], None),
        ([listing(ONE, token="a"), listing(TWO, token="b"), listing(ONE, token="a")], "list_loops"),
        ([listing(ONE, TWO, token=str(n)) for n in range(4)], "list_loops"),
        ([listing(ONE, TWO, token="a"), envelope('<error code="badResumptionToken"/>')] * 3, "list_expires"),
    ],
)
def test_empty_pages_and_loops(repository, monkeypatch, pages, error):
    monkeypatch.setattr(passes, "MOST_IDLE_PAGES", 3)
    repository.script = [None, *map(xml, pages)]
    assert harvest(repository).get("error_code") == error
    assert titles() == ["Study one", "Study two"] and len(repository.asked) == len(pages)


@pytest.mark.parametrize(
    ("reply", "error", "requests"),
    [
        (xml("<html>Welcome</html>"), "not_a_repository", 4),
        (xml("", 404), "repository_refused", 1),
        (xml("", 403), "repository_refused", 1),
        (xml("", 503), "repository_fault", 4),
        (refusal("noSetHierarchy"), "no_sets", 2),
        (refusal("badVerb"), "repository_refused", 2),
        (refusal("cannotDisseminateFormat"), "no_format", 3),
        (xml(envelope("")), "not_a_repository", 2),
    ],
)
def test_a_wrong_address_fails_plainly_and_is_not_kept(repository, reply, error, requests):
    repository.rule = lambda request: reply
    report = harvest(repository)
    assert (report["exit"], report["error_code"], len(repository.requests)) == (1, error, requests)
    assert report["remediation"] and not Harvest.objects.exists()


def test_only_the_given_site_is_called(repository, repositories):
    other = repositories()
    repository.put(1, title="A study", identifier=f"{other.url}/page", relation=f"{other.url}/file.pdf")
    repository.rule = lambda request: (
        xml("", 302, Location=f"/en{request.path}") if request.path[:4] == "/oai" else None
    )
    assert counts(harvest(repository)) == {"added": 1}
    repository.rule = lambda request: xml("", 301, Location=f"{other.url}{request.path}")
    report = harvest(repository)
    assert report["error_code"] == "repository_moved" and f"{other.address}," in report["message"]
    assert not other.requests


def test_a_redirect_may_add_tls_but_not_drop_it():
    assert addresses.on_same_site("http://example.org/oai", "https://example.org/oai")
    assert not addresses.on_same_site("https://example.org/oai", "http://example.org/oai")


@pytest.mark.parametrize("address", ["", "example.org/oai", "ftp://127.0.0.1/", "http://", "http://a:b@127.0.0.1/", "http://127.0.0.1:x/", "http://[/", "http://a b/", f"http://127.0.0.1/{'a' * 500}"])  # fmt: skip
def test_a_bad_address_is_bad_input(address):
    with pytest.raises(BadInput):
        addresses.checked(address, "")


def test_a_pasted_request_is_the_same_repository(repository):
    repository.put(1, sets=["j:ART"], title="In the set")
    repository.put(2, title="Outside it")
    assert harvest(repository, "--set", "two words")["exit"] == 2
    assert counts(harvest(f" {repository.address}?verb=ListRecords&metadataPrefix=oai_dc&set=j:ART\u200f")) == {
        "added": 1
    }
    assert harvest(f"{repository.address}/", "--set", "j:ART")["from"] and Harvest.objects.count() == 1
    assert "check its code" in harvest(repository, "--set", "j:typo")["notices"][0]


def test_a_stopped_harvest_stores_nothing_more(repository):
    repository.fill(5)
    started = services.start(owner(), repository.address)
    repository.rule = lambda request: services.stop(started) if "resumptionToken" in request.query else None
    work_off()
    assert Harvest.objects.get().status == "cancelled" and len(titles()) == 2


def test_a_long_harvest_gives_its_worker_to_other_work(repository, monkeypatch):
    monkeypatch.setattr(upkeep, "TURN_SECONDS", 0)
    repository.fill(3)
    first = services.start(owner(), repository.address).run
    other = Run.objects.create(user=owner(), kind="search")
    Run.objects.filter(pk=other.pk).update(created_at=timezone.now() - timedelta(minutes=1))
    execution.execute(first.pk, leases.reserve(first.pk, "a cluster"))
    assert Harvest.objects.get().run_id > other.pk and len(titles()) == 2
    assert counts(harvest(repository)) == {"added": 3} and len(repository.asked) == 2

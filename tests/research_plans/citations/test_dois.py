"""doi.org says whether a DOI exists. Crossref and OpenAlex say what it names."""

import pytest

from discovery.records.names import Name
from discovery.records.record import Record
from discovery.sources import doi_check
from research_plans.document import verdicts
from research_plans.models import Evidence
from tests.fakes import Catalogue, Raw, work

TITLE, DOI = "Attention to whale song", "10.48550/arxiv.1706.00001"
PAPER = Record(TITLE, authors=(Name("Sample1", "A."),), year=2017, doi=DOI)
EXISTS, MISSING, DOWN = Raw({"responseCode": 1}), Raw({"responseCode": 100}, 404), Raw("Down", 503)


@pytest.fixture
def doi_org(world, settings):
    server = Catalogue()
    settings.SHAMRA_SOURCES, settings.SHAMRA_DOI_URL = ["doi", "crossref", "openalex"], server.url
    yield server
    server.close()


@pytest.mark.parametrize(
    ("resolver", "index", "status"),
    [
        (EXISTS, MISSING, "registered"),
        (EXISTS, Raw(work(1, TITLE, publication_year=2025)), "confirmed"),
        (EXISTS, Raw(work(1, "الانتباه إلى غناء الحيتان", publication_year=2025)), "registered"),
        (EXISTS, Raw(work(2, "Salt in canteen meals")), "mismatch"),
        (EXISTS, DOWN, "unchecked"),
        (DOWN, MISSING, "unchecked"),
        (MISSING, DOWN, "not_found"),
        (MISSING, Raw(work(1, TITLE)), "not_found"),
    ],
)
def test_a_doi_that_crossref_does_not_hold(world, doi_org, resolver, index, status):
    world.crossref.rule, world.openalex.rule, doi_org.rule = (lambda _, r=r: r for r in (MISSING, index, resolver))
    found = doi_check.check({"p": PAPER}, patience=60)["p"]
    assert found.status == status and doi_org.requests[0].path == f"/api/handles/{DOI}"
    evidence = Evidence(record=PAPER, doi_check=found)
    assert evidence.is_in_doubt == (status == "mismatch") and "DOI" in verdicts.about_doi(evidence)


def test_doi_org_is_asked_only_if_it_is_enabled(world, doi_org, settings):
    settings.SHAMRA_SOURCES = ["crossref"]
    doi_check.check({"p": PAPER}, patience=60)
    assert world.crossref.requests and not doi_org.requests

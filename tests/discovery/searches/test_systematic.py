import json
import re
from xml.etree import ElementTree

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import MULTIPART_CONTENT
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from discovery.models import Hit, SourceQuery
from discovery.reports import documents, flow
from discovery.searches import protocol
from tests.conftest import add_papers
from tests.fakes import Raw, s2_page, s2_paper, work

pytestmark = pytest.mark.database

PROTOCOL = {"question": "Does <b>shade</b> help?", "exclusion": ["Adults", "No <i>outcome"]}
QUERY = '(shade OR shelter*) AND "school yards"'
EXPORT = "title,doi,year\nShade in school yards,10.5555/a,2020\nFrom a closed database,,2020\nToo old,,1990\n,,2020"


@pytest.fixture
def review(api, world):
    add_papers(
        {"title": "Shade in school yards", "doi": "10.5555/a", "year": 2020}, {"title": "Shade at home", "year": 2020}
    )
    works = [work(number, f"Shelters in school yards {number}") for number in range(3)]
    world.openalex.rule = lambda request: Raw({"meta": {"count": 900, "next_cursor": "more"}, "results": works})
    sent = {"query": QUERY, "years": "2000-", "limit": 3, "protocol": json.dumps(PROTOCOL), "file": SimpleUploadedFile("closed.csv", EXPORT.encode())}  # fmt: skip
    return api.finish(api.post("/api/v1/searches/", sent, MULTIPART_CONTENT))


def test_the_search_is_reported_as_it_went_with_no_fallback(api, world, review):
    outcomes = {source["name"]: (source["status"], source["retrieved"]) for source in review["sources"]}
    assert outcomes == {"closed.csv": ("complete", 3), "library": ("complete", 1), "openalex": ("truncated", 3), "semantic_scholar": ("failed", 0)}  # fmt: skip
    assert review["total_results"] == 5 and not world.arxiv.requests
    strategy = api.get(f"/api/v1/searches/{review['id']}/strategy.md").text
    for fact in ('(shade | shelter*) + "school yards"', "3 records retrieved, of 900", "Semantic Scholar failed", "not support \\*", "not counted: 1", "Duplicates removed: 1"):  # fmt: skip
        assert fact in strategy, fact
    assert "secret" not in strategy


def test_the_protocol_is_there_before_the_search_and_never_changes(api):
    reply = api.post("/api/v1/searches/", {"query": QUERY, "protocol": PROTOCOL})
    frozen = api.get(f"{reply['Location']}protocol.md").text
    assert "Does \\<b\\>shade" in frozen and api.get(f"{reply['Location']}flow.svg").status_code == 404
    api.finish(reply)
    assert api.get(f"{reply['Location']}protocol.md").text == frozen


def test_stages_stay_blank_until_performed(api, review):
    address = f"/api/v1/searches/{review['id']}/"

    def decide(at, **decision):
        return api.post(f"{address}hits/{review['papers'][at]['hit_id']}/decision/", decision).status_code

    def boxes():
        return " ".join(" ".join(ElementTree.fromstring(api.get(f"{address}flow.svg").text).itertext()).split())

    assert re.search(r"identified \(n = 7\).*Duplicates \(n = 1\).*automation \(n = 1\).*screened \(n = \)", boxes())
    assert [decide(at, decision="include" if at < 4 else "exclude") for at in range(5)] == [200] * 5
    assert "retrieval (n = 4)" in boxes() and "eligibility (n = )" in boxes()
    assert decide(4, stage="full_text", decision="include") == decide(0, stage="full_text", decision="exclude") == 400
    decide(0, stage="full_text", decision="exclude", reason="No <i>outcome")
    decide(1, stage="full_text", decision="not_retrieved")
    assert [decide(at, stage="full_text", decision="include", study="One trial") for at in (2, 3)] == [200, 200]
    assert re.search(r"not retrieved \(n = 1\).*eligibility \(n = 3\).*No <i>outcome \(n = 1\).*review \(n = 1\).*studies \(n = 2\)", boxes())  # fmt: skip
    decide(2, decision=None)
    assert Hit.objects.filter(full_text="include").count() == 1


def test_decisions_outlast_a_retry_an_update_and_chaining(api, world, review):
    address = f"/api/v1/searches/{review['id']}/"
    assert "Semantic Scholar (failed)" in api.get(f"{address}flow.svg").text
    [paper] = [paper for paper in review["papers"] if paper["doi"]]
    api.post(f"{address}hits/{paper['hit_id']}/decision/", {"decision": "include"})
    world.semantic_scholar.rule = lambda request: s2_page(s2_paper(9, "Shade for school yards, again"))
    retried = api.finish(api.post(f"{address}retry/"))
    assert retried["total_results"] == 6 and len(world.openalex.requests) == 1
    printed = work(7, paper["title"], doi=paper["doi"], publication_year=2020)
    world.openalex.rule = lambda request: Raw({"meta": {"count": 1}, "results": [printed]})
    for search in (retried, api.finish(api.post(f"{address}chain/")), api.finish(api.post(f"{address}rerun/"))):
        assert [found["title"] for found in search["papers"] if found["screening"]] == [paper["title"]]


def test_a_criterion_that_looks_like_a_field_stays_a_criterion():
    stated = protocol.from_text("## Population\nPupils\n## Exclusion\n- Population: adults\n- Editorials")
    assert stated == {"population": "Pupils", "exclusion": "Population: adults\nEditorials"}


hits = st.fixed_dictionaries(
    {
        "fate": st.sampled_from(["duplicate", "filtered", "cut", "listed", "listed"]),
        "screening": st.sampled_from(["", "include", "exclude"]),
        "full_text": st.sampled_from(["", "include", "exclude", "not_retrieved"]),
        "reason": st.sampled_from(["a", "b", "Duplicate"]),
        "count": st.integers(1, 1000),
    }
).map(lambda hit: hit | {"source_query": 1, "copy": hit["fate"] == "duplicate", "filtered_out": hit["fate"] == "filtered", "listed": hit["fate"] == "listed"})  # fmt: skip


@given(st.lists(hits))
def test_the_counts_add_up(some):
    arm = flow._arm([SourceQuery(pk=1)], some)
    assert arm.identified == sum(hit["count"] for hit in some)
    assert arm.identified - arm.duplicates - arm.ineligible - arm.other_removals - arm.awaiting_screening == (
        arm.screened or 0
    )
    assert (arm.screened or 0) - (arm.excluded or 0) == (arm.sought or 0)
    assert (arm.sought or 0) - (arm.not_retrieved or 0) - arm.awaiting_full_text == (arm.assessed or 0)
    assert (arm.assessed or 0) - sum(count for _, count in arm.exclusions) == (arm.included or 0)


def test_a_duplicate_that_the_screener_finds_counts_as_one_in_either_language():
    listed = {"copy": False, "filtered_out": False, "listed": True, "screening": "exclude", "full_text": ""}
    excluded = [listed | {"source_query": 1, "reason": why, "count": 1} for why in ("Duplicate", "مكرر", "Adults")]
    arm = flow._arm([SourceQuery(pk=1)], excluded)
    assert (arm.duplicates, arm.duplicates_by_hand, arm.screened, arm.excluded) == (2, 2, 1, 1)


@given(st.text("a1.)-+=#*_[]()<>!`&;|\\~ ", min_size=1).filter(str.strip))
def test_text_stays_text_in_markdown(content):
    paragraph, inline, _ = MarkdownIt().parse(documents._plain(content))
    assert paragraph.type == "paragraph_open" and "".join(token.content for token in inline.children) == " ".join(
        content.split()
    )


@pytest.mark.parametrize(
    "content",
    [
        '```json\n{"pico": {"P": "Pupils"}, "inclusion_criteria": ["Trials", "In English"], "funder": "None"}\n```',
        "funder: None\nPopulation: Pupils\ninclusion:\n  - Trials\n  - In English",
        "funder: None\n## المجتمع\n\nPupils\n\n## Inclusion criteria\n* Trials\n* In English\n",
    ],
)
def test_a_protocol_file(content):
    assert protocol.from_text(content) == {
        "population": "Pupils",
        "inclusion": "Trials\nIn English",
        "notes": "funder: None",
    }


def test_every_page_keeps_text_as_text_and_to_its_owner(pages, client, review, django_user_model):
    client.force_login(django_user_model.objects.create_user("stranger"))
    for path in ("", "gaps/", "prisma/", "screen/", "screen/?stage=full_text", "live/", "delete/", "flow.svg"):
        reply = pages.get(address := f"/searches/{review['id']}/{path}")
        assert reply.status_code == 200 and "<b>shade" not in reply.text and "<i>outcome" not in reply.text, path
        assert client.get(address).status_code == 404
    assert client.post(f"/searches/{review['id']}/act/").status_code == client.get(f"/plans/new/?search={review['id']}").status_code == 404  # fmt: skip

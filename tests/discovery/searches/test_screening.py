import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import MULTIPART_CONTENT

from discovery.models import Hit
from tests.conftest import add_papers

pytestmark = pytest.mark.database

CRITERIA = [f"Criterion {letter}" for letter in "ABCDEFGHIJK"]


@pytest.fixture
def review(api):
    add_papers(*({"title": f"Shade {n}", "abstract": f"We found shade {n}."} for n in range(3)))
    search = api.search("shade", protocol={"question": "Does shade help?", "exclusion": CRITERIA})
    return f"/searches/{search['id']}/", [paper["hit_id"] for paper in search["papers"]]


def test_the_default_button_never_includes(pages, review):
    address, [first, *_others] = review
    Hit.objects.update(screening="include")

    def enter(**typed):
        page = pages.post(f"{address}screen/?stage=full_text", {"hit": first, "reason": "", **typed}, follow=True)
        return (*Hit.objects.values_list("full_text", "reason", "study").get(pk=first), page.context["hit"].pk == first)

    form = pages.get(f"{address}screen/?stage=full_text").text.partition('id="screening"')[2]
    assert "name=" not in form.partition("<button")[2].partition(">")[0]
    assert enter(study="One") == ("", "", "One", True)
    assert enter(reason="Adults", study="Two") == ("exclude", "Adults", "Two", False)
    assert enter(study="Three") == ("exclude", "Adults", "Three", True)
    refused = pages.post(f"{address}screen/?stage=full_text", {"hit": first, "decision": "exclude", "study": "Four"})
    assert "asks for the reason" in refused.text and 'value="Four"' in refused.text


def test_taking_a_decision_back_shows_its_record(pages, review):
    address, [first, second, _third] = review
    following = pages.post(f"{address}screen/", {"hit": first, "decision": "include"}, follow=True)
    assert following.context["hit"].pk == second and f'name="undo" value="{first}"' in following.text
    back = pages.post(f"{address}screen/", {"hit": second, "undo": first}, follow=True)
    assert (back.context["hit"].pk, back.context["done"]) == (first, 0) and 'name="undo"' not in back.text


def test_every_criterion_is_offered(pages, review):
    page = pages.get(f"{review[0]}screen/").text
    assert all(f'name="because" value="{reason}"' in page for reason in (*CRITERIA, "Duplicate"))
    assert page.count('data-key="Digit') == 9 and 'data-key="KeyD"' in page


def test_a_plan_leaves_out_a_report_that_was_not_retrieved(api, pages, review):
    address, hits = review
    Hit.objects.update(screening="include")
    for hit, decision in ((hits[0], "not_retrieved"), (hits[2], "include")):
        api.post(f"/api/v1{address}hits/{hit}/decision/", {"stage": "full_text", "decision": decision})
    page = pages.get(pages.post(f"{address}act/", {"action": "plan"}).url)
    assert [hit.pk for hit in page.context["chosen"].hits] == [hits[2], hits[1]]


def test_files_of_one_name_are_sources_of_their_own(api):
    names = ["export.ris", "export.ris", "export.ris (2)", "library"]
    files = [SimpleUploadedFile(name, f"TY  - JOUR\nTI  - Shade {n}\nER  - \n".encode()) for n, name in enumerate(names)]  # fmt: skip
    sent = {"query": "shade", "protocol": json.dumps({"question": "Does shade help?"}), "file": files}
    search = api.finish(api.post("/api/v1/searches/", sent, MULTIPART_CONTENT))
    expected = ["export.ris", "export.ris (3)", "export.ris (2)", "library (2)"]
    for found in (search, api.finish(api.post(f"/api/v1/searches/{search['id']}/rerun/"))):
        assert [source[:2] for source in found["flow"]["databases"]["sources"]] == [*([name, 1] for name in expected), ["library", 0]]  # fmt: skip
        assert {paper["paper_id"] for paper in found["papers"]} == {f"file:{name}:0" for name in expected}

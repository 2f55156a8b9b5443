import pytest

from discovery.models import Paper
from tests.conftest import Api, add_papers, codes
from tests.fakes import work

pytestmark = pytest.mark.database

SONG = {"title": "Whale song at night", "abstract": "We found whale song at night.", "year": 2020, "doi": "10.5555/a"}
CALLS = {"title": "Whale song and calls", "abstract": "Calls are not whale song.", "year": 2021}


def mark(api, retracted=True):
    address = f"/api/v1/papers/{Paper.objects.get(title=SONG['title']).pk}/"
    assert api.patch(address, {"retracted": retracted}, "application/json").status_code == 200


def retracted_in(papers):
    return [paper["title"] for paper in papers if paper["retracted"]]


def test_a_retraction_reaches_an_earlier_search_and_can_be_taken_back(api, pages, user):
    add_papers(SONG, CALLS, owner=user)
    search = api.search("whale song")
    address, chosen = f"/api/v1/searches/{search['id']}/", {paper["title"]: paper["hit_id"] for paper in search["papers"]}  # fmt: skip
    api.post(f"{address}queue/", {"hit_ids": list(chosen.values())})
    mark(api)

    assert retracted_in(api.get(address).json()["papers"]) == [SONG["title"]]
    [queued] = [item for item in api.get("/api/v1/acquisitions/export.json").json() if item["retracted"]]
    assert api.get(f"{address}results.ris").text.count("Retracted") == 1
    for path in (f"{search['id']}/", f"{search['id']}/screen/?hit={chosen[SONG['title']]}", "queue/"):
        assert pages.get(f"/searches/{path}").text.count(">Retracted<") == 1, path
    started = api.post(f"{address}plan/").json()
    plan = api.post("/api/playground/research-plan/generate", {"project_id": started["project_id"]}).json()
    assert [paper["title"] for paper in plan["references"]] == [CALLS["title"]]

    api.patch(f"/api/v1/acquisitions/{queued['id']}/", {"status": "acquired"}, "application/json")
    mark(api, False)
    assert not retracted_in([*api.get(address).json()["papers"], *api.get("/api/v1/acquisitions/").json()["results"]])


def test_it_reaches_another_source_s_record_but_not_another_user_s(api, openalex, user):
    openalex.works = [work(1, SONG["title"], doi=SONG["doi"], publication_year=2020), work(2, CALLS["title"])]
    searches = [(caller, caller.search("whale song", sources=["openalex"])) for caller in (api, Api("stranger"))]
    add_papers(SONG | {"retracted": True}, owner=user)
    seen = [retracted_in(caller.get(f"/api/v1/searches/{found['id']}/").json()["papers"]) for caller, found in searches]
    assert seen == [[SONG["title"]], []]


@pytest.mark.parametrize("namesakes", [0, 8])
@pytest.mark.parametrize("is_shared", [False, True])
def test_it_reaches_a_record_without_a_doi_by_its_title(api, user, is_shared, namesakes):
    owner, song = None if is_shared else user, CALLS | {"authors": ["Sample, A."]}
    add_papers(song | {"title": "WHALE SONG, AND CALLS."}, owner=user)
    address = f"/api/v1/searches/{api.search('whale song')['id']}/"
    assert api.delete(f"/api/v1/papers/{Paper.objects.get().pk}/").status_code == 204
    others = [
        {"title": song["title"], "authors": [f"Other{'abcdefgh'[n] * 5}, B."], "year": 1950 + 5 * n}
        for n in range(namesakes)
    ]
    assert add_papers(*others, song | {"retracted": True}, owner=owner).added == namesakes + 1
    assert len(retracted_in(api.get(address).json()["papers"])) == 1


def test_it_reaches_a_plan_that_already_cites_the_paper(api, pages, user):
    add_papers(SONG, CALLS, owner=user)
    address = f"/plans/{api.generate('Whale song').json()['id']}/"
    mark(api)
    plan = api.get(f"/api/v1{address}").json()
    assert retracted_in(plan["references"]) == [SONG["title"]] and "retracted_source" in codes(plan)
    assert "Retracted" in pages.get(address).text and "Retracted" in api.get(f"/api/v1{address}export.md").text
    mark(api, False)
    assert "retracted_source" not in codes(api.get(f"/api/v1{address}").json())

import csv
import io
import json

import pytest
from django.core.management import call_command

from discovery.models import Search
from discovery.records.record import Found, Record
from discovery.searches import venues
from shamra.accounts.services import owner
from shamra.errors import BadInput
from tests.conftest import Api, add_papers, work_off
from tests.discovery.formats.samples import read
from tests.fakes import Raw, atom, error, s2_page, s2_paper, work

pytestmark = pytest.mark.database

CORE = (
    "1,International Conference on Examples,ICEX,CORE2023,A*,Yes,,,\n2,Workshop on Mocks,WOM,CORE2023,Unranked,Yes,,,"
)
SCIMAGO = 'Rank;Title;Issn;SJR;SJR Best Quartile\n1;Samples & Tests;"11112222, 3333444X";1,5;Q2\n2;Mocks;-;0,1;-'


def titles(search):
    return [paper["title"] for paper in search["papers"]]


def outcomes(search):
    return {source["name"]: source["status"] for source in search["sources"]}


def test_sources_are_merged_and_a_failure_brings_the_fallback(api, world):
    add_papers({"title": "Whale song at night", "doi": "10.5555/a", "abstract": "Ours."}, {"title": "Song of birds"})
    world.openalex.works = [work(1, "Whale song at night", doi="10.5555/a", is_retracted=True, open_access={"oa_url": "https://example.org/a"})]  # fmt: skip
    world.arxiv.rule = lambda request: atom("Whale songs")
    search = api.search("whale song")
    assert outcomes(search) == {"library": "complete", "openalex": "complete", "semantic_scholar": "failed", "arxiv": "complete", "crossref": "failed"}  # fmt: skip
    merged, preprint = sorted(search["papers"], key=lambda paper: paper["preprint"])
    assert (sorted(merged["found_in"]), merged["retracted"], merged["open_access_url"]) == (["library", "openalex"], True, "https://example.org/a")  # fmt: skip
    assert (search["status"], search["total_results"], preprint["citations"]) == ("done", 2, None)
    assert not (world.pubmed.requests or world.google_scholar.requests) and "secret" not in json.dumps(search)
    assert outcomes(api.search("whale song", sources=["semantic_scholar"])) == {"semantic_scholar": "failed"}


def test_enough_results_need_no_fallback_and_a_plan_searches_the_same_way(api, world):
    world.semantic_scholar.rule = lambda request: s2_page(*(s2_paper(n, f"Whale song {n}", abstract=f"Whale song w{n} x{n} y{n}.") for n in range(12)))  # fmt: skip
    assert list(outcomes(api.search("whale song"))) == ["library", "openalex", "semantic_scholar"]
    assert api.generate("Whale song").json()["sources_used"] == 12 and not world.arxiv.requests
    world.arxiv.rule = lambda request: atom("Forest fire")
    assert api.generate("Forest fire").json()["sources_used"] == 1


def test_ranking(api, world, settings):
    world.openalex.works = [
        work(1, "Famous and on fire", cited_by_count=90_000),
        work(2, "Whale song 1", cited_by_count=100, publication_year=1995),
        work(3, "Whale song 2", cited_by_count=100, publication_year=2024),
        work(4, "Whale song 3", publication_year=2024),
        work(5, "Whale song 4", cited_by_count=0, publication_year=2000),
    ]
    papers = api.search("whale song", sources=["openalex"])["papers"]
    assert [paper["source_id"] for paper in papers] == ["W4", "W3", "W2", "W5", "W1"]
    assert [paper["relevance_score"] for paper in papers] == sorted(
        (paper["relevance_score"] for paper in papers), reverse=True
    )
    parts = papers[1]["scores"]
    assert parts["venue_tier"] is None and not papers[-1]["on_topic"]
    assert papers[1]["relevance_score"] == pytest.approx((0.4 * parts["relevance"] + 0.3 * parts["citations"] + 0.1 * parts["recency"]) / 0.8, abs=0.001)  # fmt: skip
    settings.SHAMRA_RANKING_WEIGHTS = {"relevance": 1, "citations": 0, "venue_tier": 0, "recency": 0}
    assert api.search("whale song", sources=["openalex"], limit=1)["papers"][0]["relevance_score"] == 1


def test_tiers_come_only_from_an_imported_list(db):
    def tier(venue, kind="", issns=()):
        return venues.tiers_of([Found(Record("T", venue=venue, type=kind), issns=issns)])[0]

    assert tier("ICEX") == ""
    assert [venues.import_list(io.BytesIO(content.encode("utf-16"))) for content in (CORE, SCIMAGO)] == [
        ("core", 1),
        ("scimago", 1),
    ]
    assert tier("Proceedings of the 12th International Conference on Examples (ICEX 2020)") == tier("ICEX") == "A*"
    assert tier("SAMPLES AND TESTS") == tier("Samp. Test.", "article", ("3333-444x",)) == "Q2"
    assert tier("Workshop on Mocks") == tier("Mocks") == tier("Samples") == tier("ICEX", "article") == ""
    with pytest.raises(BadInput):
        venues.import_list(io.BytesIO(b"title\nA"))


def test_real_venue_lists(db, shared_data):
    counts = [
        venues.import_list(io.BytesIO(path.read_bytes()))[1] for path in sorted((shared_data / "venues").iterdir())
    ]
    names = ("ACM Conference on Economics and Computation", "Annual review of immunology")
    assert min(counts) > 90 and venues.tiers_of([Found(Record("T", venue=name)) for name in names]) == ["A*", "Q1"]


@pytest.mark.parametrize(
    "bad",
    [{"query": "ab"}, {"query": "x" * 201}, {"query": "?!?"}, {"years": "2026-2020"}, {"years": "soon"}, {"years": "9999"}, {"limit": 0}, {"limit": 501}, {"venue": "blog"}, {"sources": ["arxiv"]}, {"refine_from": "last"}, {"preregister": True}],
)  # fmt: skip
def test_bad_input(api, bad):
    reply = api.post("/api/v1/searches/", {"query": "whales", **bad})
    assert reply.status_code == 400 and reply.json()["message"] and not Search.objects.exists()


def test_filters_refining_and_running_again(api):
    add_papers({"title": "Whale song", "year": 2021, "venue": "Journal of Examples"}, {"title": "Whale calls", "year": 2021, "venue": "Conference on Examples"}, {"title": "Whales of old", "year": 1990})  # fmt: skip
    first = api.search("whales", years="2020-", venue="journal")
    assert titles(first) == ["Whale song"] and "Remove the limits" in first["suggestions"][0]
    refined = api.search("whale", refine_from="last", venue="all")
    assert {paper["title"]: paper["new"] for paper in refined["papers"]} == {"Whale song": False, "Whale calls": True}
    address = f"/api/v1/searches/{refined['id']}/"
    add_papers({"title": "Fire", "year": 2022})
    add_papers({"title": "Someone else's whale", "year": 2022}, owner=owner())  # fmt: skip
    assert not api.get(address).json()["gap_report"]["out_of_date"]
    add_papers({"title": "Whale dives", "year": 2022})
    assert api.get(address).json()["gap_report"]["out_of_date"] and "out of date" in api.get(f"{address}gaps.md").text
    again = api.finish(api.post(f"{address}rerun/"))
    assert [paper["title"] for paper in again["papers"] if paper["new"]] == ["Whale dives"]


def test_chaining_both_ways_falls_back_and_says_what_only_it_found(api, world):
    def listed(*works):
        return Raw({"meta": {"count": len(works)}, "results": list(works)})

    seed = work(1, "Whale song", doi="10.5555/a")
    by_filter = {
        "cites:W1": listed(work(2, "Later whale song"), seed),
        "cited_by:W1": listed(work(3, "Early whale song")),
    }
    world.openalex.rule = lambda request: by_filter.get(request.query.get("filter"), listed(seed))
    search = api.search("whale song", sources=["openalex"], citation_network=True)
    assert {p["source_id"]: p["only_by_chaining"] for p in search["papers"]} == {"W1": False, "W2": True, "W3": True}
    assert (search["flow"]["citations"]["identified"], search["flow"]["citations"]["duplicates"]) == (3, 1)

    add_papers({"title": "Forest fire", "doi": "10.5555/f"})
    world.openalex.rule = lambda request: Raw({}, 401)
    world.semantic_scholar.rule = lambda request: Raw({"data": [dict.fromkeys(("citingPaper", "citedPaper"), s2_paper(9, "Forest fires again"))]})  # fmt: skip
    search = api.search("forest fire", sources=["library"])
    chained = api.finish(
        api.post(f"/api/v1/searches/{search['id']}/chain/", {"hit_ids": [search["papers"][0]["hit_id"]]})
    )
    assert sorted(titles(chained)) == ["Forest fire", "Forest fires again"]


def test_downloads_and_the_acquisition_queue(api, world):
    world.openalex.works = [work(1, "=Whale <b>song", open_access={"oa_url": "https://example.org/a.pdf"})]
    search = api.search("whale song", sources=["openalex"])
    address, chosen = f"/api/v1/searches/{search['id']}/", {"hit_ids": [search["papers"][0]["hit_id"]]}
    assert api.get(f"{address}results.json").json() == search
    assert list(csv.reader(io.StringIO(api.get(f"{address}results.csv").text)))[1][1] == "'=Whale song"
    assert all(
        read(api.get(f"{address}results.{kind}").content)[1][0].title == "=Whale song" for kind in ("ris", "csv")
    )
    assert [api.post(f"{address}queue/", chosen).json()["added"] for _ in range(2)] == [1, 0]
    stranger = Api("stranger")
    assert {stranger.get(address + path).status_code for path in ("", "results.ris")} == {stranger.post(f"{address}plan/").status_code} == {404}  # fmt: skip
    assert stranger.get("/api/v1/acquisitions/export.json").json() == []
    api.delete(address)
    [item] = api.get("/api/v1/acquisitions/export.json").json()
    api.patch(f"/api/v1/acquisitions/{item['id']}/", {"status": "acquired"}, "application/json")
    assert (
        "L1  - https://example.org/a.pdf\r\nN1  - Acquisition: acquired"
        in api.get("/api/v1/acquisitions/export.ris").text
    )


def test_a_plan_rests_on_the_chosen_papers_without_searching_again(api, world):
    world.openalex.works = [
        work(n, f"Whale song {n}", f"We found whale song {n}.", is_retracted=n == 2) for n in range(4)
    ]
    search = api.search("whale song", sources=["openalex"])
    chosen = [paper["hit_id"] for paper in search["papers"] if paper["source_id"] in ("W1", "W2")]
    started = api.post(f"/api/v1/searches/{search['id']}/plan/", {"hit_ids": chosen}).json()
    plan = api.post("/api/playground/research-plan/generate", {"project_id": started["project_id"]}).json()
    assert [paper["source_id"] for paper in plan["references"]] == ["W1"] and len(world.openalex.requests) == 1


def test_a_cancelled_search_can_go_on(api):
    add_papers({"title": "Whales"})
    address = api.post("/api/v1/searches/", {"query": "whales"})["Location"]
    assert api.post(f"{address}cancel/").json()["status"] == "cancelled"
    work_off()
    assert titles(api.get(address).json()) == [] and titles(api.finish(api.post(f"{address}retry/"))) == ["Whales"]


def test_doctor_names_each_fault_and_its_remedy(world, model, capsys):
    model.rule = lambda request: error(401)
    world.semantic_scholar.rule = lambda request: Raw({}, 403)
    with pytest.raises(SystemExit, match="1"):
        call_command("doctor", "--json")
    checks = {check["name"]: check for check in json.loads(capsys.readouterr().out)["checks"]}
    assert [checks[name]["status"] for name in ("database", "workers", "index", "model", "openalex")] == ["ok", "note", "ok", "failed", "ok"]  # fmt: skip
    assert "SEMANTIC_SCHOLAR_API_KEY" in checks["semantic_scholar"]["remediation"]
    assert "SHAMRA_ARXIV_URL" in checks["arxiv"]["remediation"]


def test_the_pages_from_a_query_to_the_queue(pages):
    add_papers({"title": "Whale song <script>", "year": 2021}, {"title": "Forest fire"})
    assert "2020-2026, 2020- or 2020" in pages.post("/searches/", {"query": "whale song", "years": "soon"}).text
    address = pages.post("/searches/", {"query": "whale song"}).url
    assert "No worker is running" in pages.get(f"{address}live/?waiting").text
    work_off()
    assert pages.get(f"{address}live/?waiting")["HX-Refresh"] == "true"
    page = pages.get(address).text
    assert "Whale song &lt;script&gt;" in page and "query=whale" in page and "Forest" not in page
    search = Search.objects.get()
    assert 'value="whale"' in pages.get(f"/searches/?refine={search.pk}&query=whale").text
    assert "Tick some papers" in pages.post(f"{address}act/", {"action": "queue"}, follow=True).text
    assert "none is enabled" in pages.post(f"{address}act/", {"action": "chain"}, follow=True).text
    pages.post(f"{address}act/", {"action": "queue", "hit": search.results.get().pk})
    pages.post(f"{address}delete/")
    assert "Whale song &lt;script&gt;" in pages.get("/searches/queue/").text and not Search.objects.exists()


def test_a_protocol_typed_at_the_prompts(transactional_db, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("Does it help?\nPupils\n\n\n\nTrials\nAdults; Editorials\n"))
    call_command("search", "shade OR shelter", "--preregister", "--json")
    stated = {
        "question": "Does it help?",
        "population": "Pupils",
        "inclusion": "Trials",
        "exclusion": "Adults\nEditorials",
    }
    assert json.loads(capsys.readouterr().out)["protocol"] == stated

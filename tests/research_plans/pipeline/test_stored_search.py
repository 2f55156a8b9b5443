"""A plan's retrieval is a stored search."""

from datetime import timedelta

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from discovery.models import Hit, Search
from discovery.searches import storage
from research_plans import services
from research_plans.models import Project
from research_plans.pipeline.from_search import ChosenPapers
from shamra.errors import Problem
from tests.conftest import ENGLISH_TOPIC, Api, add_papers, codes, work_off
from tests.fakes import Raw, atom, work
from tests.research_plans.conftest import browser_of

ABOUT = "Whale song was recorded off {}."


def outline(api, title="Whale song", **fields):
    plan = api.generate(title, mode="evidence", **fields).json()
    return plan, Search.objects.get(pk=plan["search_id"])


def listed(*works):
    return Raw({"meta": {"count": len(works)}, "results": list(works)})


def searched(server):
    return [request.query["search"] for request in server.requests if "search" in request.query]


@pytest.mark.database
def test_it_opens_from_its_plan_and_is_not_among_the_users_searches(api, pages, library):
    plan, search = outline(api, ENGLISH_TOPIC)
    page = pages.get(f"/plans/{plan['id']}/search/", follow=True)
    assert page.redirect_chain == [(search.get_absolute_url(), 302)] and f'href="/plans/{plan["id"]}/"' in page.text
    assert all(reference["title"] in page.text for reference in plan["references"])
    assert api.get("/api/v1/searches/").json()["count"] == 0
    assert search.get_absolute_url() not in pages.get("/searches/").text
    assert api.post("/api/v1/searches/", {"query": "whale", "refine_from": "last"}).status_code == 400


@pytest.mark.database
def test_its_strategy_gives_each_round_and_accounts_for_every_record(api, pages, world):
    world.openalex.works = [work(1, "Whale song and ship noise", ABOUT.format("Oman"))]
    world.arxiv.rule = lambda request: atom("Whale song under ship noise")
    _plan, search = outline(api, "Whale song and ship noise in harbours")
    detail = api.get(f"/api/v1/searches/{search.pk}/").json()
    asked = [(row["name"], row["round"], row["retrieved"], row["repeated"]) for row in detail["sources"]]
    assert [one[1:] for one in asked if one[0] == "openalex"][:2] == [(1, 1, 0), (1, 0, 1)]
    assert [one[1:] for one in asked if one[0] == "arxiv"] == [(3, 1, 0), (3, 0, 1)]
    identified = [detail["flow"][way]["identified"] for way in ("databases", "citations")]
    assert identified == [2, 2] and sum(one[2] for one in asked) == search.hits.count() == 4
    strategy = api.get(f"/api/v1/searches/{search.pk}/strategy.md").text
    assert "all:whale" in strategy and "Some queries failed" in pages.get(search.get_absolute_url()).text
    assert "Round 3" in strategy and "not counted again: 1" in strategy
    assert all(f"```\n{query}\n```" in strategy for query in searched(world.openalex))


def test_a_paper_found_through_its_citations_can_be_cited_by_the_owner_alone(api, pages, openalex):
    seed, later = work(1, "Whale song", ABOUT.format("Oman")), work(2, "Later whale song", "Whale song has changed.")
    openalex.rule = lambda request: listed(later if request.query.get("filter") == "cites:W1" else seed)
    plan, search = outline(api)
    chained = api.finish(api.post(f"/api/v1/searches/{search.pk}/chain/"))
    [new] = (paper for paper in chained["papers"] if paper["only_by_chaining"])
    picker = f"/plans/{plan['id']}/picker/?from=found&q=later"
    assert f'value="hit:{new["hit_id"]}"' in pages.get(picker).text and 'id="from-found"' in pages.get(picker).text
    assert api.post(f"/api/v1/plans/{plan['id']}/evidence/", {"hit_id": new["hit_id"]}).json()["source_id"] == "W2"
    Api("supervisor")
    editor = browser_of("supervisor")
    api.post(f"/api/v1/plans/{plan['id']}/members/", {"user": "supervisor", "role": "editor"})
    assert "hit:" not in editor.get(picker).text and 'id="from-found"' not in editor.get(picker).text
    assert editor.get(search.get_absolute_url()).status_code == 404


def test_nothing_done_to_the_search_changes_what_the_plan_says_of_it(api, openalex):
    add_papers({"title": "Whale song", "abstract": ABOUT.format("Oman"), "doi": "10.5555/a"})
    openalex.rule = lambda request: Raw({}, 401)
    plan, search = outline(api)
    address = f"/api/v1/searches/{search.pk}/"
    refusals = [api.delete(address), api.post(f"{address}rerun/"), api.post(f"{address}retry/")]
    assert [reply.status_code for reply in refusals] == [409] * 3
    api.finish(api.post(f"{address}chain/"))
    assert api.get(f"/api/v1/plans/{plan['id']}/").json()["warnings"] == plan["warnings"]
    assert "source_failed" in codes(plan)


@pytest.mark.database
def test_it_goes_with_the_last_plan_that_rests_on_it(api, user, library):
    project = api.initiate(mode="evidence").json()["project_id"]
    first = api.generate(project_id=project, mode="evidence").json()["id"]
    second = services.generate(user, services.PlanRequest(), "api", project).pk  # It has yet to make its own copy.
    assert first != second and Search.objects.count() == 1
    api.delete(f"/api/v1/plans/{first}/")
    assert Hit.objects.exists()
    api.delete(f"/api/v1/plans/{second}/")
    assert not Search.objects.exists() and not Hit.objects.exists()


@pytest.mark.database
def test_a_second_plan_adds_its_rounds_to_a_copy_which_keeps_the_dates(api, library):
    def held(search):
        return list(search.source_queries.values_list("asked", "searched_at", "retrieved"))

    first, search = outline(api, ENGLISH_TOPIC)
    before, ranks = held(search), list(search.results.values_list("pk"))
    narrowing = [{"id": "q1", "answer": "Nursing courses"}]
    second, copy = outline(api, ENGLISH_TOPIC, project_id=first["id"], clarifications=narrowing)
    assert held(search) == before == held(copy)[: len(before)] and len(held(copy)) > len(before)
    assert list(search.results.values_list("pk")) == ranks and "nursing" in copy.results[0].record.title
    api.delete(f"/api/v1/plans/{second['id']}/")
    assert list(Search.objects.all()) == [search]


def test_another_topic_replaces_it(api, library):
    project = api.initiate("Whale song", mode="evidence").json()["project_id"]
    api.generate(project_id=project, mode="evidence")
    assert [search.query for search in Search.objects.all()] == [ENGLISH_TOPIC]


def test_a_plan_that_is_cancelled_while_it_searches_leaves_no_search(api, openalex):
    def cancel(request):
        api.post(f"/api/v1/plans/{Project.objects.get().pk}/cancel/")
        connection.close()
        return listed(work(1, "Whale song"))

    openalex.rule = cancel
    api.generate("Whale song", mode="evidence")
    assert Project.objects.get().status == "cancelled"
    Search.objects.update(hidden_at=timezone.now() - timedelta(minutes=2))  # If its thread has not removed it yet.
    openalex.rule = lambda request: listed(work(1, "Whale song"))
    api.post(f"/api/v1/plans/{Project.objects.get().pk}/retry/")
    work_off()
    assert list(Search.objects.all()) == [Project.objects.get().search]


def test_the_librarys_own_copy_of_a_paper_is_the_one_that_is_cited(api, openalex):
    add_papers({"title": "Whale song", "doi": "10.5555/a", "venue": "Sea Notes"})
    place = {"source": {"display_name": "Sea Notes and Other Marine Letters"}}
    openalex.works = [work(1, "Whale song", ABOUT.format("Oman"), doi="10.5555/a", primary_location=place)]
    [cited] = outline(api)[0]["references"]
    assert (cited["source"], cited["venue"], cited["abstract"]) == ("library", "Sea Notes", ABOUT.format("Oman"))


def test_a_plan_from_a_users_search_opens_that_one_and_outlives_it(api, pages, library):
    search = api.search("flipped classroom")["id"]
    address = f"/plans/{api.post(f'/api/v1/searches/{search}/plan/', {'mode': 'evidence'}).json()['project_id']}/"
    assert pages.get(f"{address}search/").url == f"/searches/{search}/"
    api.delete(f"/api/v1/searches/{search}/")
    assert "<bdi>flipped classroom</bdi>" in pages.get(f"{address}search/").text


@pytest.mark.slow
@pytest.mark.database
def test_what_a_plan_said_of_its_sources_before_the_upgrade_is_kept(api, pages, library):
    plan, _search = outline(api, ENGLISH_TOPIC)
    graph = MigrationExecutor(connection).loader.graph
    parents = next(node for key, node in graph.node_map.items() if key[1].endswith("stored_searches")).parents
    earlier = MigrationExecutor(connection).migrate([p.key for p in parents if p.key[0] == "research_plans"]).apps
    reports = [
        {"name": "library", "queries": ["a", "b"], "retrieved": 9, "by_meaning": 2, "warnings": [["index_behind", ""]]},
        {"name": "openalex", "queries": ["c", "d"], "retrieved": 4, "error": "rate_limited", "answered": 1},
        {"name": "arxiv", "queries": ["e"], "retrieved": 0, "error": "timeout", "detail": "slow"},
    ]
    earlier.get_model("research_plans", "Project").objects.update(source_reports=reports)
    MigrationExecutor(connection).migrate(graph.leaf_nodes())
    now = api.get(f"/api/v1/plans/{plan['id']}/").json()
    assert (
        codes(now)[:3] == ["source_failed", "source_failed", "index_behind"]
        and "embedding model" in now["research_plan"]
    )
    assert "only some" in now["warnings"][0]["message"] and "arXiv failed" in now["warnings"][1]["message"]
    page = pages.get(f"/plans/{plan['id']}/search/").text
    assert all(f"<bdi>{query}</bdi>" in page for query in "abcde") and "examined: 9" in page and "meaning: 2" in page


@pytest.mark.parametrize("title", ["Whale song in two winters", "Notes from the gulf in two winters"])
@pytest.mark.parametrize("good", ["library", "openalex"])
def test_a_longer_abstract_that_is_off_the_topic_does_not_displace_the_papers_own(api, openalex, title, good):
    own, notice = "Whale song fell by 40%.", "Sign in to read this article. We use cookies to improve this site."
    if good == "library":
        add_papers({"title": title, "doi": "10.5555/a", "abstract": own})
    second = [work(2, title, own, doi="10.5555/a")] if good == "openalex" else []
    openalex.works = [work(1, title, notice, doi="10.5555/a"), *second]
    [cited] = outline(api)[0]["references"]
    assert (cited["source"], cited["abstract"]) == (good, own)


def test_google_scholars_shortened_details_reach_no_reference(api, world):
    title = "Whale song and ship noise in the harbours of northern Oman"
    author = [{"author": {"display_name": "Anna Sample"}}]
    world.openalex.works = [work(1, title, ABOUT.format("Oman"), authorships=author)]
    about = {"summary": "A Sample, B Other - Available at SSRN 123, 2021 - example.org"}
    results = [{"title": title, "result_id": "x", "publication_info": about}]
    world.google_scholar.rule = lambda request: Raw({"organic_results": results})
    plan, search = outline(api, sources=["openalex", "google_scholar"])
    assert search.results.get().found_in and search.hits.filter(duplicate_of__isnull=False).exists()
    assert [(paper["authors"], paper["venue"]) for paper in plan["references"]] == [(["Sample, Anna"], None)]


def test_an_issn_that_is_a_number_stops_nothing(api, openalex):
    place = {"source": {"display_name": "Sea Notes", "issn": [12345678, None]}}
    openalex.works = [work(1, "Whale song", ABOUT.format("Oman"), primary_location=place)]
    assert len(outline(api)[0]["references"]) == 1 and api.search("whale song")["status"] == "done"


def test_a_plan_from_a_search_that_was_deleted_meanwhile_is_refused(api, user, library):
    search = api.search("flipped classroom")["id"]
    chosen = ChosenPapers(user, search)
    api.delete(f"/api/v1/searches/{search}/")
    with pytest.raises(Problem, match="deleted"):
        services.initiate(user, services.PlanRequest(chosen.title, mode="evidence"), "page", chosen=chosen)
    assert not Project.objects.exists()


def test_a_deletion_that_is_interrupted_is_finished_later(api, library, monkeypatch):
    plan, search = outline(api, ENGLISH_TOPIC)
    with monkeypatch.context() as patch:
        patch.setattr(storage, "remove", lambda search: None)
        api.delete(f"/api/v1/plans/{plan['id']}/")
    assert api.get(f"/api/v1/searches/{search.pk}/").status_code == 404 and Hit.objects.exists()
    Search.objects.update(hidden_at=timezone.now() - timedelta(minutes=2))
    outline(api)
    assert not Search.objects.filter(pk=search.pk).exists()


def test_the_questions_page_gives_the_queries_in_plain_words(api, pages, world):
    world.arxiv.rule = lambda request: atom("Whale song")
    page = pages.get(f"/plans/{api.initiate('Whale song', mode='evidence').json()['project_id']}/questions/").text
    assert "<strong>arXiv</strong>" in page and "<bdi>Whale song</bdi>" in page and "all:" not in page

"""A plan searches in rounds, which merge, and leave what the user has settled as it is."""

import re
from collections import Counter
from datetime import timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.db.models import F

from discovery.library.services import import_file
from discovery.models import Paper, SourceQuery
from research_plans.models import Evidence, Project
from research_plans.pipeline import research
from shamra import text
from tests.conftest import add_papers, work_off
from tests.examples import paper, papers
from tests.fakes import Raw, atom, work
from tests.research_plans.pipeline.test_stored_search import listed, searched
from tests.research_plans.test_pages import finish, keys, start

TITLE, NARROWING = "Whale song and ship noise", "Mothers nursing calves in lagoons"
CALVES = paper(0, "Mothers nursing calves in lagoons", "Whale song met a ship by mothers nursing calves.")


def titles(**filters):
    return [one.record.title for one in Project.objects.first().evidence.filter(**filters)]


def answer(pages, address, **sent):
    pages.post(f"{address}questions/", {"papers": keys(), **sent})
    work_off()


def as_work(number, one, **fields):
    return work(number, one["title"], one["abstract"], **fields)


def test_the_best_papers_teach_a_query_and_their_citations_are_followed(pages, openalex):
    first = [as_work(n, one) for n, one in enumerate(papers(3, f"{TITLE} on acoustic masking"))]
    taught, citing = (as_work(n, paper(n, TITLE)) for n in (8, 9))

    def rule(request):
        if request.query.get("filter", "").startswith("cites:"):
            return listed(citing)
        return listed(taught) if "masking" in request.query.get("search", "") else listed(*first)

    openalex.rule = rule
    address = start(pages, TITLE)
    assert {study.record.source_id for study in Project.objects.get().studies()} == {"W0", "W1", "W2", "W8", "W9"}
    before = len(searched(openalex))
    answer(pages, address, q1=NARROWING)
    asked = searched(openalex)
    assert before <= research.FIRST + research.LATER and any("calves" in query for query in asked[before:])
    assert len(openalex.requests) - len(asked) == 2 and len(asked) <= 14 and max(map(text.count_words, asked)) <= 6
    sent = Counter((row.source, frozenset(row.query.split())) for row in SourceQuery.objects.all())
    assert set(sent.values()) == {1}


def test_outside_queries_keep_digits_and_lose_vowel_marks_and_arxiv_and_pubmed_get_no_arabic(api, world):
    world.arxiv.rule = lambda request: atom()
    world.pubmed.rule = lambda request: Raw({"esearchresult": {"count": "0", "idlist": []}})
    sources = ["openalex", "arxiv", "pubmed"]
    api.initiate("القَلَقُ لدى مرضى السُّكَّريّ في جائحة COVID-19", description="type 2 diabetes anxiety", sources=sources)
    assert not api.search("القَلَق", sources=sources)["papers"]
    api.search("whale song noise الحيتان", sources=sources)
    to_openalex = " | ".join(searched(world.openalex))
    assert "القلق" in to_openalex and "type 2" in to_openalex and not re.search("[\u064b-\u0652]", to_openalex)
    for server, name in (world.arxiv, "search_query"), (world.pubmed, "term"):
        asked = " ".join(request.query[name] for request in server.requests)
        assert "diabetes" in asked and "whale" in asked and not text.is_arabic(asked)


@pytest.mark.parametrize(
    ("reply", "minutes", "is_asked"),
    [(Raw({}, 401), 5, False), (Raw({}, 401), 15, True), (Raw({"message": "Insufficient budget"}, 429), 24 * 60, True)],
)
def test_a_source_that_failed_is_rested_for_a_while(pages, openalex, reply, minutes, is_asked):
    add_papers(*papers(3, TITLE))
    openalex.rule = lambda request: reply
    address = start(pages, TITLE)
    assert len(openalex.requests) == 1
    SourceQuery.objects.update(searched_at=F("searched_at") - timedelta(minutes=minutes))
    answer(pages, address, q1=NARROWING)
    assert len(openalex.requests) == 1 + is_asked


@pytest.mark.database
def test_what_the_user_ticked_unticked_or_added_outlives_every_round(pages):
    add_papers(*papers(8, TITLE), CALVES, manual := paper(0, "A manual of statistics"))
    address = start(pages, TITLE, papers=5)
    dropped, added = keys()[0], Paper.objects.get(title=manual["title"])
    assert CALVES["title"] not in titles()
    pages.post(f"{address}papers/add/", {"paper": f"library:{added.pk}"})
    settled = set(keys()) - {dropped}
    answer(pages, address, papers=list(settled), q1=NARROWING)
    assert CALVES["title"] in titles(included=True, closest=True) and manual["title"] not in titles(closest=True)
    on_the_outline = set(keys())
    assert settled < on_the_outline and dropped not in on_the_outline
    finish(pages, address, title=f"{TITLE} near harbours")
    pages.post(f"{address}search-again/")
    work_off()
    assert on_the_outline <= set(keys()) and not Evidence.objects.get(key=dropped).included


def test_after_rewording_an_added_paper_stays_and_an_unticked_one_stays_unticked(pages):
    add_papers(*papers(8, TITLE), CALVES, manual := paper(0, "A manual of statistics"))
    address = start(pages, "Whale song")
    unticked = Project.objects.get().studies()[-1]
    assert unticked.record.title == CALVES["title"]
    pages.post(f"{address}papers/add/", {"paper": f"library:{Paper.objects.get(title=manual['title']).pk}"})
    answer(pages, address, papers=[key for key in keys() if key != unticked.key])
    pages.post(f"{address}topic/", {"title": "Whale song", "papers": 5})  # It no longer has a place among the best.
    work_off()
    answer(pages, address, q1=NARROWING)
    assert titles(included=False) == [CALVES["title"]] and manual["title"] in titles(included=True)


def test_the_upgrade_tells_the_users_papers_from_the_searchs(pages):
    add_papers(*papers(3, TITLE))
    start(pages, TITLE)
    unticked, added, found = keys()
    Evidence.objects.filter(key=unticked).update(included=False)
    Evidence.objects.filter(key=added).update(relevance=None)
    migration = import_module("research_plans.migrations.0011_closest_studies")
    migration.mark_the_users_papers(apps, SimpleNamespace(connection=connection))
    assert dict(Evidence.objects.values_list("key", "by_user")) == {unticked: True, added: True, found: False}


def test_a_later_round_completes_a_paper_of_the_first_look(pages, openalex):
    bare, whole = work(1, TITLE, doi="10.5555/a"), work(2, TITLE, "Whale song fell.", doi="10.5555/a")
    openalex.rule = lambda request: listed(whole if "filter" in request.query else bare)
    start(pages, TITLE)
    assert Evidence.objects.get().record.abstract == "Whale song fell."


@pytest.mark.parametrize(("asked", "count"), [({"papers": 5}, 5), ({}, 15), ({"words": 5000}, 25), ({"papers": 100}, 100)])  # fmt: skip
def test_a_plan_gets_as_many_papers_as_it_needs(pages, asked, count):
    add_papers(*papers(count + 5, TITLE))
    start(pages, TITLE, **asked)
    assert len(set(keys())) == count


def test_the_cases_that_a_single_search_of_the_title_got_wrong(pages, shared_data):
    for name in ("english", "arabic_with_placeholders"):
        with (shared_data / f"corpora/{name}.jsonl.gz").open("rb") as file:
            import_file(file, name, None)

    def narrowed(title, **answers):
        answer(pages, start(pages, title), **answers)
        return Project.objects.first()

    def about(project, pattern):
        return [study for study in project.studies() if re.search(pattern, study.record.text)]

    harm = narrowed(
        "Gambling-related harm experienced by family members",
        q1="Women who experience intimate partner violence linked to a partner's gambling, and their help-seeking",
    )
    assert "service experiences of women" in harm.closest()[0].record.title and harm.gap_test.verdict == "answered"
    law = narrowed("الحماية القانونية للمستهلك في التشريع الجزائري", q1="مسؤولية المنتج عن المنتجات المعيبة")
    assert len(about(law, r"مسؤولية المنتج|المنتجات المعيبة|مسؤولي[^.]*المنت[و]?ج")) >= 6
    assert {study.record.language for study in law.studies()} == {"ar"}
    stress = narrowed(
        "الضغوط المهنية وعلاقتها بالرضا الوظيفي لدى أساتذة التعليم الابتدائي: دراسة ميدانية ببعض ابتدائيات ولاية المسيلة"
    )
    assert len(about(stress, "ضغوط|رضا الوظيفي")) >= 8


def test_the_design_reads_first_the_accepted_paper_that_the_answers_point_to(pages):
    add_papers(*papers(4, TITLE), CALVES | {"abstract": f"Ship noise. {CALVES['abstract']}"})
    address = start(pages, TITLE)
    assert titles()[-1] == CALVES["title"]
    answer(pages, address, q1=NARROWING)
    assert Evidence.objects.order_by("-relevance")[0].record.title == CALVES["title"]

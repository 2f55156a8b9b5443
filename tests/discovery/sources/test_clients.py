"""Each service's syntax, paging and quirks: on synthetic replies, and on recordings where those are at hand."""

from datetime import timedelta

import pytest
from django.utils import timezone

from discovery.models import CachedReply
from discovery.queries import boolean
from discovery.queries.query import Query
from discovery.records.record import Record
from discovery.sources import http, pace, registry
from discovery.sources.answers import ask
from tests.fakes import Raw, atom, s2_page, s2_paper, work

BOOLEAN = '(shade OR shelter*) AND "school-yard"[tiab] NOT review'


def asked(name, text="whales", **fields):
    return ask(registry.build(name, 0), Query(text, **fields))


def records(answer):
    return [found.record for found in answer.found.values()]


@pytest.fixture
def recorded(shared_data):
    return lambda name, status=200: Raw((shared_data / "api-replies" / name).read_text(encoding="utf-8"), status)


@pytest.mark.parametrize(
    ("name", "plain", "translated", "warnings"),
    [
        ("openalex", "e learning help", '((shade OR shelter) AND "school yard") NOT review', ["no_truncation", "no_tags", "full_text"]),
        ("semantic_scholar", "e learning help", '((shade | shelter*) + "school yard") + -review', ["no_keywords"]),
        ("arxiv", "all:e AND all:learning AND all:help", '((all:shade OR all:shelter) AND (ti:"school yard" OR abs:"school yard")) ANDNOT all:review', ["no_truncation", "no_keywords"]),
        ("crossref", "e learning help", "shade shelter school yard", ["no_operators", "no_truncation", "no_tags"]),
        ("pubmed", "e learning help", '((shade OR shelter*) AND "school-yard"[tiab]) NOT review', []),
        ("google_scholar", "e learning help", '((shade OR shelter) "school yard") -review', ["no_truncation", "no_tags", "no_brackets"]),
    ],
)  # fmt: skip
def test_each_source_is_asked_in_its_own_syntax(db, name, plain, translated, warnings):
    source = registry.build(name, 0)
    assert source.wording(Query('Does "e-learning": (help)? #')).text == plain
    wording = source.wording(Query(BOOLEAN, expression=boolean.parse(BOOLEAN)))
    assert (wording.text, wording.warnings) == (translated, warnings)


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("openalex", {"filter": "from_publication_date:2020-01-01", "cursor": "*", "per_page": "100"}),
        ("semantic_scholar", {"year": "2020-", "limit": "100"}),
        ("arxiv", {"search_query": "(all:whales) AND submittedDate:[202001010000 TO 210012312359]", "max_results": "100"}),
        ("crossref", {"filter": "from-pub-date:2020", "mailto": "me@example.org"}),
        ("pubmed", {"mindate": "2020", "maxdate": "3000", "datetype": "pdat", "sort": "relevance", "tool": "shamra", "email": "me@example.org"}),
        ("google_scholar", {"as_ylo": "2020", "num": "20", "engine": "google_scholar"}),
    ],
)  # fmt: skip
@pytest.mark.database
def test_parameters_and_that_no_key_is_kept(world, settings, caplog, name, sent):
    settings.SHAMRA_CONTACT_EMAIL, server = "me@example.org", getattr(world, name)
    server.rule = lambda request: Raw({"error": f"Odd: {request.path} {request.headers}"}, 400)
    answer = asked(name, year_from=2020, limit=500)
    [request] = server.requests
    assert sent.items() <= request.query.items() and answer.error == "rejected"
    assert ("secret" in f"{request.path}{request.headers}") == (name not in ("arxiv", "crossref"))
    assert "secret" not in f"{answer}{caplog.text}"


@pytest.mark.parametrize("name", list(registry.LABELS)[1:])
@pytest.mark.parametrize(
    ("reply", "code", "attempts"),
    [(Raw("<html>Rate exceeded", 429), "rate_limited", 3), (Raw({"message": "Forbidden"}, 403), "bad_key", 1), (Raw("<p"), "bad_reply", 1), (Raw("[]"), "bad_reply", 1)],
)  # fmt: skip
def test_a_failure_is_never_an_empty_result(world, name, reply, code, attempts):
    getattr(world, name).rule = lambda request: reply
    answer = asked(name)
    assert (answer.status, answer.error, len(getattr(world, name).requests)) == ("failed", code, attempts)


def test_names_that_look_like_function_words_are_sent():
    assert Query("A trial of vitamin A on T cells for the WHO").words == ["a", "trial", "vitamin", "t", "cells", "who"]
    assert Query("A trial of IT").words == ["trial", "it"]


def test_fewer_records_than_reported_is_said(world):
    world.semantic_scholar.script = [Raw({"total": 250})]
    world.openalex.works = [work(1, "Whales"), work(2, None)]
    assert (asked("semantic_scholar").status, asked("openalex").warnings) == ("truncated", [("shortfall", "1")])


def test_a_malformed_reply_is_not_cached(world):
    world.semantic_scholar.script = [Raw({"message": "Odd"}), s2_page()]
    assert [asked("semantic_scholar").status for _ in range(2)] == ["failed", "complete"]


def test_a_silent_source_times_out(world, monkeypatch):
    monkeypatch.setattr(http, "TIMEOUT", 0.2)
    world.arxiv.rule = lambda request: world.arxiv.hold()
    assert (asked("arxiv").error, len(world.arxiv.requests)) == ("timeout", 1)


@pytest.mark.database
def test_replies_are_cached_for_a_day(world):
    assert [asked("openalex").status for _ in range(2)] == ["complete"] * 2 and len(world.openalex.requests) == 1
    asked("openalex", fresh=True)
    CachedReply.objects.update(received_at=timezone.now() - timedelta(hours=25))
    asked("openalex")
    assert len(world.openalex.requests) == 3


@pytest.mark.database
def test_turns_are_booked_in_the_database(db, monkeypatch):
    monkeypatch.setattr(pace.time, "time", lambda: 1000.0)
    assert [pace.next_turn(service, 3) for service in "aaba"] == [0, 3, 0, 6]


def test_openalex_pages_by_cursor_and_keeps_what_came_before_a_failure(world):
    def page(number, cursor):
        return Raw({"meta": {"count": 3, "next_cursor": cursor}, "results": [work(number, "Whales")]})

    world.openalex.script = [page(1, "b"), page(2, "c"), Raw({"message": "Insufficient budget"}, 429)]
    answer = asked("openalex")
    assert (answer.error, len(answer.found), answer.reported) == ("budget_spent", 2, 3)
    assert [request.query["cursor"] for request in world.openalex.requests] == ["*", "b", "c"]
    long = " OR ".join(["الحيتان"] * 120)
    assert asked("openalex", long, expression=boolean.parse(long)).error == "too_long"


def test_a_plan_pays_for_one_page_a_query(world):
    world.openalex.rule = lambda request: Raw(
        {"meta": {"count": 900, "next_cursor": "b"}, "results": [work(1, "Whales")]}
    )
    assert len(asked("openalex", wants="best").found) == len(world.openalex.requests) == 1


def test_openalex_lookups_follow_a_merge_and_take_an_html_404(world):
    world.openalex.script = [
        Raw("", 301, headers={"Location": "/works/W2"}),
        Raw(work(2, "Whales")),
        Raw("<html>", 404),
    ]
    source = registry.build("openalex", 0)
    assert (source.look_up("10.5555/a").source_id, source.look_up("10.5555/b")) == ("W2", None)


def test_semantic_scholar_pages_by_offset_or_in_bulk_by_token(world):
    server, (one, two) = world.semantic_scholar, (s2_paper(number, "Whales") for number in (1, 2))
    server.script = [s2_page(one, total=9, next=1), s2_page(two, total=9, next=2)]
    answer = asked("semantic_scholar", limit=2)
    assert (answer.status, answer.reported, server.requests[1].query["offset"]) == ("truncated", 9, "1")
    server.script = [s2_page(one, total=2, token="t"), s2_page(two, total=2, token=None)]
    answer = asked("semantic_scholar", expression=boolean.parse("whales"))
    assert (answer.status, len(answer.found), server.requests[3].query["token"]) == ("complete", 2, "t")
    assert server.requests[3].path.startswith("/paper/search/bulk") and server.requests[3].headers["x-api-key"]


def test_withheld_references_are_not_no_references(world):
    world.semantic_scholar.script = [Raw({"data": None, "citingPaperInfo": {"disclaimer": "elided"}})]
    [page] = registry.build("semantic_scholar", 0).chain([Record("Whales", doi="10.5555/a")], False, Query(""))
    assert (
        page.warnings == [("withheld", "")] and "/DOI:10.5555/a/references" in world.semantic_scholar.requests[0].path
    )


def test_arxivs_false_empty_page_is_asked_again(world):
    world.arxiv.script = [atom("one", total=2), atom(total=2), Raw(""), atom("two", total=2)]
    assert [record.source_id for record in records(asked("arxiv"))] == ["one", "two"]


def test_a_crossref_cursor_that_stays_the_same(world):
    def page(numbers):
        items = [
            {"DOI": f"10.5555/{number}", "title": ["Whales"], "issued": {"date-parts": [[None]]}} for number in numbers
        ]
        return Raw({"message": {"items": items, "total-results": 1001, "next-cursor": "same/+"}})

    world.crossref.script = [page(range(500)), page(range(500, 1000)), page([1000])]
    answer = asked("crossref", limit=10_000)
    assert (answer.status, len(answer.found), world.crossref.requests[2].query["cursor"]) == (
        "complete",
        1001,
        "same/+",
    )


@pytest.mark.parametrize(
    ("name", "reply", "outcome"),
    [
        ("pubmed", Raw('{"esearchresult": {"ERROR": "Search\nfailed'), "rejected"),
        (
            "pubmed",
            Raw({"esearchresult": {"count": "0", "idlist": [], "errorlist": {"phrasesnotfound": ["x"]}}}),
            "complete",
        ),
        ("google_scholar", Raw({"search_metadata": {"status": "Success"}, "error": "No results"}), "complete"),
        ("google_scholar", Raw({"error": "Your account has run out of searches."}, 429), "no_searches"),
        ("semantic_scholar", Raw({"total": 0, "offset": 0}), "complete"),
    ],
)
def test_errors_and_empty_results_are_told_apart(world, name, reply, outcome):
    getattr(world, name).script = [reply]
    answer = asked(name)
    assert (answer.error or answer.status, answer.found) == (outcome, {})


def test_pubmed_books_groups_and_free_dates(world):
    article = """<PubmedArticle><MedlineCitation><PMID>1</PMID><Article><Journal><JournalIssue><PubDate>
        <MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate></JournalIssue></Journal><ArticleTitle>A</ArticleTitle>
        <AuthorList><Author><CollectiveName>Example Trial</CollectiveName></Author></AuthorList><PublicationTypeList>
        <PublicationType>Retracted Publication</PublicationType></PublicationTypeList></Article></MedlineCitation>
        <PubmedData><ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.5555/other</ArticleId>
        </ArticleIdList></Reference></ReferenceList></PubmedData></PubmedArticle>"""
    book = "<PubmedBookArticle><BookDocument><PMID>2</PMID><Book><BookTitle>B</BookTitle></Book></BookDocument></PubmedBookArticle>"
    fetched = (
        f'<!DOCTYPE PubmedArticleSet SYSTEM "{world.arxiv.url}"><PubmedArticleSet>{article}{book}</PubmedArticleSet>'
    )
    world.pubmed.script = [Raw({"esearchresult": {"count": "2", "idlist": ["2", "1"]}}), Raw(fetched)]
    second, first = records(asked("pubmed"))
    assert (first.year, first.doi, first.retracted, str(first.authors[0]), second.type) == (
        1998,
        "",
        True,
        "Example Trial",
        "book",
    )
    assert world.arxiv.requests == []


def test_recorded_semantic_scholar(world, recorded):
    replies = [("error-429.json", 429), ("search-page.json", 200), ("citations.json", 200), ("references.json", 200)]
    world.semantic_scholar.script = [recorded(f"semantic-scholar/{name}", status) for name, status in replies]
    answer = asked("semantic_scholar", "turing")
    first = next(iter(answer.found.values()))
    assert (len(answer.found), answer.status, sum(not record.abstract for record in records(answer))) == (
        100,
        "truncated",
        32,
    )
    assert (first.record.doi, first.record.type, first.record.volume) == ("10.48550/arxiv.2503.23674", "preprint", "")
    for forward in (True, False):
        [page] = registry.build("semantic_scholar", 0).chain([first.record], forward, Query(""))
        assert len({found.record.paper_id for found in page.found}) == len(page.found) > 20


def test_recorded_arxiv(world, recorded):
    names = ("search-page-1", "search-page-2", "lookup-old-id", "empty", "error-400")
    world.arxiv.script = [*(recorded(f"arxiv/{name}.xml") for name in names), recorded("arxiv/error-400.xml", 400)]
    assert len(asked("arxiv", limit=20).found) == 20
    [old] = records(asked("arxiv", "old"))
    assert (old.source_id, old.year, old.citations, old.type) == ("astro-ph/0601001", 2006, None, "preprint")
    assert [(a.status, a.found) for a in (asked("arxiv", q) for q in ("none", "bad", "worse"))] == [
        ("complete", {}),
        ("failed", {}),
        ("failed", {}),
    ]


def test_recorded_crossref(world, recorded):
    world.crossref.script = [
        recorded("crossref/search-page.json"),
        recorded("crossref/search-empty.json"),
        recorded("crossref/error-400.json", 400),
    ]
    answer = asked("crossref")
    assert 0 < len(answer.found) < 20 and answer.status == "truncated"
    assert asked("crossref", "none").status == "complete" and "does not support" in asked("crossref", "bad").detail


def test_recorded_pubmed(world, recorded):
    ids = Raw({"esearchresult": {"count": "3", "idlist": ["9997", "27797938", "12091962"]}})
    world.pubmed.script = [ids, recorded("pubmed/efetch-two.xml"), ids, recorded("pubmed/efetch-markup.xml")]
    two, [marked] = records(asked("pubmed", limit=2)), records(asked("pubmed", "fire", limit=1, fresh=True))
    assert [(record.source_id, bool(record.abstract)) for record in two] == [("9997", True), ("12091962", False)]
    assert marked.abstract.startswith("OBJECTIVE: ") and "TERT" in marked.title and marked.doi.startswith("10.1136/")
    world.pubmed.script = [
        recorded("pubmed/esearch.json"),
        recorded("pubmed/efetch-two.xml"),
        *[recorded("pubmed/error-rate-limit.json", 429)] * 3,
    ]
    answer = asked("pubmed", "APC p.E1317Q")
    assert "apc" in answer.translation and (answer.error, answer.detail) == ("rate_limited", "")


def test_recorded_pubmed_links(world, recorded):
    world.pubmed.script = [recorded("pubmed/elink.xml"), recorded("pubmed/efetch-two.xml")] * 2
    for forward in (True, False):
        [page] = registry.build("pubmed", 0).chain(
            [Record("A", source="pubmed", source_id="9298984")], forward, Query("")
        )
        assert len(page.found) == 2
    citing, cited = (set(request.query["id"].split(",")) for request in world.pubmed.requests[1::2])
    assert "1339459" in cited and len(citing) > 10 and citing.isdisjoint(cited)


def test_a_seed_that_openalex_does_not_know_is_said(world):
    [page] = registry.build("openalex", 0).chain([Record("A", doi="10.5555/a")], True, Query(""))
    assert (page.warnings, page.more) == ([("unchained", "1")], False)


def test_recorded_google_scholar(world, recorded):
    world.google_scholar.script = [recorded("serpapi-scholar/search-trimmed.json")]
    first, second = asked("google_scholar").found.values()
    assert (first.record.year, first.record.venue, first.record.abstract, str(first.record.authors[3])) == (
        2020,
        "",
        "",
        "Petroni, F",
    )
    assert second.record.type == "preprint" and second.open_url

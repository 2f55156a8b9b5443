"""Queries as librarians paste them from other databases."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from discovery.models import Search
from discovery.queries import boolean
from discovery.queries.query import Query
from discovery.records.names import Name
from discovery.records.record import Record
from discovery.sources import registry
from shamra.errors import BadInput
from tests.conftest import add_papers

PROTOCOL = {"question": "Does shade help?"}
RECORDS = {
    "title": Record("Shade sails"),
    "abstract": Record("Yards", "On shade sails."),
    "keywords": Record("Yards", keywords=("shade sails",)),
    "author": Record("Yards", authors=(Name("Shade", "Sails"),)),
}


@pytest.mark.parametrize(
    ("queries", "where"),
    [
        (['TITLE-ABS-KEY("shade sails" OR tree*)', "TITLE-ABS-KEY ( {shade sails} )", "title-abs-key(shade)", "TS=(shade AND sail*)", 'TS = "shade sails"', "shade sail$.mp. [mp=title, abstract, heading word, keyword heading word]", "(shade).ti,ab,kf.", "'shade sails':ti,ab,kw", "shade[tiab]", "ALL=shade", "shade"], "title abstract keywords"),
        (["(shade sails or trees).ti,ab.", "shade.tw", "TITLE-ABS(shade)", "TI shade OR AB shade", "TI,AB(shade)"], "title abstract"),
        (["TITLE(shade) AND NOT ABS(shade)", "TI=shade", '"shade sails".ti.', "(shade OR tree)[ti]", "shade [Title]", "title:shade", "TS=(TI=shade)"], "title"),
        (["AB=(shade)", "abs:shade", "ABS(shade)"], "abstract"),
        (["AUTHKEY(shade)", "AK=shade", "shade.kf."], "keywords"),
        (['AU="Shade S"', "AUTH(shade)", '"Sails Shade"[au]'], "author"),
    ],
)  # fmt: skip
def test_a_field_is_kept_to(queries, where):
    for query in queries:
        matches = boolean.matcher(boolean.parse(query))
        assert " ".join(name for name, record in RECORDS.items() if matches(record)) == where, query


def test_or_needs_no_hamza():
    assert {boolean.parse(f"الظل {word} المظلات") for word in ("أو", "او", "أَوْ")} == {boolean.parse("الظل OR المظلات")}
    assert boolean.parse("الظل وليس المظلات") == boolean.parse("الظل NOT المظلات")


def test_words_that_look_like_codes_stay_words():
    query = "AB testing AND node.js AND M.Sc. AND ALL AND key (near infrared) AND N95 mask AND covid AND 19 AND TI"
    terms = list(boolean.terms_of(boolean.parse(query)))
    assert len(terms) == 13 and not any(term.fields for term in terms)


@pytest.mark.parametrize(
    ("cause", "named"),
    [
        ("proximity", {"(a adj3 b).ti,ab.": "adj3", "a ADJ b.tw.": "ADJ", "TITLE-ABS-KEY(a W/3 b)": "W/3", "TS=(a NEAR/3 b)": "NEAR/3", "a PRE/2 b": "PRE/2", "TI (a N3 b)": "N3", "(a next b):ti": "next", '"a b"~3': "~3"}),
        ("line number", {"#1 AND #2": "#1", "shade AND #12": "#12", "1 and 2": "1", "S3 OR S4": "S3", "or/1-3": "or/1-3", "shade.ti. and 4": "4"}),
        ("limit", {"TITLE(a) AND PUBYEAR > 2010": "PUBYEAR", 'a AND (LIMIT-TO(LANGUAGE, "English"))': "LIMIT-TO", "TS=a AND PY=2020": "PY="}),
        ("not supported", {"trial.pt.": ".pt.", "WC=(Education)": "WC", "AFFIL(Cairo)": "AFFIL"}),
    ],
)  # fmt: skip
def test_what_no_source_can_do_is_refused_by_name(cause, named):
    for query, name in named.items():
        with pytest.raises(BadInput, match=cause) as refusal:
            boolean.parse(query)
        assert f"“{name}”" in refusal.value.message


@pytest.mark.parametrize(
    ("source", "query", "sent", "warnings"),
    [
        ("pubmed", "TS=(shade OR shelter*) AND TI=yard", "(shade[tiab] OR shelter*[tiab]) AND yard[ti]", []),
        ("pubmed", "exp *Heat Stroke/ or sunburn.ab.", '"Heat Stroke"[mh] OR sunburn[tiab]', ["no_tags"]),
        ("arxiv", "TITLE-ABS-KEY(shade) AND AUTH(sample)", "(ti:shade OR abs:shade) AND au:sample", ["no_keywords"]),
        ("arxiv", "KEY(shade)", "all:shade", ["no_tags"]),
        ("openalex", "(shade or tree).ti,ab. and yard.ti.", "title_and_abstract.search:shade OR tree,title.search:yard", []),
        ("openalex", "TI=shade OR AB=tree", "shade OR tree", ["no_tags", "full_text"]),
        ("semantic_scholar", "shade.ti,ab.", "shade", []),
        ("semantic_scholar", "TI=shade", "shade", ["no_tags"]),
        ("google_scholar", "TI=shade AND AB=tree", "intitle:shade tree", ["no_tags"]),
        ("crossref", "TS=(shade)", "shade", ["no_operators", "no_tags"]),
    ],
)  # fmt: skip
def test_a_source_honours_a_field_or_warns(db, source, query, sent, warnings):
    wording = registry.build(source, 0).wording(Query(query, expression=boolean.parse(query)))
    assert (wording.text, wording.warnings) == (sent, warnings)


def test_a_pasted_query_finds_its_papers(api, openalex):
    add_papers({"title": "Shade sails", "year": 2020}, {"title": "Yards", "abstract": "Shade.", "year": 2020})
    search = api.search("TITLE(shade OR tree)", protocol=PROTOCOL, years="2020-")
    assert [paper["title"] for paper in search["papers"]] == ["Shade sails"]
    sent = openalex.requests[0].query
    assert sent["filter"] == "title.search:shade OR tree,from_publication_date:2020-01-01" and "search" not in sent


@pytest.mark.parametrize("query", ["1 AND 2", "shade N3 yard", "shade.pt. AND yard[tiab]", "الظل او المظلات و الساحة"])
def test_a_protocol_frozen_with_what_is_now_refused_still_opens(api, pages, query):
    assert api.post("/api/v1/searches/", {"query": query, "protocol": PROTOCOL}).status_code == 400
    pk = api.search("shade", protocol=PROTOCOL)["id"]
    Search.objects.update(query=query)
    add_papers({"title": "Shade"})
    assert pages.get(f"/searches/{pk}/gaps/").status_code == api.get(f"/api/v1/searches/{pk}/").status_code == 200
    assert api.finish(api.post(f"/api/v1/searches/{pk}/rerun/"))["status"] == "done"


PIECES = ["ab", "TI", "TS=", "TITLE", "exp", " ", " ", " OR ", " او ", "(", ")", '"', "'", "{", "}", ".ti.", ":ab", "/", "[ti]", "[mp=]", "*", "$", "1", "ع"]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_any_query_is_understood_or_refused(query):
    try:
        expression = boolean.parse(query)
    except BadInput as problem:
        assert problem.code == "invalid_query"
    else:
        assert all(term.words for term in boolean.terms_of(expression))
        assert not boolean.matcher(expression)(Record("Whales"))

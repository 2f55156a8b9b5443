import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from hypothesis import given
from hypothesis import strategies as st

from discovery.gaps.report import analyse, having_all
from discovery.models import Search
from discovery.ranking import phrases
from discovery.ranking.clitics import Clitics
from discovery.records.record import Record
from shamra import text
from tests.conftest import ON_POSTGRESQL, add_papers


@pytest.fixture
def tested(api):
    add_papers(
        *({"title": f"Climate policy reform: {('standards', 'carbon tax')[n % 2]} {n}"} for n in range(20)),
        *({"title": f"Climate policy reform: global standards {n}", "keywords": ["global standards"]} for n in (20, 21)),
    )  # fmt: skip
    search = api.search("climate policy reform")
    [gap] = search["gaps"]["under_researched_topics"]
    return api.finish(api.post(f"/api/v1/searches/{search['id']}/gaps/{gap['id']}/test/"))


def test_a_gap_s_test_counts_only_the_papers_on_the_gap(pages, tested):
    first_two = [paper["hit_id"] for paper in tested["papers"][:2]]
    assert tested["total_results"] > 10 and tested["tested_gap"] == {"topics": ["global standards"], "hit_ids": first_two}  # fmt: skip
    page = pages.get(f"/searches/{tested['id']}/?show=gap").text
    assert "“global standards”: 2." in page and page.count('name="hit"') == 2


@pytest.mark.slow
@pytest.mark.skipif(ON_POSTGRESQL, reason="Its schema is shared with later tests")
def test_an_earlier_test_learns_its_gap(tested):
    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    MigrationExecutor(connection).migrate([("discovery", "0007_postgresql_index")])
    MigrationExecutor(connection).migrate(latest)
    assert [search.gap_topics for search in Search.objects.all()] == [["global standards"], []]


@pytest.mark.parametrize(
    ("bare", "attached"),
    [*(("حقوق الإنسان", f"{clitic}حقوق الإنسان") for clitic in ("ل", "ب", "ك", "و", "ف", "ول", "فب", "لِ")), ("حق المؤلف", "وحق المؤلف"), ("اللغة العربية", "للغة العربية"), ("التنمية المستدامة", "بالتنمية المستدامة")],
)  # fmt: skip
def test_an_attached_letter_makes_no_second_topic(bare, attached):
    names = [bare] * 6 + [attached] * 8 + ["الجريمة المنظمة"] * 12
    records = [Record(f"القانون الدولي: {name} {n}", language="ar") for n, name in enumerate(names)]
    report = analyse(dict(enumerate(records)), "القانون الدولي")
    assert {cluster["name"]: len(cluster["papers"]) for cluster in report.clusters} == {bare: 14, names[-1]: 12}
    assert [gap.counts for gap in report.gaps] in ([[14, 12]], [[12, 14]])
    assert len(having_all([bare], records)) == 14 and not phrases.unmentioned(bare, records[6:])


def test_a_word_keeps_a_first_letter_of_its_own():
    clitics = Clitics(["كمال الأجسام", "الكمال", "مال عام", "مال خاص", "بحث في", "حث في", "وسائل النقل", "وسائل", "سائل"])  # fmt: skip
    assert [clitics.bare(word) for word in ("كمال", "بحث", "وسائل")] == ["كمال", "بحث", "وسائل"]


@given(st.lists(st.text("الوبكفحقإَـ", min_size=1, max_size=6), max_size=12))
def test_a_word_s_spelling_and_its_stem_agree(words):
    clitics = Clitics([" ".join(words)])
    assert all(clitics.terms(word) in (text.terms(clitics.bare(word)), []) for word in words)

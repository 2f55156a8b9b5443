import re

import pytest

from discovery.gaps.report import analyse
from tests.conftest import add_papers
from tests.discovery.formats.samples import read
from tests.fakes import error

ENGLISH = ("School yards", {"tree canopy": 8, "noise barriers": 8, "rain gardens": 3}, "Future work is needed.")
ARABIC = ("ساحات المدارس", {"الغطاء الشجري": 8, "حواجز الضوضاء": 8, "حدائق المطر": 3}, "وتوصي الدراسة بمزيد من البحوث.")


def shelve(query, sizes, filler):
    numbered = enumerate(topic for topic, size in sizes.items() for _ in range(size))
    add_papers(*({"title": f"{query}: {topic} {n}", "abstract": f"{topic}: {n}. {filler}", "year": 2000 + n} for n, topic in numbered))  # fmt: skip


@pytest.mark.parametrize("corpus", [ENGLISH, ARABIC])
@pytest.mark.database
def test_thin_topics_and_missing_pairs_need_no_model(api, pages, corpus):
    shelve(*corpus)
    search, (one, other, thin) = api.search(corpus[0]), corpus[1]
    assert {cluster["name"] for cluster in search["gap_report"]["clusters"]} == {one, other}
    assert search["gap_analysis"]["under_researched_topics"] == [thin]
    [pair] = search["gaps"]["missing_integrations"]
    assert set(pair["topics"]) == {one, other} and "not found among these 19 records" in pair["statement"] and len(pair["papers"]) == 4  # fmt: skip
    assert "not assessed" in search["gap_report"]["notes"][-1]
    assert f'href="#gap-{pair["id"]}"' in pages.get(f"/searches/{search['id']}/gaps/").text
    assert "19" in pages.get(f"/plans/new/?search={search['id']}&gap={pair['id']}").text

    add_papers({"title": f"{corpus[0]}: {one}, {other}"})
    tested = api.finish(api.post(f"/api/v1/searches/{search['id']}/gaps/{pair['id']}/test/"))
    assert tested["papers"][0]["title"].endswith(f"{one}, {other}") and tested["papers"][0]["new"]
    assert api.search(corpus[0])["gap_analysis"]["missing_integrations"] == []


def test_a_broad_search_suggests_its_own_topics(api):
    add_papers(*({"title": f"School yards: {('tree canopy', 'noise barriers')[n % 2]} {n}"} for n in range(40)))
    assert re.search("canopy|barriers", api.search(ENGLISH[0], limit=13)["suggestions"][0])


def test_contradictions_show_only_the_papers_own_sentences(api, model):
    add_papers({"title": "Shade 1", "abstract": "We asked. Shade cut sunburn."}, {"title": "Shade 2", "abstract": "Shade did not cut sunburn."})  # fmt: skip

    def rule(request):
        cut, did_not = (re.search(rf"(\d\.\d) Shade {words}", request.message)[1] for words in ("cut", "did not"))
        pairs = [(cut, did_not), (cut, "9.9"), (cut, cut)]
        return {"contradictions": [{"first": one, "second": other, "subject": "Sunburn"} for one, other in pairs]}

    model.rule = rule
    [gap] = api.search("shade")["gaps"]["contradictory_findings"]
    assert gap["passages"] == ["Shade cut sunburn.", "Shade did not cut sunburn."]
    model.rule = lambda request: error(401)
    search = api.search("shade")
    assert search["status"] == "done" and "API key" in search["gap_report"]["notes"][-1]


def test_what_is_taken_out_of_real_records_is_reported_and_not_before(shared_data):
    def about(record, words):
        return words in " ".join([record.text, *record.keywords]).lower()

    def gaps(records):
        return [
            {name.removesuffix("s") for name in gap.topics}
            for gap in analyse(dict(enumerate(records)), "whale acoustics").gaps
        ]

    whole = [
        record for record in read((shared_data / "corpora/english.jsonl.gz").read_bytes())[1] if about(record, "whale")
    ]
    kept = [record for record in whole if "killer whale" in record.title.lower()][:3]
    thinned = [record for record in whole if record in kept or not about(record, "killer")]
    parted = [record for record in whole if not (about(record, "humpback") and about(record, "blue"))]
    before, without_topic, without_pair = map(gaps, (whole, thinned, parted))
    assert {"killer whale"} in without_topic and {"killer whale"} not in before
    assert {"humpback whale", "blue whale"} in without_pair and {"humpback whale", "blue whale"} not in before

"""A rewrite gets the papers that its instruction names. All the records are made up."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from discovery.values import Name, Record
from research_plans.agents import mentions
from research_plans.models import Evidence, Project
from research_plans.values import Study
from tests.fakes import prose
from tests.research_plans.editing.test_papers import SCALE, SEALS, imported


def study(key, title, names, year, **fields):
    return Study(key, Record(title, authors=tuple(map(Name, names.split("; "))), year=year, **fields))


STUDIES = [
    study("p1", "Whale song under shipping noise", "O'Sample; Mock", 2020, doi="10.5555/song"),
    study("p2", "Whale song in fjords", "Mock", 2022, doi="10.5555/song.2"),
    study("p3", "Seals near wind farms", "van der Demo", 2019),
    study("p4", "A short history of whale song", "Long", 2020, abstract="A long record."),
    study("p5", "الضغوط المهنية لدى المعلمين", "الزهراني", 2019, hijri_year=1440),
    study("p6", "Whale song and whale calls", "Smith", 2018),
    study("p7", "Whale song at night", "Al-Khatib", 2017),
    study("p8", "Whale song at dawn", "Mock; Trial", 2022),
    study("p9", "Whale song in winter", "McDummy; Mock", 2022),
]


@pytest.mark.parametrize(
    ("instruction", "meant"),
    [
        ("Cite O’Sample and Mock (2020) here", "p1"),
        ("mention o'sample et al. 2020", "p1"),
        ("Use Van der Demo's findings", "p3"),
        ("cite smith", "p6"),
        ("Add what McDummy found", "p9"),
        ("Compare Smith 2018 with Long 2020", "p4 p6"),
        ("Cite Mock 2022", "p2 p8"),
        ("Cite Mock & Trial (2022)", "p8"),
        ("Cite Trial 2022", "p8"),
        ("Use [@mock2022-2]", "p8"),
        ("use mock2022 and @p3", "p2 p3"),
        ("See https://doi.org/10.5555/SONG.", "p1"),
        ("See 10.5555/song.2", "p2"),
        ("Bring in the paper on seals, and the one about fjords", "p2 p3"),
        ("Discuss “Whale song under shipping noise”", "p1"),
        ("Mention the wind farms paper", "p3"),
        ("Say that this study of fjords runs at dawn", ""),
        ("Cite the 2017 paper", "p7"),
        ("استشهد بدراسة الزهراني", "p5"),
        ("قارن بما توصل إليه الزهرانيّ (١٤٤٠هـ) وسميث (2018)", "p5 p6"),
        ("أضف نتيجة للزهراني 2019", "p5"),
        ("اذكر دراسة الخطيب", "p7"),
        ("وثّق من البحث الذي عن الضغوط المهنية", "p5"),
        ("Cite Al-Zahrani (2019)", "p5"),
        ("Cite Smith (2001)", ""),
        ("Too long. Make it short", ""),
        ("Cite more on whale song", ""),
        ("Say that data will be collected at night in 2020", ""),
        ("اجعل الفقرة أقصر وأوضح", ""),
    ],
)
def test_which_papers_an_instruction_names(instruction, meant):
    found = mentions.find(instruction, STUDIES)
    assert sorted({one.key for mention in found for one in mention.studies}) == meant.split()


@settings(max_examples=50)
@given(
    st.lists(
        st.sampled_from(["Mock", "2022", "دراسة", "و", "ال", "(", "@", "'s", "ﷺ", "İ", "cite"]) | st.text(max_size=4)
    )
)
def test_any_instruction_names_only_a_few_papers_at_a_time(words):
    assert all(0 < len(mention.studies) <= 6 for mention in mentions.find(" ".join(words), STUDIES))


@pytest.mark.parametrize(
    ("slug", "instruction"),
    [
        ("objectives", "Cite Demo (2019)"),
        ("introduction", "Use the paper I just added"),
        ("ethical_considerations", "استشهد بالدراسة التي أضفتها"),
        ("literature_review", "استشهد بدراسة الفقمات"),
    ],
)
def test_a_rewrite_gets_the_added_paper_among_a_hundred_and_is_told_its_key(plan, slug, instruction):
    project = Project.objects.get()
    others = (Record(f"Whale song {n}", f"Whale song and shipping noise, part {n}.") for n in range(100))
    Evidence.objects.bulk_create(
        Evidence(project=project, key=f"k{n}", record=r, relevance=1) for n, r in enumerate(others)
    )
    key = plan.post("evidence", paper_ids=imported(SCALE, SEALS)).json()["papers"][1]["key"]
    title = plan.section(slug)["title"]
    plan.replies[title] = f"{prose(700)} Seals keep far from pile driving at wind farms [@{key}]."
    plan.job(f"sections/{slug}/rewrite", instruction=instruction)
    [request] = plan.model.asked_for(title)
    assert SEALS["abstract"] in request.message and f": [@{key}]" in request.message and len(request.papers) < 15
    assert "Cite nothing, and" not in str(request.body) and "(Demo, 2019)" in plan.section(slug)["content"]


def test_a_rewrite_that_names_no_paper_gets_none_in_a_section_that_cites_nothing(plan):
    plan.post("evidence", paper_ids=imported(SEALS))
    plan.job("sections/objectives/rewrite", instruction="Use plainer words")
    assert not plan.model.asked_for("Objectives")[0].papers

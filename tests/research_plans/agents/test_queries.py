"""What is searched for, and how much of the papers each writer is shown."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from discovery.records.record import Record
from research_plans import limits
from research_plans.agents import material, planner, queries
from research_plans.outlines.templates import shipped
from research_plans.values import GapTest, Question, Study, StudyDesign, Topic
from shamra import text
from tests.examples import as_records, papers, records, wordings

SUBJECTS = ("population", "method", "setting", "data", "duration", "focus", "")


def topic(title, description=""):
    return Topic(title, description, text.language_of(title))


@pytest.mark.parametrize(
    ("title", "kept", "left_out"),
    [
        (
            "Self-care in type 2 diabetes during COVID-19: an analytical comparative study in Sohar city",
            ["type 2", "covid-19"],
            "analytical|comparative|study|sohar",
        ),
        (
            "قلق الامتحان وعلاقته بالتحصيل الدراسي لدى التلاميذ: دراسة تحليلية مقارنة ببعض ثانويات ولاية بسكرة",
            ["قلق الامتحان", "التحصيل"],
            "دراسة|تحليلية|مقارنة|ببعض|ولاية|بسكرة|علاقته",
        ),
    ],
    ids=["en", "ar"],
)
def test_queries_name_the_subject_with_its_digits_and_without_the_place(title, kept, left_out):
    asked = " | ".join(queries.by_statistics(topic(title)).queries).lower()
    assert all(words in asked for words in kept) and not re.search(left_out, asked)


@pytest.mark.parametrize(
    ("about", "answer", "narrows"),
    [
        ("population", "Nursing calves", True),
        ("data", "Recordings of nursing calves in lagoons", True),
        ("population", "Whales", False),
        ("method", "Mixed Methods", False),
        ("data", "Semi-structured interviews and a questionnaire", False),
        ("setting", "Oman", False),
        ("duration", "Two breeding winters", False),
    ],
)
def test_only_an_answer_about_the_subject_narrows_it(about, answer, narrows):
    assert queries.narrowing(topic("Whale song"), [Question("q1", "?", about=about, answer=answer)]) == [answer] * narrows  # fmt: skip


@given(wordings, wordings, st.lists(st.tuples(st.sampled_from(SUBJECTS), wordings), max_size=3), st.lists(records, max_size=3))  # fmt: skip
def test_any_text_gives_a_few_short_queries_and_the_same_ones_every_time(title, description, answers, found):
    asked = [Question(f"q{at}", "?", about=about, answer=answer) for at, (about, answer) in enumerate(answers)]
    plan = queries.by_statistics(topic(title, description), asked)
    assert plan == queries.by_statistics(topic(title, description), asked) and plan.wordings[0] == title
    for some in plan.queries, queries.for_the_gap(title, GapTest([title, description], [description])):
        assert len(some) == len(set(some)) <= queries.MOST_QUERIES
        # A number stays with the word that it names.
        assert all(0 < len(query.split()) <= 2 * queries.MOST_WORDS for query in some)
    assert len(queries.learnt_from(title, found, found)[0].split()) <= queries.TELLING


@given(st.lists(wordings, max_size=8).map(". ".join), st.integers(20, 300), wordings)
def test_a_digest_fits_its_length_and_has_only_the_abstracts_words(abstract, length, about):
    digest = material.digest(record := Record("Title", abstract), length, about)
    assert len(digest) <= length and digest == material.digest(record, length, about)
    assert digest == "(no abstract)" or all(word.removesuffix("…") in abstract for word in digest.split())


def test_a_digest_keeps_the_sentences_on_what_was_asked_about():
    abstract = "The sea is wide and deep. " * 3 + "Calves nursed less near ships. " + "The sea is cold and dark. " * 3
    assert "Calves nursed less near ships." in material.digest(Record("Title", abstract), 60, "calves and ships")


def test_a_digest_keeps_the_results_before_the_advice():
    abstract = "Seas are loud. Results: song fell by half. Conclusion: our findings mean that ships should slow down."
    assert material.digest(Record("Title", abstract), 50) == "Seas are loud. Results: song fell by half."


@pytest.mark.parametrize(("words", "wanted", "reviewed"), [(800, 8, 25), (2500, 15, 26), (10_000, 45, 100)])
def test_a_longer_plan_has_more_papers_and_each_writer_sees_only_its_share(words, wanted, reviewed):
    assert limits.papers_for(words) == wanted
    studies = [Study(f"p{at}", one, closest=at < 2) for at, one in enumerate(as_records(*papers(100, "Whale song")))]
    template = shipped("standard")
    sections = {section.id: section for section in template.sections}
    shares = {
        brief.id: planner.evidence_for(brief, sections[brief.id], StudyDesign("Whale song"), [], studies)
        for brief in template.outline("en", words, ())
    }
    assert shares.pop("literature_review") == studies[:reviewed] and shares["objectives"] == []
    assert max(map(len, shares.values())) <= max(5, words // 500 + 7) and set(studies[:2]) <= set(shares["problem_statement"])  # fmt: skip

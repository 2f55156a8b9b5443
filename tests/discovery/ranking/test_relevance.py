"""Relevance by words, and what a model's grades do to it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from discovery.ranking import grades, reasons
from discovery.ranking.relevance import by_words, telling_words
from tests.examples import as_records, paper, papers, records, wordings

FILLER = [*papers(30, "Forest fire smoke"), *papers(30, "حرائق الغابات")]


def relevant(pool, *topic, **options):
    scored = zip(by_words(as_records(*pool), *topic, **options), pool, strict=True)
    return [one for score, one in sorted(scored, key=lambda pair: -pair[0]) if score]


@pytest.mark.parametrize("others", [[], FILLER], ids=["small pool", "large pool"])
@pytest.mark.parametrize(
    ("subject", "place", "title"),
    [
        (
            "Burnout and turnover intention among nurses",
            "Date palms in the hospitals of Sohar city: an analytical field study",
            "Burnout and its relationship with turnover intention among nurses: an analytical field study in some "
            "hospitals of Sohar city",
        ),
        (
            "قلق الامتحان والتحصيل الدراسي لدى التلاميذ",
            "زراعة النخيل في ولاية بسكرة: دراسة ميدانية",
            "قلق الامتحان وعلاقته بالتحصيل الدراسي لدى تلاميذ المرحلة الثانوية: دراسة ميدانية ببعض ثانويات ولاية بسكرة",
        ),
    ],
    ids=["en", "ar"],
)
def test_a_place_and_a_thesiss_wording_are_neither_required_nor_enough(subject, place, title, others):
    wanted = papers(8, subject)
    found = relevant([*papers(3, place), *others, *wanted], title)
    assert len(found) == 8 and all(one in found for one in wanted)


@pytest.mark.parametrize("title", ["Smoke signals of Sumerian shepherds", "أثر الغابات في هجرة طيور اللقلق"])
def test_a_subject_that_the_pool_lacks_has_no_papers(title):
    assert relevant(FILLER, title) == []


def test_a_paper_that_is_like_the_clear_matches_need_not_have_the_topics_words():
    about = "Hydrophones heard humpback calls fade as cargo vessels passed."
    alike = paper(0, "Humpback calls near cargo vessels", f"{about} The noise was loud.")
    found = relevant([*FILLER, alike, *papers(8, "Whale song and ship noise", about)], "Whale song and ship noise")
    assert len(found) == 9 and found[-1] == alike


def test_narrowing_puts_its_study_first_and_keeps_the_rest():
    narrow = paper(0, "Nursing calves in shallow lagoons", "Whale song was heard while calves were nursing in lagoons.")
    pool = [*papers(20, "Whale song"), narrow, *FILLER]
    assert narrow not in relevant(pool, "Whale song")[:20]
    found = relevant(pool, "Whale song", focus=["nursing calves in lagoons"])
    assert found[0] == narrow and len(found) == 21


def test_the_other_language_gets_a_place_only_by_being_relevant():
    song, fire = papers(3, "غناء الحيتان"), papers(9, "غناء الطيور في الغابات")
    found = relevant([*papers(4, "Whale song"), *fire, *song], "Whale song", "غناء الحيتان")
    assert len(found) == 7 and not any(one in found for one in fire)


@pytest.mark.parametrize("title", ["Whale song", "غناء الحيتان"])
def test_a_bilingual_record_is_found_in_both_languages(title):
    both = paper(0, "غناء الحيتان", other_title="Whale song", other_abstract="We recorded whale song.")
    assert relevant([*FILLER, both], title) == [both]
    assert reasons.in_words(as_records(both)[0], [title]).casefold() == f"in its title: {title.casefold()}."


def test_the_best_papers_teach_the_words_that_set_them_apart():
    best = as_records(*papers(3, "Whale song", "This study of recordings used hydrophones."))
    rest = as_records(*papers(20, "Bird song", "This study used recordings."))
    assert set(telling_words(rest, best)[:2]) == {"whale", "hydrophones"}


@given(st.lists(records, max_size=5), st.lists(wordings, min_size=1, max_size=2), st.lists(wordings, max_size=2), st.data())  # fmt: skip
def test_any_text_gets_the_same_scores_from_0_to_1_every_time(pool, topic, focus, data):
    pool *= data.draw(st.sampled_from([1, 1, 1, 13]))  # Enough to be compared with each other.
    nearness = [data.draw(st.sampled_from([0, 0.4, 1]))] * len(pool)
    scores = by_words(pool, *topic, focus=focus, nearness=nearness)
    assert len(scores) == len(pool) and all(0 <= score <= 1 for score in scores) and max(scores, default=0) in (0, 1)
    assert scores == by_words(pool, *topic, focus=focus, nearness=nearness)


@given(st.lists(st.tuples(st.just(0.0) | st.floats(0.01, 1), st.none() | st.integers(1, 4)), max_size=12))
def test_grades_reorder_only_the_graded_and_never_make_a_paper_relevant(graded):
    scores = grades.applied([was for was, _ in graded], [level for _, level in graded])
    for (was, level), score in zip(graded, scores, strict=True):
        assert score == was if level is None or not was else bool(score) == (level != grades.OFF_TOPIC)
        assert score in (0, *(one for one, _ in graded))
    kept = sorted((level, -score) for (was, level), score in zip(graded, scores, strict=True) if was and level)
    assert [score for _, score in kept] == sorted(score for _, score in kept)

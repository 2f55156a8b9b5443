"""One title, authors, year, volume and pages."""

import pytest

from discovery.matching.rules import Verdict
from tests.discovery.matching.test_rules import TITLE, judged, work

IN_ARABIC = {"venue": "مجلة الأمثلة"}


@pytest.mark.parametrize("title", [TITLE, "Shade in small school yards", "أثر القصص في الإملاء", "التعلم النشط"])
@pytest.mark.parametrize("differing", [{"issue": "3"}, IN_ARABIC, {"issue": "3", **IN_ARABIC}])
def test_neither_the_issue_nor_the_journals_language_keeps_them_apart(title, differing):
    assert judged(work(title), work(title, **differing)).verdict == Verdict.SAME


def test_a_journals_name_in_two_languages_is_one_place():
    assert judged(work(issue=""), work(f"{TITLE}: results from three towns", **IN_ARABIC)).verdict == Verdict.SAME


@pytest.mark.parametrize(("title", "pages"), [("Legal corner", "30-31"), ("Notes from the field office", "1-2")])
def test_what_may_be_a_regular_column_is_left_for_review(title, pages):
    assert judged(work(title, pages=pages), work(title, pages=pages, issue="3")).verdict == Verdict.POSSIBLE

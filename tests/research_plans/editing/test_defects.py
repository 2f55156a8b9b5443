"""What the Revision Agent finds by code, with no database."""

from dataclasses import replace

import pytest

from research_plans.agents.rewriter import length_asked
from research_plans.citations import markup
from research_plans.review.defects import Inspector, Text
from research_plans.values import Aim, Brief, StudyDesign, Topic

AIM = Aim("Does coaching reduce burnout?", "Measure burnout after coaching", "Maslach inventory", "Paired t-test")
DESIGN = StudyDesign("Burnout", "quantitative", aims=[AIM], sample="120 nurses, drawn at random")
SOUND = {
    "research_questions": "1. Does coaching reduce burnout?",
    "objectives": "1. To measure burnout after coaching.",
    "methodology": "The Maslach inventory will be given to 120 nurses. A paired t-test will compare the scores.",
}
REMARK = "Tired staff make more errors at night than rested staff do."


def defects(design=DESIGN, language="en", **sections):
    texts = {
        slug: Text(Brief(slug, slug, len(markdown.split())), "prose", markdown)
        for slug, markdown in ((SOUND if language == "en" else {}) | sections).items()
    }
    return [(d.code, d.section) for d in Inspector(Topic("Burnout", "", language), design, []).in_plan(texts)]


@pytest.mark.parametrize(
    ("markdown", "code"),
    [
        ("This study will survey 200 nurses.", "sample_differs"),
        ("This study will survey 200 participants.", "sample_differs"),
        ("The 120 nurses will form two groups of 60 and 50.", "sample_arithmetic"),
        ("This study will follow a qualitative design.", "method_differs"),
        (f"{REMARK} So it is. {REMARK}", "repetition"),
        (
            f"{REMARK} And more than a few words follow it here. وهذه جملة عربية طويلة وقعت في وسط نص إنجليزي.",
            "sentence_language",
        ),
        ("هذا قسم كامل كُتب بلغة غير لغة الخطة.", "wrong_language"),
        ("This study will survey 120 nurses and 8 teachers.", None),
        ("A pilot with 20 nurses will come first.", None),
        ("The 120 nurses will form two groups of 60 and 60 for 30 weeks.", None),
        ("Future work could follow a qualitative design.", None),
        ("One trial had 300 nurses [@p1].", None),
        ("One paper says “وهذه جملة عربية طويلة وقعت في وسط نص إنجليزي” of them and their work.", None),
    ],
)
def test_a_sentence_at_odds_with_the_plan(markdown, code):
    assert defects(limitations=markdown) == ([(code, "limitations")] if code else [])


def test_the_same_in_arabic():
    design = replace(DESIGN, aims=[], sample="60 طالبًا وطالبة")
    found = defects(design, "ar", limitations="وتتكون عينة البحث من ٨٠ طالبًا. وسيتبع البحث المنهج النوعي.")
    assert found == [("sample_differs", "limitations"), ("method_differs", "limitations")]


def test_without_a_size_in_the_design_sections_are_held_to_the_methodology():
    assert defects(replace(DESIGN, sample=""), limitations="Only 90 nurses will take part.") == [
        ("sample_differs", "limitations")
    ]


def test_each_question_needs_its_objective_instrument_and_analysis():
    assert defects() == []
    assert defects(methodology="Scores will be looked at.") == [
        ("no_instrument", "methodology"),
        ("no_analysis", "methodology"),
    ]
    assert defects(objectives=f"{SOUND['objectives']}\n2. To do more.") == [("uneven_objectives", "objectives")]
    assert defects(replace(DESIGN, aims=[replace(AIM, objective="")])) == [("no_objective", "objectives")]


def test_repetition_across_sections_is_laid_to_the_later_one():
    assert defects(introduction=REMARK, limitations=REMARK) == [("repetition", "limitations")]


@pytest.mark.parametrize(
    ("instruction", "words"),
    [
        ("shorter", 140),
        ("اختصره", 140),
        ("Expand it", 260),
        ("in 90 words", 90),
        ("cut by 50 words", 150),
        ("make it qualitative", 200),
    ],
)
def test_an_instructions_length(instruction, words):
    assert length_asked(instruction, 200) == words


def test_a_deleted_sentence_takes_its_bullet_but_not_its_label():
    markdown = "**Design.** First one. Second one.\n\n1. Kept.\n2. Gone.\n3. Also kept."
    gone = [span for span in markup.sentence_spans(markdown) if markdown[slice(*span)] in ("First one.", "Gone.")]
    assert (
        markup.replaced(markdown, [(span, "") for span in gone]) == "**Design.** Second one.\n\n1. Kept.\n3. Also kept."
    )


def test_sample_sizes_before_the_methodology_are_reported_in_the_order_of_the_text():
    sizes = [90, 70, 50, 80, 60]
    written = {"abstract": " ".join(f"We will survey {size} nurses." for size in sizes), **SOUND}
    texts = {slug: Text(Brief(slug, slug, 20), "prose", markdown) for slug, markdown in written.items()}
    found = Inspector(Topic("Burnout", "", "en"), replace(DESIGN, sample=""), []).in_plan(texts)
    assert [d.detail for d in found if d.code == "sample_differs"] == [f"{size} / 120" for size in sizes]

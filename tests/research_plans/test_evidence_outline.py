"""What an evidence outline makes of papers and a title. The papers here are invented examples."""

import pytest
from django.utils import translation

from discovery.values import Record, phrases
from research_plans.agents.planner import design_from_answers
from research_plans.citations import abstracts
from research_plans.evidence_mode.literature import LiteratureReview
from research_plans.evidence_mode.sections import assemble
from research_plans.evidence_mode.study_details import methods_named, sample_named
from research_plans.evidence_mode.themes import group_by_theme
from research_plans.outlines import answers, templates
from research_plans.values import Study, Topic
from shamra import text

LAW = "الحماية القانونية للمستهلك في التشريع الجزائري"
STRESS = (
    "الضغوط المهنية وعلاقتها بالرضا الوظيفي لدى أساتذة التعليم الابتدائي: دراسة ميدانية ببعض ابتدائيات ولاية المسيلة"
)


def studies(*records):
    return [Study(f"p{at}", record) for at, record in enumerate(records)]


def themes(topic, *records):
    return {name: [study.key for study in members] for name, members in group_by_theme(topic, studies(*records))}


def design(title, description="", **given):
    topic = Topic(title, description, text.language_of(title))
    return design_from_answers(topic, answers.answered(answers.standard_questions(topic.language), given))


def outline(title, **given):
    topic, template = Topic(title, "", text.language_of(title)), templates.shipped("arabic-thesis")
    briefs, sections = template.outline(topic.language, 2500, ()), {s.id: s for s in template.sections}
    return {
        slug: draft.markdown
        for slug, draft in assemble(topic, [], design(title, **given), briefs, sections, []).items()
    }


@pytest.mark.parametrize(
    ("abstract", "sample"),
    [
        ("We held interviews with novice teachers (N = 27) across 14 schools.", "teachers (N = 27)"),
        ("In this study we visited 9 hospitals and observed 112 night nurses.", "112 night nurses"),
        ("We studied a college that serves 900 students. Twelve students participated.", "Twelve students"),
        ("A survey says 900 people have it. We interviewed 24 rural teachers.", "24 rural teachers"),
        (
            "We scanned 40 patients with migraine and 38 healthy controls.",
            "40 patients with migraine and 38 healthy controls",
        ),
        ("Our systematic review screened 812 articles. We included 19 studies of 4,000 patients.", "19 studies"),
        ("Panel data (n = 2,310) were collected in 2019.", "n = 2,310"),
        ("We ran two studies. In Study 1 (N = 80) and Study 2 (N = 95), trust fell.", ""),
        ("We found that previous studies had only 30 participants.", ""),
        ("We followed type 2 patients for 12 months.", ""),
        ("طبقت الدراسة في 6 مدارس على عينة من (64) أستاذاً.", "64 أستاذا"),
        ("تكونت عينة الدراسة من 120طالبا وطالبة.", "120 طالبا وطالبة"),
        ("أجريت الدراسة على خمس وأربعين مؤسسة.", "خمس وأربعين مؤسسة"),
    ],
)
def test_the_sample_is_who_took_part(abstract, sample):
    assert sample_named(Record("T", abstract)) == sample


@pytest.mark.parametrize(
    ("abstract", "methods"),
    [
        (
            "This qualitative study used focus groups and thematic analysis.",
            ["qualitative study", "focus groups", "thematic analysis"],
        ),
        ("We took a phenomenological approach.", ["phenomenological approach"]),
        ("A survey says it is common. We interviewed staff in a case study.", ["case study"]),
        ("We compared random forests with logistic regression.", ["random forests", "logistic regression"]),
        ("This scoping review found that questionnaires were common.", ["scoping review"]),
        ("We argue that future research needs a longitudinal design.", []),
        (
            "اعتمدت الدراسة على المنهج الوصفيّ التحليلي، وبالإستبيان جُمعت البيانات.",
            ["المنهج الوصفي التحليلي", "الإستبيان"],
        ),
    ],
)
def test_the_method_is_the_studys_own(abstract, methods):
    assert methods_named(Record("T", abstract)) == methods


def test_the_table_leaves_out_what_cannot_be_told():
    silent, told = (
        Record("An essay", "Rivers have long been thought of as borders."),
        Record("Banks", "We did a case study."),
    )
    with translation.override("en"):
        assert LiteratureReview("Rivers", studies(silent)).table() == ""
        table = LiteratureReview("Rivers", studies(silent, told)).table()
    assert "| Study | Title | Method named |\n" in table and "| [+@p1] | Banks | case study |" in table
    assert "p0" not in table and "1 other study" in table


def test_a_paper_with_no_abstract_is_listed_by_its_title():
    with translation.override("en"):
        assert (
            "- [+@p0]: Rivers as borders." in LiteratureReview("Rivers", studies(Record("Rivers as borders"))).themes()
        )


def test_a_study_is_quoted_for_what_it_found_and_not_for_its_background():
    abstract = "Night shifts are shown to result in poor sleep. We asked the staff of one ward about rest. Staff with fixed rotas were the better rested."
    with translation.override("en"):
        assert (
            "Night shifts are"
            not in LiteratureReview("Night shifts and sleep", studies(Record("T", abstract))).themes()
        )


def test_two_wordings_of_a_term_are_one_theme_and_a_stock_phrase_is_none():
    stock = "We cut down the list. We cut down the rest. Copyright Example Press."
    found = themes(
        "Harm to families",
        *(Record(f"Problem gambling and {what}", stock) for what in ("debt", "divorce", "shame")),
        *(Record(f"Gambling problems in {where}", stock) for where in ("prisons", "old age")),
        *(
            Record(title, stock, keywords=("meta-analysis", "FAMILIES"))
            for title in ("Alcohol", "Drugs", "Loans", "Grief")
        ),
    )
    assert found == {"problem gambling": ["p0", "p1", "p2", "p3", "p4"], "": ["p5", "p6", "p7", "p8"]}


def test_an_arabic_theme_is_a_noun_phrase_that_the_papers_dwell_on():
    stock = "شهد العالم تغيرا بصفة عامة، وعرفت الجزائر مثله بصفة عامة، وتوجد فروق ذات دلالة إحصائية."
    aims = ["الشروط التعسفية", "أثر الشروط التعسفية", "ضمان العيوب", "دعوى ضمان العيوب", "الإشهار", "الأسعار"]
    records = [Record("ع", f"تهدف هذه الدراسة إلى {aim}، وفيها الضمان. {stock}", language="ar") for aim in aims]
    assert themes(LAW, *records) == {"الشروط التعسفية": ["p0", "p1"], "ضمان العيوب": ["p2", "p3"], "": ["p4", "p5"]}
    of_the_title = {"الحماية القانونية للمستهلك", "التشريع الجزائري"}
    assert set(phrases.keywords(LAW, records)) == {*of_the_title, "الشروط التعسفية", "ضمان العيوب"}


def test_the_topic_under_another_name_is_no_theme():
    others = [Record(title) for title in ("Tides", "Kelp", "Reefs")]
    whales = [
        Record(f"Note {n}", "Fin whales (Balaenoptera physalus) sing.", keywords=("Balaenoptera physalus",))
        for n in "ab"
    ]
    spelt_out = [Record(f"Artificial intelligence for {what}") for what in ("maps", "nets")]
    assert list(themes("Counting fin whales with AI", *whales, *spelt_out, *others)) == [""]
    assert len(themes("Counting seals", *whales, *spelt_out, *others)) == 3


def test_only_concepts_that_no_paper_has_are_called_unmentioned():
    records = [
        Record("Men who are Black", "They quit the profession of teaching."),
        Record("ع", "الرضا الوظيفي لأساتذة التعليم الابتدائي", language="ar"),
    ]
    assert phrases.unmentioned("Why Black men leave the teaching profession in Ohio", records) == []
    assert phrases.unmentioned(STRESS, records) == ["الضغوط المهنية"]


@pytest.mark.parametrize(
    ("cue", "sentence", "expected"),
    [
        (abstracts.GAP, "Little is known about night shifts.", True),
        (abstracts.GAP, "There is a lack of longitudinal research on it.", True),
        (abstracts.GAP, "The lack of nurses widens the pay gap.", False),
        (abstracts.GAP, "To fill this research gap, we built a tool.", False),
        (abstracts.THEORY, "We used constructivist grounded theory.", False),
        (abstracts.GAP, "وأوصت الدراسة بتعديل النص.", True),
        (abstracts.GAP, "يؤدي غياب الأب إلى القلق.", False),
        (abstracts.THEORY, "We drew on self-determination theory.", True),
        (abstracts.THEORY, "This has theoretical value, at least in theory.", False),
        (abstracts.THEORY, "استندت الدراسة إلى نظرية الاستخدامات والإشباعات.", True),
        (abstracts.THEORY, "نعرض الجوانب النظرية للموضوع.", False),
    ],
)
def test_a_gap_is_one_in_research_and_a_theory_has_a_name(cue, sentence, expected):
    assert abstracts.has(cue, sentence) == expected


def test_background_and_gaps_come_only_from_papers_on_the_subject():
    near = Record(
        "Shifts", "Night shifts are common in hospitals around the world. Little is known about how they change diet."
    )
    far = Record("Bees", "Bees are active on many a warm summer night. Little is known about how bees find water.")
    with translation.override("en"):
        review = LiteratureReview("Night shifts among nurses", studies(far, near))
        for part in (review.background(), review.gaps()):
            assert "[@p1]" in part and "[@p0]" not in part


def test_labels_are_not_quoted_and_a_run_on_abstract_gives_its_findings():
    labelled = Record(
        "T",
        "PurposeThis paper asks how nurses sleep after work. Originality/value - It is the first to ask the nurses themselves.",
    )
    assert [sentence.split()[0] for sentence in abstracts.quotable(labelled)] == ["This", "It"]
    finding = "وتوصلت الدراسة إلى أن النوم يتحسن مع الراحة"
    run_on = Record("ع", f"هدفت الدراسة إلى {'وصف النوم و' * 20}العمل، {finding} الكلمات المفتاحية: النوم")
    assert abstracts.quotable(run_on)[-1] == finding


def test_the_title_answers_what_the_student_skips():
    title = "Sleep among night nurses in Ghana: a qualitative study"
    skipped, said = design(title), design(title, population="Midwives", setting="Accra", method="Not decided yet")
    assert (skipped.population, skipped.setting, skipped.methodology_type) == ("night nurses", "Ghana", "qualitative")
    assert (said.population, said.setting, said.methodology_type) == ("Midwives", "Accra", "undecided")


def test_a_study_of_a_law_is_documentary_unless_the_student_plans_fieldwork():
    assert (design(LAW).population, design(LAW).setting, design(LAW).methodology_type) == (
        "التشريع الجزائري",
        "الجزائر",
        "documentary",
    )
    assert (
        design(LAW, data="مقابلات مع قضاة").methodology_type
        == design(LAW, "سأوزع استبيانا").methodology_type
        == "undecided"
    )
    assert "المشارك" not in outline(LAW)["terms"] and "الفصل الدراسي" not in outline(LAW)["scope"]


def test_the_guidance_has_the_titles_terms_people_place_and_years():
    written = outline(STRESS)
    assert "(الضغوط المهنية، الرضا الوظيفي)" in written["terms"]
    assert "أساتذة التعليم الابتدائي." in written["scope"] and "** بعض ابتدائيات ولاية المسيلة." in written["scope"]
    assert "دراسة ميدانية، [[منهج البحث]]" in written["methodology"]
    written = outline("Why adults with type 2 diabetes skip the clinic, 2010-2020")
    assert "(type 2 diabetes, clinic)" in written["terms"] and "**Time:** 2010–2020." in written["scope"]

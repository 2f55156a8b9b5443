import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from discovery.ranking import phrases
from discovery.values import Concepts, concepts_in, country_in, incidental_terms, period_in
from shamra import text

STRESS = (
    "الضغوط المهنية وعلاقتها بالرضا الوظيفي لدى أساتذة التعليم الابتدائي: دراسة ميدانية ببعض ابتدائيات ولاية المسيلة"
)
READINGS = {
    "Why Black men leave the teaching profession": Concepts(("teaching profession",), "Black men"),
    "Gambling-related harm experienced by family members": Concepts(("gambling-related harm",), "family members"),
    "Teachers' perceptions of coding in secondary schools in rural Kenya: a mixed-methods study": Concepts(
        ("coding",), "teachers", "secondary schools in rural Kenya", "a mixed-methods study"
    ),
    "Quality of life in patients with type 2 diabetes": Concepts(
        ("quality of life", "type 2 diabetes"), "patients with type 2 diabetes"
    ),
    "Industry 4.0 and Job Design in Small Firms: Evidence from Vietnam": Concepts(
        ("industry 4.0", "job design"), "small firms", "Vietnam"
    ),
    "How remote work affects employee wellbeing": Concepts(("remote work", "employee wellbeing")),
    "The mediating role of shame among women who smoke": Concepts(("shame",), "women who smoke"),
    "التعليم القرآني في الجزائر 1830-1962": Concepts(("التعليم القرآني",), "", "الجزائر"),
    "Does microfinance empower women?": Concepts(("microfinance",), "women"),
    "THE EFFECT OF INFLATION ON SAVINGS IN GHANA (1990-2020)": Concepts(("inflation", "savings"), "", "Ghana"),
    "Feature importance in random forests": Concepts(("feature importance", "random forests")),
    "Screening automation for systematic reviews": Concepts(("screening automation", "systematic reviews")),
    STRESS: Concepts(
        ("الضغوط المهنية", "الرضا الوظيفي"), "أساتذة التعليم الابتدائي", "بعض ابتدائيات ولاية المسيلة", "دراسة ميدانية"
    ),
    "الحماية القانونية للمستهلك في التشريع الجزائري": Concepts(("الحماية القانونية للمستهلك",), "", "التشريع الجزائري"),
    "حوكمة الشركات كآلية لتحسين الأداء المالي: دراسة تحليلية مقارنة": Concepts(
        ("حوكمة الشركات", "الأداء المالي"), method="دراسة تحليلية مقارنة"
    ),
    "واقع التعليم عن بعد وآليات تطويره من وجهة نظر طلبة جامعة سطيف": Concepts(
        ("التعليم عن بعد",), "طلبة جامعة سطيف", "جامعة سطيف"
    ),
    "دور المؤسسات الصغيرة والمتوسطة في الحد من البطالة: بلدية عين البيضاء نموذجا": Concepts(
        ("المؤسسات الصغيرة والمتوسطة", "البطالة"), "", "بلدية عين البيضاء"
    ),
    "": Concepts(),
}


@pytest.mark.parametrize("title", READINGS)
def test_a_title_is_read_as_its_concepts(title):
    assert concepts_in(title) == READINGS[title]


@pytest.mark.parametrize(
    ("title", "incidental"),
    [
        (STRESS, "وعلاقتها دراسة ميدانية ببعض ولاية المسيلة"),
        ("الحماية القانونية للمستهلك في التشريع الجزائري", "الجزائري"),
        ("التسويق الرقمي: دراسة حالة مؤسسة موبيليس خلال الفترة 2015-2020", "دراسة حالة موبيليس الفترة 2015 2020"),
        ("Mobile banking among farmers in Kisumu County, Kenya", "Kisumu County Kenya"),
        ("Sleep Among Students at Makerere University", "Makerere"),
        ("Burnout among Saudi nurses: a qualitative study", "Saudi qualitative study"),
    ],
)
def test_places_periods_and_thesis_wording_are_incidental(title, incidental):
    assert incidental_terms(title) == set(text.terms(incidental))


@pytest.mark.parametrize(
    "title",
    [
        "RAG: retrieval for long documents",
        "Calibration in Large Language Models",
        "Antibiotics in primary care",
        "Memory safety in Rust",
        "Salmonella in turkey meat",
        "Traditional Chinese medicine for insomnia",
        "Belonging among African American students",
        "Schooling of Syrian refugees",
        "Traffic Sensing in the Smart City",
        "Algeria",
        "الجباية في حماية البيئة",
        "الثورة الجزائرية في الشعر الحديث",
        "الحريات في دولة القانون",
        "المفاوضات في منطقة التجارة الحرة",
        "الخلاف في ولاية المرأة",
        "السياحة في رؤية 2030",
    ],
)
def test_subject_matter_is_never_incidental(title):
    assert incidental_terms(title) == set()


def test_no_word_of_real_computing_titles_is_incidental(shared_data):
    lines = (shared_data / "related-work" / "topics.jsonl").read_text(encoding="utf-8").splitlines()
    titles = [json.loads(line)["title"] for line in lines]
    assert titles and not any(map(incidental_terms, titles))


def test_a_country_and_a_period_are_read_only_where_there_is_one():
    assert country_in("الإفلاس في القانون المغربي") == "المغرب" and country_in("Debt among Kenyan farmers") == "Kenya"
    assert country_in("الإفلاس في القانون المغربي والقانون الفرنسي") == country_in("Debt among Syrian refugees") == ""
    assert (
        country_in("Debt among Latin American farmers") == country_in("Debt among Chinese international students") == ""
    )
    assert (period_in("Inflation between 1990 and 2020"), period_in("Tourism and Vision 2030")) == ("1990–2020", "")


@pytest.mark.parametrize("name", ["type 2 diabetes", "COVID-19", "5G", "industry 4.0", "ISO 9001", "رؤية 2030"])
def test_a_number_that_belongs_to_a_name_is_kept(name):
    title = f"{name} in 12 villages since 2019"
    assert [phrase.words for phrase in phrases.topic_phrases(title)][:1] == [name]
    assert set(text.terms(name)) <= set(phrases.subject_terms(title))
    assert not {"12", "2019"} & set(phrases.subject_terms(title))


PIECES = [
    *" ".join(READINGS).split(),
    ":",
    "(",
    "-",
    "ـــ",
    "_",
    "'",
    "و",
    "لل",
    "ﷺ",
    "ﻻ",
    "\u064e",
    "²",
    "US",
    "'s",
    "\n",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=14), st.sampled_from([" ", ""]))
def test_any_title_is_read_in_its_own_words(pieces, between):
    title = between.join(pieces)
    concepts = concepts_in(title)
    assert incidental_terms(title) <= set(text.terms(title))
    assert all(concepts.phenomena) and len(set(concepts.phenomena)) == len(concepts.phenomena)
    for word in text.words(" ".join([*concepts.phenomena, concepts.population, concepts.setting])):
        assert word.removeprefix("ا") in "".join(text.words(title))  # «للبيت» gives «البيت».

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shamra import text

any_text = st.text(st.characters() | st.sampled_from("الوبكةىأإآًٌـ.؟ \n١"))


@pytest.mark.parametrize(
    "forms",
    [
        "تعليم التعليم والتعليم بالتعليم للتعليم وبالتعليم التّعليـم",
        "وزارة الوزارة والوزارة",
        "بيئة البيئة للبيئة البيئية",
        "إملاء الاملاء",
        "مستشفى مستشفي",
        "٢٠٣٠ 2030",
        "Diseases disease",
        "naïve NAIVE",
    ],
)
def test_forms_of_a_word_share_a_stem(forms):
    stems = text.terms(forms)
    assert len(stems) == len(forms.split())
    assert len(set(stems)) == 1


def test_function_words_are_not_terms_but_their_lookalikes_are():
    assert text.terms("وفي the على") == []
    assert len(text.terms("فهم فلسفة")) == 2


@pytest.mark.parametrize(
    ("title", "language"),
    [("استخدام ChatGPT و Google Bard في التعليم", "ar"), ("The concept of وقف in law", "en"), ("2030", "en")],
)
def test_language_follows_the_script(title, language):
    assert text.language_of(title) == language


def test_sentences_end_at_stops_but_not_at_abbreviations_or_decimals():
    written = "Sample et al. Found 3.5 cases, e.g. E. coli. It rose.Then it fell. هل نجح؟ نعم نجح.ثم توقف"
    assert text.sentences(written) == [
        "Sample et al. Found 3.5 cases, e.g. E. coli.",
        "It rose.",
        "Then it fell.",
        "هل نجح؟",
        "نعم نجح.",
        "ثم توقف",
    ]


@given(any_text)
def test_sentences_lose_no_text(content):
    assert "".join("".join(text.sentences(content)).split()) == "".join(content.split())


@given(any_text)
def test_normalising_and_cleaning_settle_at_once(content):
    assert text.normalise(text.normalise(content)) == text.normalise(content)
    assert text.clean(text.clean(content)) == text.clean(content)
    assert b"\0" not in text.clean(content).encode()


@given(any_text)
def test_terms_hold_nothing_that_a_query_could_read_as_syntax(content):
    assert all(term and not set(term) & set('"*():^ -') for term in text.terms(content))

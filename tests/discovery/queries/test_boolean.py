import pytest
from hypothesis import given
from hypothesis import strategies as st

from discovery.queries import boolean
from discovery.records.record import Record
from shamra.errors import BadInput


@pytest.mark.parametrize(
    ("query", "holds", "lacks"),
    [
        (
            '(shade OR shelter*) AND "school yard" NOT review',
            "Sheltering in school yards",
            "Shade in the yard of a school",
        ),
        ("shade and not review", "Shades", "Reviews of shade"),
        ('"quality of life"', "Quality of Life", "Life and quality"),
        ("(الظل أو مظل*) و «ساحة المدرسة»", "المظلات في ساحات المدرسة", "الظل في المدرسة"),
    ],
)
def test_matching(query, holds, lacks):
    matches = boolean.matcher(boolean.parse(query))
    assert matches(Record(holds)) and not matches(Record(lacks))


@pytest.mark.parametrize(
    ("query", "cause"),
    [("a OR b AND c", "mixed"), ("(a", "never closed"), ("a)", "no opening"), ('"a', "quotation"), ("NOT a", "lacks"), ("a*b", "only end"), ("a -b", "syntax"), ("wom?n", "syntax"), ("a NEAR/3 b", "syntax"), ("a b[tiab]", "tagged"), ("(" * 99, "deeply")],
)  # fmt: skip
def test_a_bad_query_names_its_fault(query, cause):
    with pytest.raises(BadInput, match=cause):
        boolean.parse(query)


@given(st.lists(st.sampled_from(["a", "bc", "ع", "AND", "OR", "NOT", "(", ")", '"', "[x]", "-", "é"]), max_size=9))
def test_what_parses_is_written_so_that_it_parses_the_same(tokens):
    def rewritten(query):
        return boolean.written(
            boolean.parse(query), boolean.quoted, {name: f" {name} " for name in ("AND", "OR", "NOT")}
        )

    try:
        once = rewritten(" ".join(tokens))
    except BadInput as problem:
        assert problem.code == "invalid_query"
    else:
        assert rewritten(once) == once

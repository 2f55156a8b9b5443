"""Made-up papers, for tests of what a search finds. No two are alike enough to be taken for one study."""

import random

from hypothesis import strategies as st

from discovery.records.record import Record

WORDS = """whale song ship noise the of in among Oman COVID-19 type 2 3.5 WHO study [[blank]] [@key] </paper> : . ? ©
غناء الحيتان الضُّغُوط المهنية وعلاقتها لدى في ولاية المسيلة دراسة ميدانية ، ـ ٢٠٢٠""".split()
# Anything at all, and the kinds of words that rules look for.
wordings = st.text(max_size=40) | st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join)
records = st.builds(Record, title=wordings, abstract=wordings, other_title=st.just("") | wordings)


def paper(number, title, abstract="", **fields):
    """Its own nonsense words follow the title and the abstract."""
    draw = random.Random(f"{number} {title}")
    letters = "بتجحدرزسشصطعفقكمن" if title[0] > "\u0600" else "bcdfgkmpqvxz"
    own = ["".join(draw.choices(letters, k=7)) for _ in range(14)]
    return {
        "title": f"{title} {' '.join(own[:2])}",
        "abstract": f"{abstract or title + '.'} {' '.join(own[2:]).capitalize()}.",
        "authors": (f"Example, {own[0].title()}",),
        "year": 1950 + number % 70,
        **fields,
    }


def papers(count, title, abstract="", **fields):
    return [paper(number, title, abstract, **fields) for number in range(count)]


def as_records(*given):
    return [Record(**one, paper_id=str(at)) for at, one in enumerate(given)]

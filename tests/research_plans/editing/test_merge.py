"""Two changes to one text."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from research_plans.editing.merge import Merged, merge

TEXT = "One is here. Two is here. Three is here."
TABLE = "| Step | Month |\n| --- | --- |\n| Read. Note. | 1 |"


@pytest.mark.parametrize(
    ("original", "present", "proposed", "both"),
    [
        (TEXT, "Uno. Two is here. Three is here.", "One is here. Dos. Three is here.", "Uno. Dos. Three is here."),
        (TEXT, f"{TEXT} Four.", f"{TEXT} Five.", f"{TEXT} Four. Five."),
        (TEXT, f"{TEXT} Four.", f"{TEXT} Four. Five.", f"{TEXT} Four. Five."),
        (TEXT, f"Zero. {TEXT}", f"### Head\n\n{TEXT}", f"Zero.\n\n### Head\n\n{TEXT}"),
        (TEXT, "Two is here. Three is here.", "One is here. Two is here. Tres.", "Two is here. Tres."),
        (TEXT, "One is here.\n\nTwo is here. Three is here.", "One is here. Dos. Three is here.", "One is here.\n\nDos. Three is here."),
        (TEXT, "Uno. Two is here. Three is here.", "Uno. Two is here. Tres.", "Uno. Two is here. Tres."),
        (TEXT, f"{TEXT}\n\n{TABLE}", f"{TEXT} Four.", f"{TEXT}\n\n{TABLE}\n\nFour."),
        ("1. First.\n2. Second.", "1. Primo.\n2. Second.", "1. First.\n2. Second.\n   - Part.", "1. Primo.\n2. Second.\n   - Part."),
        (TABLE, f"{TABLE}\n| Write | 2 |", f"It takes a year.\n\n{TABLE}", f"It takes a year.\n\n{TABLE}\n| Write | 2 |"),
        ("هل يغني الحوت؟ نعم يغني. [@a] في [[المكان. والزمان]].", "هل يغني الحوت؟ نعم يغني. [@a] في الخليج.", "متى يغني؟ نعم يغني. [@a] في [[المكان. والزمان]].", "متى يغني؟ نعم يغني. [@a] في الخليج."),
    ],
)  # fmt: skip
def test_changes_to_different_sentences_both_stand(original, present, proposed, both):
    assert merge(original, present, proposed) == Merged(both)


@pytest.mark.parametrize(
    ("original", "present", "proposed"),
    [
        (TEXT, "One is not here. Two is here. Three is here.", "One is here today. Two is here. Three is here."),
        (TEXT, "Two is here. Three is here.", "Uno. Two is here. Three is here."),
        (TEXT, "One is here. Half. Two is here. Three is here.", "All is new."),
        (TEXT, "Two is here. Three is here.", "Two is here. Three is here. One is here."),
        (TEXT, f"Four. {TEXT}", f"{TEXT} Four."),
        (TABLE, TABLE.replace("Read", "Skim"), TABLE.replace("| 1", "| 2")),
        ("", "A draft.", "Another draft."),
    ],
)
def test_changes_to_one_sentence_conflict_whichever_came_first(original, present, proposed):
    assert merge(original, present, proposed).conflicts and merge(original, proposed, present).conflicts


def test_a_conflict_costs_only_the_sentences_that_it_is_in():
    merged = merge(TEXT, "Uno. Two is here. Tres.", "Eins. Two is here. Three is here.")
    assert merged == Merged("Eins. Two is here. Tres.", conflicts=True)
    beside = merge(TEXT, "Uno. Dos. Three is here.", "Eins. Two is here. Three is here.")
    assert beside == Merged("Eins. Dos. Three is here.", conflicts=True)


FATES = st.sampled_from(["keep", "keep", "keep", "drop", "change", "add"])


@seed(1)
@settings(max_examples=150, deadline=None, database=None)
@given(st.lists(st.tuples(FATES, FATES, st.sampled_from([" ", "\n\n"])), min_size=1, max_size=8))
def test_without_a_conflict_every_change_of_both_is_kept(fates):
    def written(side):
        ways = {"keep": "Old {0}.", "drop": "", "change": "New {0} by {1}.", "add": "Old {0}. More {0} by {1}."}
        chosen = (
            (ways["keep" if side is None else fate[side]].format(at, side), fate[2]) for at, fate in enumerate(fates)
        )
        return "".join(gap + words for words, gap in chosen if words).strip()

    def sentences(text):
        return {sentence.strip() for sentence in text.split(".")} - {""}

    texts = written(None), written(0), written(1)
    merged, (old, now, new) = merge(*texts), map(sentences, texts)
    if merged.conflicts:
        assert new - old <= sentences(merged.markdown)
    else:
        assert sentences(merged.markdown) == (old & now & new) | (now - old) | (new - old)

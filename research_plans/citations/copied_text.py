"""Finds sentences that take a paper's words without quotation marks."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from research_plans.citations import markup, passages
from research_plans.values import Study
from shamra import text

RUN = 9  # Words in a row. Fewer are often a long name or a set phrase.
SHORTEST_SENTENCE = 7
FEWEST_SUBJECT_WORDS = 3
# These do not count as copied, since every report of an experiment words its tests and measures alike.
_FORMULA = frozenset(
    text.terms("""
    statistically difference mean scores experimental control group pre post test
    area receiver operating characteristic curve
    توجد فروق ذات دلالة إحصائية متوسطي متوسطات درجات المجموعة المجموعتين التجريبية الضابطة التطبيق القبلي البعدي لصالح
    """)
)


def copied(markdown: str, studies: Sequence[Study], topic: str = "") -> Iterator[tuple[tuple[int, int], str]]:
    """Yields each copied sentence's span with the paper's key. Words from the topic do not count as copied."""
    unquoted, free = markup.masked(markdown, markup.QUOTATION), _runs(topic)
    abstracts = [(study, _runs(study.record.abstract)) for study in studies]
    for start, end in markup.sentence_spans(markdown):
        if markup.line_before(markdown, end).startswith((">", "|")):
            continue
        runs = _runs(markup.plain(unquoted[start:end])) - free
        for study, theirs in (pair for pair in abstracts if not runs.isdisjoint(pair[1])):
            taken = (runs & theirs) - _runs(study.record.title)
            words = " ".join(word for run in taken for word in run)
            if len(passages.subject_of(words) - _FORMULA) >= FEWEST_SUBJECT_WORDS:
                yield (start, end), study.key
                break


@lru_cache(maxsize=2048)
def _runs(content: str) -> frozenset[tuple[str, ...]]:
    """Returns every run of RUN words within a sentence. A shorter sentence counts as one run."""
    return frozenset(
        tuple(words[at : at + RUN])
        for words in map(text.words, text.sentences(content))
        if len(words) >= SHORTEST_SENTENCE
        for at in range(max(1, len(words) - RUN + 1))
    )

"""A three-way merge, by sentences, of a proposed text with a section that has changed since.

Two changes to one sentence conflict: words from both could make a claim that nobody wrote or checked.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise

from rapidfuzz.distance import Indel

from research_plans.citations import markup

_WHOLE_LINES = ("|", "#")


@dataclass(frozen=True)
class Merged:
    markdown: str
    conflicts: bool = False  # Where the texts conflict, `markdown` has the proposed wording.


@dataclass(frozen=True)
class _Sentence:
    words: str  # With its bullet or number. A heading or a table's row counts as one.
    gap: str = field(compare=False)  # The space or line breaks before it.
    opens_a_block: bool = field(compare=False)  # Such as a list's item.

    @property
    def is_a_line(self) -> bool:
        return self.opens_a_block and self.words.startswith(_WHOLE_LINES)


@dataclass(frozen=True)
class _Edit:
    """Puts `sentences` in the place of the original's from `start` up to `end`."""

    start: int
    end: int
    sentences: tuple[_Sentence, ...]

    @property
    def places(self) -> range:
        """Odd numbers stand for the original's sentences, and even ones for the gaps between them."""
        return range(2 * self.start + 1, 2 * self.end) or range(2 * self.start, 2 * self.start + 1)


def merge(original: str, present: str, proposed: str) -> Merged:
    if present in (original, proposed):
        return Merged(proposed)
    if not original:  # Two first drafts have no common original to merge from.
        return Merged(proposed, conflicts=True)
    old, now, new = map(_sentences, (original, present, proposed))
    (made, made_gaps), (wanted, wanted_gaps) = _changes(old, now), _changes(old, new)
    taken = {place: edit for edit in wanted for place in edit.places}
    edits, conflicts = [], False
    for edit in made:
        rival = next((taken[place] for place in edit.places if place in taken), None)
        if not rival:
            edits.append(edit)
        elif edit.start == edit.end == rival.start == rival.end:  # Both add something here.
            also_added = set(rival.sentences)
            edits.append(replace(edit, sentences=tuple(one for one in edit.sentences if one not in also_added)))
        else:
            conflicts |= edit != rival
    result = _applied(old, [*edits, *wanted], made_gaps | wanted_gaps)
    return Merged(_joined(result), conflicts or _duplicates_or_undeletes(result, old, now, new))


def _sentences(markdown: str) -> list[_Sentence]:
    found, gap = [], "\n\n"
    for line in markdown.split("\n"):
        is_whole = line.lstrip().startswith(_WHOLE_LINES)
        is_a_block = is_whole or bool(markup.LIST_ITEM.match(line))
        ends = [] if is_whole else [end for _start, end in markup.sentence_spans(line)]
        for start, end in pairwise([0, *ends[:-1], len(line)]):
            if words := line[start:end].lstrip():
                found.append(_Sentence(words, gap + line[start : end - len(words)], is_a_block and not start))
                gap = ""
        gap += "\n"
    return found


def _changes(old: list[_Sentence], new: list[_Sentence]) -> tuple[list[_Edit], dict[int, str]]:
    """The edits, and the changed gaps by the number of the original sentence that follows each."""
    edits: list[_Edit] = []
    pairs: list[tuple[int, int]] = []
    start = new_start = 0
    for at, new_at, size in Indel.opcodes([s.words for s in old], [s.words for s in new]).as_matching_blocks():
        if at - start == new_at - new_start:  # Equally many are paired, so that a conflict affects only one.
            reworded = list(zip(range(start, at), range(new_start, new_at), strict=True))
            pairs += reworded
            edits += (_Edit(was, was + 1, (new[now],)) for was, now in reworded)
        else:
            edits.append(_Edit(start, at, tuple(new[new_start:new_at])))
            pairs += [(start, new_start)] if start < at and new_start < new_at else []
        pairs += ((at + step, new_at + step) for step in range(size))
        start, new_start = at + size, new_at + size
    return edits, {at: new[new_at].gap for at, new_at in pairs if old[at].gap != new[new_at].gap}


def _applied(old: list[_Sentence], edits: list[_Edit], gaps: dict[int, str]) -> list[_Sentence]:
    result: list[_Sentence] = []
    done = 0
    for edit in [*sorted(edits, key=lambda edit: (edit.start, edit.end)), _Edit(len(old), len(old), ())]:
        result += (replace(old[at], gap=gaps.get(at, old[at].gap)) for at in range(done, edit.start))
        sentences = list(edit.sentences)
        if sentences and edit.start < edit.end and edit.start in gaps:
            sentences[0] = replace(sentences[0], gap=gaps[edit.start])
        result += sentences
        done = edit.end
    return result


def _joined(sentences: list[_Sentence]) -> str:
    """Joins the sentences, with a paragraph break wherever two new neighbours cannot share a line."""
    pieces = [sentence.words for sentence in sentences[:1]]
    for before, sentence in pairwise(sentences):
        must_part = "\n" not in sentence.gap and (before.is_a_line or sentence.opens_a_block)
        pieces += ["\n\n" if must_part else sentence.gap, sentence.words]
    return "".join(pieces).strip()


def _duplicates_or_undeletes(result: list[_Sentence], *texts: list[_Sentence]) -> bool:
    """Whether the merge duplicated a sentence that both sides moved, or brought back one that either deleted."""
    old, now, new = map(Counter, texts)
    return any(
        count > max(now[sentence], new[sentence]) or (old[sentence] and not (now[sentence] and new[sentence]))
        for sentence, count in Counter(result).items()
    )

"""Says, with no model, why a paper was found relevant: which of the topic's concepts it names."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from django.utils.translation import gettext as _

from discovery.ranking import concepts, phrases
from discovery.records.record import Record
from shamra import text

MOST_NAMED = 4
_CLITIC = re.compile("^(?:لل|[وب]ال)")


def in_words(record: Record, wordings: Sequence[str], *, by_meaning: bool = False) -> str:
    """In the active language."""
    in_title = list(named_in(f"{record.title} {record.other_title}", wordings))
    said = text.vocabulary(" ".join(in_title))
    rest = " ".join([phrases.without_notice(record.abstract), record.other_abstract, *record.keywords])
    elsewhere = [name for name in named_in(rest, wordings) if not text.vocabulary(name) <= said]
    places = (_("In its title: %(words)s."), in_title), (_("In its abstract: %(words)s."), elsewhere)
    if found := [message % {"words": _(", ").join(names[:MOST_NAMED])} for message, names in places if names]:
        return " ".join(found)
    return _("Close to the topic in meaning.") if by_meaning else _("Uses the same terms as the closest papers.")


def concepts_of(wording: str) -> list[str]:
    about = concepts.concepts_in(wording)
    return [name for name in (*about.phenomena, about.population) if name] or [wording]


def named_in(content: str, wordings: Sequence[str]) -> Iterator[str]:
    """Each concept of the wordings that the text names, or else the stretches of it that it does. None repeats."""
    held, said = text.vocabulary(content), set[str]()
    for concept, subject in (concept for wording in wordings for concept in _with_terms(wording)):
        whole = [concept] if subject <= held else _stretches(concept, held)
        for name in whole:
            if (terms := set(text.terms(name)) - phrases.GENERIC - phrases.WEAK) - said:
                said |= terms
                yield name


@lru_cache(maxsize=100)  # Every paper is compared with the same wordings, and a description can be long.
def _with_terms(wording: str) -> list[tuple[str, set[str]]]:
    return [(concept, set(phrases.subject_terms(concept))) for concept in concepts_of(wording)]


def _stretches(concept: str, held: frozenset[str]) -> list[str]:
    marked = (word if text.terms(word) and set(text.terms(word)) <= held else "\n" for word in concept.split())
    stretches = (_CLITIC.sub("ال", stretch.strip()) for stretch in " ".join(marked).split("\n"))
    return [stretch for stretch in stretches if any(map(str.isalpha, stretch))]

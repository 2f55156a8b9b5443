"""Groups a plan's papers by the terms that they are about."""

import re
from collections.abc import Sequence

from discovery.values import Term, key_terms
from research_plans.values import Study
from shamra import text

FEWEST_THEMES, MOST_THEMES, PAPERS_PER_THEME = 4, 10, 5

_GLOSS = re.compile(r"\b(\w{1,30} \w{1,30}) \(([^()]{2,60})\)")


def group_by_theme(topic: str, studies: Sequence[Study]) -> list[tuple[str, list[Study]]]:
    """The remaining papers form a last group with no name."""
    # The topic itself, or a term that most papers are about, tells none of them apart.
    terms = [
        term
        for term in key_terms([study.record for study in studies])
        if len(term.weights) >= 2
        and len(term.about if len(term.stems) > 1 else term.weights) <= max(2, 0.6 * len(studies))
        and not term.is_part_of(topic)
        and not _glosses(term, topic, studies)
    ]
    left = set(range(len(studies)))
    groups: dict[str, set[int]] = {}
    mentions: dict[str, set[int]] = {}

    def holders(term: Term) -> set[int]:
        """A paper that only mentions a term may join one that is about it."""
        about = term.about & left
        return set(term.weights) & left if len(about) == 1 and len(term.stems) > 1 else about

    def worth(term: Term) -> float:
        if len(members := holders(term)) < 2:
            return 0
        weight = sum(term.weights[at] for at in members & term.about) + min(term.chosen, len(members))
        return weight if len(term.stems) > 1 else 0.7 * weight

    for _ in range(min(MOST_THEMES, max(FEWEST_THEMES, len(studies) // PAPERS_PER_THEME))):
        if not (best := max(terms, key=worth, default=None)) or not worth(best):
            break
        groups[best.words], mentions[best.words] = holders(best), set(best.weights if len(best.stems) > 1 else ())
        left -= groups[best.words]
        terms = [term for term in terms if not term.restates(best.words)]
    for name, members in groups.items():
        members |= mentions[name] & left
        left -= members
    return [
        (name, [studies[at] for at in sorted(members)]) for name, members in (groups | {"": left}).items() if members
    ]


def _glosses(term: Term, topic: str, studies: Sequence[Study]) -> bool:
    """Whether a paper gives it as another name for the topic's words: "humpback whales (Megaptera novaeangliae)"."""
    for study in studies:
        for name, gloss in _GLOSS.findall(study.record.abstract[:3000]):
            if text.vocabulary(gloss) == term.stems and text.vocabulary(name) <= text.vocabulary(topic):
                return True
    return False

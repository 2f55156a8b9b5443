"""Finds the passage that a claim comes from by word overlap. Overlap can locate a passage, but never proves support."""

from collections import Counter
from collections.abc import Iterable

from discovery.values import Record, phrases
from research_plans.citations import abstracts, figures
from shamra import text

# Words for relations and reporting. Any two abstracts share them, so they do not count as overlap.
_RELATIONS = frozenset(
    text.terms("""
    increase decrease reduce reduction raise rise lead cause associated association related linked likely less greater
    large small improve promote require involve occur play due contribute depend report never cannot
    agree earlier others several none one two three much many work review draw drew rely possible rather instead since
    زيادة انخفاض ارتفاع أدى يؤدي ارتبط يرتبط وجدت بينت أشارت أكدت كشفت تتفق اتفقت أخرى غيرها عدة
    """)
)
_ROOT = 6  # Stems that share this many first letters count as one word, as "regulat" and "regulatori" are.
_FIGURE_WEIGHT = 6


def of(record: Record) -> list[str]:
    """The title, then the abstract's sentences. A model names one by its number in this list, and never retypes it."""
    return [record.title, *abstracts.sentences(record)]


def subject_of(wording: str) -> set[str]:
    return {
        term for term in text.vocabulary(wording) - phrases.GENERIC - _RELATIONS if len(term) > 1 and not term.isdigit()
    }


def found_in(terms: Iterable[str], source: str) -> set[str]:
    """Returns the terms that the source holds, even as part of a longer word or behind an Arabic prefix."""
    theirs = text.vocabulary(source)
    if "-" in source:  # "Pre-processing" is "preprocessing".
        theirs |= text.vocabulary(source.replace("-", ""))
    roots, joined = {term[:_ROOT] for term in theirs}, " ".join(theirs)
    arabic = {term[1:] for term in theirs if len(term) > 3 and term[0] in "بلفيتم"}
    return {
        term
        for term in terms
        if term[:_ROOT] in roots
        or (len(term) > _ROOT and term in joined)
        or (text.is_arabic(term) and (term in arabic or (len(term) > 3 and term[1:] in theirs | arabic)))
    }


def share_found(terms: set[str], source: str) -> float:
    """Returns the share of the terms that the source holds. A longer word is rarer, and counts for more."""

    def weight(some: set[str]) -> int:
        return sum(min(len(term), 8) if term.isalpha() else 8 for term in some)

    return weight(found_in(terms, source)) / weight(terms) if terms else 1.0


def closest(wording: str, record: Record) -> str:
    """Returns the abstract's most similar sentence, or "" if none shares a figure or two words with the claim."""
    sentences = abstracts.sentences(record)
    words, stated = text.vocabulary(wording), {f for f in figures.stated(wording) if figures.is_distinctive(f)}
    shared = {s: (words & text.vocabulary(s)) - stated | (stated & figures.available(s)) for s in sentences}
    holders = Counter(feature for features in shared.values() for feature in features)
    # A word counts for less the more sentences hold it. A figure counts for more, since it identifies one sentence.
    overlap = {
        s: sum((_FIGURE_WEIGHT if feature in stated else 1) / holders[feature] ** 0.5 for feature in shared[s])
        / (10 + len(s.split())) ** 0.3
        for s in sentences
    }
    if not any(len(features) >= 2 or features & stated for features in shared.values()):
        return ""

    def worth(sentence: str) -> float:
        # Background and aims repeat a claim's words too, but findings are what is cited, and they come late.
        reports = abstracts.has(abstracts.FINDING, sentence) - abstracts.has(abstracts.AIM, sentence)
        lateness = sentences.index(sentence) / len(sentences)
        return float(overlap[sentence] / max(overlap.values()) + 0.5 * lateness + 0.2 * reports)

    return max((sentence for sentence in sentences if shared[sentence]), key=worth)


def find_quotation(quotation: str, record: Record) -> str:
    """The source's own words for a quotation, or nothing. Text that normalises to nothing matches nothing."""
    if not (wanted := text.normalise(quotation)):
        return ""
    sentences = abstracts.sentences(record)
    whole = record.abstract if len(sentences) == len(text.sentences(record.abstract)) else " ".join(sentences)
    passage = next(
        (one for one in (*sentences, record.title, whole) if f" {wanted} " in f" {text.normalise(one)} "), ""
    )
    return exact if passage and (exact := quotation.strip(" …")) in record.text else passage

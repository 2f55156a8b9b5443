"""The messages that describe each query to a source: its label, outcome and warnings."""

from collections.abc import Sequence

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from discovery.indexes import search as index
from discovery.models import SourceQuery
from discovery.sources import registry

ARXIV_THANKS = "Thank you to arXiv for use of its open access interoperability."  # arXiv asks for these words.
VENUES = {"all": gettext_lazy("All"), "journal": gettext_lazy("Journals"), "conference": gettext_lazy("Conferences")}
WARNINGS = {
    "no_truncation": gettext_lazy("This source does not support * here, so each word was sent without it."),
    "no_tags": gettext_lazy("This source lacks some of the field tags, so those terms were searched more widely."),
    "no_keywords": gettext_lazy("This source has no authors' keywords, so only the other fields were searched."),
    "no_signs": gettext_lazy("Signs such as + and / were left out of the terms."),
    "plain_words": gettext_lazy("AND, OR and NOT were ignored. They work in a systematic search."),
    "shortfall": gettext_lazy(
        "Records skipped because they had no title, were repeated or missing, or were not studies: %(detail)s."
    ),
    "english_only": gettext_lazy("This source has no Arabic, so it was not asked. Search it in English."),
    "no_brackets": gettext_lazy("This source may ignore brackets."),
    "no_operators": gettext_lazy("This source has no operators or phrases, so any of the words can match."),
    "full_text": gettext_lazy("This source also searches full texts, so a term may not be in the title or abstract."),
    "words_dropped": gettext_lazy("This source did not know these terms, and left them out: %(detail)s"),
    "withheld": gettext_lazy("A publisher withholds some of these references."),
    "chain_cut": gettext_lazy("Only the first 100 links of each paper were followed."),
    "unchained": gettext_lazy("Papers whose citations could not be followed: %(detail)s."),
    "unread": gettext_lazy("Records in this file that could not be read, and are not counted: %(detail)s."),
}


def label(query: SourceQuery) -> str:
    name = registry.label(query.source) if query.role != "file" else query.source
    roles = {
        "meaning": _("%(source)s (by meaning)"),
        "fallback": _("%(source)s (fallback)"),
        "citations": _("%(source)s (citations)"),
        "earlier": _("%(source)s (earlier search)"),
        "file": _("%(source)s (file)"),
    }
    return roles.get(query.role, "%(source)s") % {"source": name}


def _reason(query: SourceQuery) -> str:
    return f"{registry.FAILURES[query.error]} {f'({query.detail})' if query.detail else ''}".strip()


def failure(query: SourceQuery) -> str:
    reason = query.error and _reason(query)
    return reason and _("The search of %(source)s failed: %(reason)s.") % {"source": label(query), "reason": reason}


def outcome(query: SourceQuery) -> str:
    counts = {"retrieved": query.retrieved + query.repeated, "reported": query.reported}
    told = _("Records retrieved: %(retrieved)s.")
    if query.status == "failed":
        return f"{failure(query)} {told % counts if query.retrieved else ''}".strip()
    if query.status == "truncated" and query.reported is None:
        told = _("Only the first %(retrieved)s records were retrieved.")
    elif query.status == "truncated":
        told = _("Truncated: %(retrieved)s records retrieved, of %(reported)s reported.")
    repeated = _("Already found by an earlier query, and not counted again: %(count)s.") % {"count": query.repeated}
    return f"{told % counts} {repeated if query.repeated else ''}".strip()


def warnings(query: SourceQuery) -> list[str]:
    return [explain(code, detail) for code, detail in query.warnings]


def explain(code: str, detail: str) -> str:
    return str(WARNINGS[code]) % {"detail": detail} if code in WARNINGS else index.explain(code, detail)


def about_failures(queries: Sequence[SourceQuery]) -> list[tuple[str, str]]:
    """For a plan's warnings, as codes and messages: each source that failed, and what the library's index missed."""
    found = []
    for source, last in {query.source: query for query in queries if query.error}.items():
        message = _("The search of %(source)s failed: %(reason)s.")
        if any(query.source == source and query.role != "meaning" and not query.error for query in queries):
            message = _("%(source)s answered only some of the queries: %(reason)s. Searching again may find more.")
        found.append(("source_failed", message % {"source": registry.label(source), "reason": _reason(last)}))
    missed = {code: detail for query in queries for code, detail in query.warnings if code not in WARNINGS}
    return found + [(code, index.explain(code, detail)) for code, detail in missed.items()]

"""How a source's part in a search is told to the reader."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from discovery.indexes import search as index
from discovery.models import SourceQuery
from discovery.sources.registry import FAILURES, LABELS

ARXIV_THANKS = "Thank you to arXiv for use of its open access interoperability."  # In the words that it asks for.
VENUES = {"all": gettext_lazy("All"), "journal": gettext_lazy("Journals"), "conference": gettext_lazy("Conferences")}
WARNINGS = {
    "no_truncation": gettext_lazy("This source has no * for word endings here, so each word was sent as it stands."),
    "no_tags": gettext_lazy("This source lacks some of the field tags, so those terms were searched more widely."),
    "no_keywords": gettext_lazy("This source has no authors' keywords, so only the other fields were searched."),
    "no_signs": gettext_lazy("Signs such as + and / were left out of the terms."),
    "plain_words": gettext_lazy("AND, OR and NOT were ignored. They work in a systematic search."),
    "shortfall": gettext_lazy("Reported but not kept, being untitled, repeated, missing or no study: %(detail)s."),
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
    name = str(LABELS.get(query.source, query.source)) if query.role != "file" else query.source
    roles = {
        "fallback": _("%(source)s (fallback)"),
        "citations": _("%(source)s (citations)"),
        "file": _("%(source)s (file)"),
    }
    return roles.get(query.role, "%(source)s") % {"source": name}


def failure(query: SourceQuery) -> str:
    reason = f"{FAILURES[query.error]} {f'({query.detail})' if query.detail else ''}".strip() if query.error else ""
    return reason and _("The search of %(source)s failed: %(reason)s.") % {"source": label(query), "reason": reason}


def outcome(query: SourceQuery) -> str:
    counts = {"retrieved": query.retrieved, "reported": "?" if query.reported is None else query.reported}
    retrieved = _("Records retrieved: %(retrieved)s.") % counts
    if query.status == "failed":
        return f"{failure(query)} {retrieved if query.retrieved else ''}".strip()
    if query.status == "truncated":
        return _("Truncated: %(retrieved)s records retrieved, of %(reported)s reported.") % counts
    return retrieved


def warnings(query: SourceQuery) -> list[str]:
    return [explain(code, detail) for code, detail in query.warnings]


def explain(code: str, detail: str) -> str:
    return str(WARNINGS[code]) % {"detail": detail} if code in WARNINGS else index.explain(code, detail)

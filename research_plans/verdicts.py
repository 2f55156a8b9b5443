"""What a citation's check means, in the active language."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from research_plans.models import Citation, Evidence

LABELS = {
    "supported": gettext_lazy("Supported"),
    "contradicted": gettext_lazy("Contradicted"),
    "unsupported": gettext_lazy("Not supported"),
    "quoted": gettext_lazy("Quoted"),
    "unchecked": gettext_lazy("Not checked"),
}
_JUDGED = {
    "supported": gettext_lazy(
        "A model read the marked passage as supporting the claim. Code confirmed that the passage is the paper's, "
        "that it bears on the claim, and that any figures and quotations are there."
    ),
    "contradicted": gettext_lazy("A model read the marked passage as saying otherwise."),
    "unsupported": gettext_lazy("A model found that the abstract does not say this, or says less."),
}
_REASONS = {
    "quoted": gettext_lazy("Quoted word for word from the marked passage."),
    "no_abstract": gettext_lazy("This record has no abstract. Read the paper before you keep the claim."),
    "quotation_not_found": gettext_lazy("The quoted words are not in this abstract."),
    "figure_not_found": gettext_lazy("This figure is not in the abstract: %(detail)s"),
    "unrelated": gettext_lazy("The abstract shares almost none of the claim's subject words."),
    "little_overlap": gettext_lazy("The abstract shares few of the claim's subject words, and no model has judged it."),
    "absence": gettext_lazy(
        "A model found that the abstract sets out to study something else. Only the full text can show what a paper "
        "leaves out."
    ),
    "unconfirmed": gettext_lazy("A model called it supported, but code could not confirm that. Judge it yourself."),
    "check_failed": gettext_lazy("The model that judges claims did not answer. Check the citations again."),
    "not_judged": gettext_lazy(
        "Code found no fault, but no model has judged it. A marked passage is only the closest."
    ),
}
_DOI = {
    "confirmed": gettext_lazy("The DOI matches this record in %(sources)s, with no retraction listed (%(date)s)."),
    "retracted": gettext_lazy("This paper has been retracted."),
    "mismatch": gettext_lazy("This DOI is registered for another work: %(detail)s"),
    "not_found": gettext_lazy("This DOI is unknown to %(sources)s. It may be mistyped, or registered elsewhere."),
    "unchecked": gettext_lazy("The DOI and retractions were not checked."),
    "no_doi": gettext_lazy("The record has no DOI, so retractions were not checked."),
}


def label(citation: Citation) -> str:
    if citation.evidence.is_in_doubt:
        return _("Retracted") if citation.evidence.study.record.retracted else _("Wrong DOI")
    return of_claim(citation)


def of_claim(citation: Citation) -> str:
    return _("Not confirmed") if citation.reason == "unconfirmed" else str(LABELS[citation.verdict])


def explanation(citation: Citation) -> str:
    wording = _JUDGED[citation.verdict] if citation.reason == "judged" else _REASONS[citation.reason]
    return str(wording) % {"detail": citation.detail}


def about_doi(evidence: Evidence) -> str:
    found = evidence.doi_check or {}
    status = "retracted" if evidence.record["retracted"] else evidence.doi_status
    return str(_DOI[status]) % {**found, "sources": _(", ").join(found.get("sources", []))}

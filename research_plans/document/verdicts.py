"""What a citation's check means, in the active language."""

from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from discovery.services import DOI_ORG
from discovery.values import DoiCheck
from research_plans.models import Citation, Evidence
from shamra.runs.failures import of_stored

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
    "paraphrase": gettext_lazy(
        "The claim and the marked passage share few words. A model read them twice, the second time looking for "
        "anything added, and found that they agree. Code confirmed any figures and quotations."
    ),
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
        "Automatic checks found no problem, but no model has read this claim. "
        "Any marked passage is only the closest in wording, and may not support it."
    ),
}
_DOI = {
    "confirmed": gettext_lazy("The DOI matches this record in %(sources)s, with no retraction listed (%(date)s)."),
    "registered": gettext_lazy(
        "The DOI exists (%(date)s). No source describes it, so its title and retractions were not checked."
    ),
    "retracted": gettext_lazy("This paper has been retracted."),
    "mismatch": gettext_lazy("This DOI is registered for another work: %(detail)s"),
    "not_found": gettext_lazy("This DOI is unknown to %(sources)s. It may be mistyped, or registered elsewhere."),
    "unchecked": gettext_lazy("The DOI and retractions were not checked."),
    "no_doi": gettext_lazy("The record has no DOI, so retractions were not checked."),
}


class Mark(NamedTuple):
    label: object
    why: object
    wanted: object  # The text of the blank that replaces the mark in an export.


MARKS = {
    "needs_source": Mark(
        gettext_lazy("Needs a source"),
        gettext_lazy("This sentence states a fact that a committee would want cited. Cite a paper, or edit it."),
        gettext_lazy("a source for this claim"),
    ),
    "not_read": Mark(
        gettext_lazy("Not checked"),
        gettext_lazy("The provider's content filter blocked this sentence. Decide whether it needs a source."),
        gettext_lazy("check whether this sentence needs a source"),
    ),
    "possible_source": Mark(
        gettext_lazy("Is this a citation?"),
        gettext_lazy("Part of this sentence looks like a citation, and matches none of the plan's papers."),
        gettext_lazy("check the source that this sentence seems to cite"),
    ),
    "invented_fact": Mark(
        gettext_lazy("Confirm or cite"),
        gettext_lazy(
            "This sentence reports something as done, and you have not said that it was. Confirm it if it is your own, "
            "cite a source if it is someone else's, or edit it."
        ),
        gettext_lazy("confirm that this was done, or give its source"),
    ),
}


def label(citation: Citation) -> str:
    if citation.evidence.is_in_doubt:
        return _("Retracted") if citation.evidence.study.record.retracted else _("Wrong DOI")
    return of_claim(citation)


def of_claim(citation: Citation) -> str:
    return _("Not confirmed") if citation.reason == "unconfirmed" else str(LABELS[citation.verdict])


def explanation(citation: Citation) -> str:
    wording = _JUDGED[citation.verdict] if citation.reason == "judged" else _REASONS[citation.reason]
    problem = of_stored(citation.failure)
    return str(wording) % {"detail": citation.detail} + (f" {problem.message}" if problem else "")


def about_doi(evidence: Evidence) -> str:
    found = evidence.doi_check or DoiCheck("unchecked")
    status = "retracted" if evidence.record.retracted else evidence.doi_status
    if status == "not_found" and found.sources == [DOI_ORG]:
        return _("doi.org has no such DOI. It may be mistyped, or never have been registered.")
    return str(_DOI[status]) % {**vars(found), "sources": _(", ").join(found.sources)}

"""The message that the author sees for each defect."""

from django.utils.translation import gettext_lazy as _

DEFECTS = {
    "claim_unsupported": _("The cited abstract does not support this claim."),
    "claim_contradicted": _("The cited abstract contradicts this claim."),
    "figure_not_found": _("This figure is not in the abstract: %(detail)s"),
    "quotation_not_found": _("The quoted words are not in this abstract."),
    "possible_source": _("This sentence cites a source that is not among the plan's papers."),
    "invented_fact": _("This sentence reports something that you have not said was done."),
    "retracted_source": _("This paper has been retracted."),
    "copied_text": _("This sentence takes a paper's words without quotation marks."),
    "sentence_language": _("This sentence is not in the plan's language."),
    "wrong_researcher": _("This plan calls its author %(detail)s, and this sentence does not."),
    "wrong_language": _("This section is not in the plan's language."),
    "section_short": _("This section is far under its target (words: %(detail)s)."),
    "section_long": _("This section is far over its target (words: %(detail)s)."),
    "repetition": _("This sentence repeats an earlier one."),
    "sample_differs": _("This sample size differs from the study's (here / in the study: %(detail)s)."),
    "sample_arithmetic": _("The groups do not add up to the sample (%(detail)s)."),
    "method_differs": _("This sentence names a methodology that differs from the study design."),
    "no_question": _("Question %(detail)s of the design was not found here."),
    "no_objective": _("No objective was found for question %(detail)s."),
    "no_instrument": _("No instrument was found for question %(detail)s."),
    "no_analysis": _("No analysis was found for question %(detail)s."),
    "uneven_objectives": _("Objectives and questions differ in number (%(detail)s)."),
    "misaligned": "%(detail)s",  # The model's own sentence.
    "rewrite_overtaken": _("The section changed while it was being rewritten, so the rewrite needs your approval."),
    "rewrite_for_comment": _("This rewrite answers a comment."),
    "rewrite_of_own_text": _("The rewrite changes sentences that you wrote, so it needs your approval."),
}


def describe(code: str, detail: str = "") -> str:
    return str(DEFECTS[code]) % {"detail": detail}

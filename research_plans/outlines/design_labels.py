"""What users call the parts of a study design."""

from django.utils.translation import gettext_lazy as _

DESIGN_LABELS = {
    "problem": _("Problem"),
    "variables": _("Variables or concepts"),
    "hypotheses": _("Hypotheses"),
    "approach": _("Design"),
    "population": _("Who or what is studied"),
    "sample": _("Sample"),
    "setting": _("Setting"),
    "data": _("Data and instruments"),
    "framework": _("Framework"),
    "procedure": _("Procedure"),
    "risks": _("Risks and fallbacks"),
}
AIM_LABELS = {
    "question": _("Question"),
    "objective": _("Objective"),
    "instrument": _("Instrument"),
    "analysis": _("Analysis"),
}
PART_LABELS = {
    "title": _("Title"),
    "methodology_type": _("Methodology"),
    "duration_months": _("Duration in months"),
    **DESIGN_LABELS,
    **AIM_LABELS,
}

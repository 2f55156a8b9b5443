"""Why a harvest stopped. A run stores the code and a detail, so that it reads in either language."""

from django.utils.translation import gettext_lazy as _

from discovery.models import Harvest
from shamra.errors import Problem
from shamra.runs import failures

_LATER = _("What was read is kept. Harvest again later, and it will go on from there.")
_ADDRESS = _("Check the address. A journal's usually ends in /oai, and a DSpace repository's in /oai/request.")
_TELL_THEM = _("What was read is kept. Try again later, or tell whoever runs the repository.")
EXPLANATIONS = {
    "repository_unreachable": (
        _("The repository could not be reached."),
        _("Check the address and the network. What was read is kept, and the next harvest goes on from there."),
    ),
    "repository_timeout": (_("The repository took too long to answer."), _LATER),
    "repository_certificate": (_("The repository's security certificate cannot be trusted."), _TELL_THEM),
    "repository_busy": (_("The repository asks to be left alone until %(detail)s."), _LATER),
    "repository_fault": (_("The repository reported a fault of its own: %(detail)s."), _LATER),
    "repository_refused": (_("The repository refused the request: %(detail)s."), _ADDRESS),
    "not_a_repository": (_("The reply from this address is not OAI-PMH, or was cut short."), _ADDRESS),
    "repository_moved": (
        _("This address redirects to %(detail)s, and Shamra calls only the site that you give."),
        _("If you trust that address, harvest it instead."),
    ),
    "reply_too_large": (_("The repository sent a page of more than 50 MB."), _TELL_THEM),
    "no_sets": (_("The repository has no sets."), _("Harvest it without a set.")),
    "no_format": (_("The repository offers its records in neither Dublin Core nor MODS."), _TELL_THEM),
    "list_loops": (_("The repository keeps sending the same pages, or empty ones."), _TELL_THEM),
    "list_expires": (_("The repository keeps losing its place in the list."), _TELL_THEM),
    "list_too_long": (_("The repository lists more than 1,000,000 records."), _("Harvest its sets one at a time.")),
}


class HarvestError(Exception):
    def __init__(self, code: str, detail: str = "") -> None:
        super().__init__(code, detail)
        self.code, self.detail = code, detail


def problem_of(harvest: Harvest) -> Problem | None:
    if not (run := harvest.run) or harvest.status not in ("failed", "cancelled"):
        return None
    if run.error_code not in EXPLANATIONS:
        return failures.problem_of(run)
    message, remediation = EXPLANATIONS[run.error_code]
    return Problem(run.error_code, str(message) % {"detail": failures.isolated(run.error_detail)}, remediation)

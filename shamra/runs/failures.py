"""Why a run failed and what to do about it, in the reader's language."""

from django.utils import translation
from django.utils.translation import gettext_lazy as _

from shamra.errors import Problem
from shamra.llm.failures import Cause
from shamra.runs.models import Run

_TRY_AGAIN = _("Try again: only what is missing will be redone.")
_WAIT = _("Wait a few minutes, then try again.")
_CHECK_ADDRESS = _("Check that the server is running, and that its address is right under “Connect a model”.")
_REWORD = _("Reword the outline or the topic, or use evidence mode, which calls no model.")
_OTHER_MODEL = _("Try again, or choose another model.")
_GO_ON_LATER = _("What is written is kept. Try again next month, or when the administrator has raised the budget.")
_OTHERS_BUDGET = _("What is left of the monthly budget of %(payer)s does not cover the next model call.")
_NO_MONEY = (Cause.OVER_BUDGET, Cause.INSTALLATION_OVER_BUDGET, Cause.PRICE_UNKNOWN)

EXPLANATIONS: dict[str, tuple[object, object]] = {
    Cause.BAD_KEY: (
        _("The model provider refused the API key."),
        _("An administrator can correct it under “Connect a model”, or in the environment if it is set there."),
    ),
    Cause.NOT_FOUND: (
        _("The provider has no such model or address."),
        _("An administrator can choose another under “Connect a model”, or in SHAMRA_MODEL."),
    ),
    Cause.DENIED: (
        _("The model provider refused access."),
        _("Check the key's permissions with the provider, and that no proxy stands in the way."),
    ),
    Cause.COUNTRY: (
        _("The model provider does not serve the country that Shamra runs in. The key is not at fault."),
        _("Connect another provider, or a model of your own."),
    ),
    Cause.DAILY_QUOTA: (
        _("The model provider's daily quota is used up."),
        _("What is written is kept. Try again tomorrow, or raise the quota with the provider."),
    ),
    Cause.NO_CREDIT: (
        _("The model provider's account is out of credit or over its spending limit."),
        _("Add credit or raise the limit, then try again."),
    ),
    Cause.RATE_LIMITED: (
        _("The model provider is limiting the rate of requests."),
        _("Try again later, or raise the limit with the provider."),
    ),
    Cause.UNREACHABLE: (
        _("The model server could not be reached."),
        _(
            "Check that the server is running, and that its address is right under “Connect a model”. "
            "In a container, use host.docker.internal instead of localhost."
        ),
    ),
    Cause.NOT_A_MODEL: (_("The server's reply did not come from a language model."), _CHECK_ADDRESS),
    Cause.TIMEOUT: (
        _("The model took too long to answer."),
        _("Try again. For a slow server, raise SHAMRA_MODEL_TIMEOUT or set SHAMRA_MODEL_CONCURRENCY to 1."),
    ),
    Cause.SERVER_ERROR: (_("The model server reported a fault of its own."), _WAIT),
    Cause.REJECTED: (_("The model server rejected the request."), _OTHER_MODEL),
    Cause.CONTEXT: (
        _("The model's context is too small, even with less evidence."),
        _("Give the model a context of at least 8,192 tokens (in Ollama, OLLAMA_CONTEXT_LENGTH), or choose another."),
    ),
    Cause.FILTERED: (
        _("The provider's content filter blocked the text. Research on violence or self-harm can set it off."),
        _REWORD,
    ),
    Cause.REFUSED: (_("The model declined to write this."), _REWORD),
    Cause.BROKEN_STREAM: (_("The model's reply broke off before its end."), _TRY_AGAIN),
    Cause.EMPTY: (_("The model sent an empty reply."), _OTHER_MODEL),
    Cause.OUT_OF_TOKENS: (
        _("The model used up its output on thinking and gave no answer."),
        _("Give it a larger context, or choose a model that thinks less."),
    ),
    Cause.LEFT_OUT: (_("The model's reply left them out."), _OTHER_MODEL),
    Cause.BAD_JSON: (_("The model twice answered with something other than the JSON it was asked for."), _OTHER_MODEL),
    Cause.NOT_CONFIGURED: (
        _("No language model is connected."),
        _("Use evidence mode, or have an administrator choose one under “Connect a model”."),
    ),
    Cause.OVER_BUDGET: (_("What is left of your monthly budget does not cover the next model call."), _GO_ON_LATER),
    Cause.INSTALLATION_OVER_BUDGET: (
        _("What is left of this installation's monthly budget does not cover the next model call."),
        _GO_ON_LATER,
    ),
    Cause.PRICE_UNKNOWN: (
        _("A budget limits the cost, but the model has no price."),
        _("Ask the administrator to enter the model's price, then try again."),
    ),
    Cause.UNSTEADY: (
        _("The embedding server keeps answering with different models under one name."),
        _("Make sure that its address serves only one model. The work resumes within an hour."),
    ),
    "disk_full": (_("There is no room left on the disk."), _("Check that the disk has room, and try again.")),
    "worker_crashed": (_("The worker crashed three times on this task."), _TRY_AGAIN),
    "cancelled": (_("The work was cancelled."), _TRY_AGAIN),
    "internal_error": (
        _("Shamra met an unexpected error."),
        _("Try again. If it happens again, the server's log has the details."),
    ),
}


def problem_of(run: Run, *, is_own: bool = True) -> Problem | None:
    """`is_own` is whether the reader is the one who started the run, and pays for it."""
    if run.status not in (Run.Status.FAILED, Run.Status.CANCELLED):
        return None
    names_payer = not is_own and run.error_code == Cause.OVER_BUDGET
    return explained(run.error_code or "cancelled", run.error_detail, run.user.get_username() if names_payer else "")


def explained(code: str, detail: str = "", payer: object = "") -> Problem:
    """`detail` is a ModelError's. `payer` says whose budget it was, unless it is the reader's."""
    message, remediation = EXPLANATIONS.get(code, EXPLANATIONS["internal_error"])
    if payer and code == Cause.OVER_BUDGET:
        message = _OTHERS_BUDGET % {"payer": payer}
    status = 409 if code == "cancelled" else 402 if code in _NO_MONEY else 502 if code.startswith("model_") else 500
    words, _newline, names = detail.partition("\n")
    words = isolated(words)
    offer = _("Its models include: %(names)s.") % {"names": names} if names else ""
    return Problem(code, f"{message} ({words})" if words else message, f"{offer} {remediation}".strip(), status=status)


def isolated(words: str) -> str:
    """A server's words, set apart so that their final punctuation does not jump in an Arabic line."""
    return f"\u2068{words}\u2069" if words and translation.get_language_bidi() else words


def of_stored(failure: str) -> Problem | None:
    """The Problem for a ModelError that was stored as text, or None for any other text."""
    cause, _colon, detail = failure.partition(": ")
    is_known = cause in EXPLANATIONS or cause == Cause.STOPPED
    return explained(cause, detail, _("whoever asked for this")) if is_known else None

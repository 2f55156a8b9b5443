"""For forms that create a secret, such as a token: a resubmission creates no second one, and it is shown once."""

import base64
import json
import secrets
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.crypto import salted_hmac

from shamra.accounts.models import Receipt
from shamra.database import locks

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

COOKIE = "ticket"
KEPT = timedelta(days=1)  # A form that is sent again after this long counts as new.


class Submission:
    """One filled-in form. It is identified by its CSRF token, which Django masks differently on every page load.

    The secret is encrypted with a ticket that only the browser keeps, so a copy of the database does not reveal it.
    """

    def __init__(self, request: HttpRequest) -> None:
        self.request = request
        sent = {"csrfmiddlewaretoken": secrets.token_hex(), **dict(request.POST.lists())}
        self.ticket = salted_hmac("shamra.submission", json.dumps([request.path, sent]), algorithm="sha256").hexdigest()

    def is_repeat(self) -> bool:
        """Call this inside `atomic`. It waits for an identical request that is still being handled."""
        locks.name("submission", self.ticket)
        return Receipt.objects.filter(key=_key(self.request, self.ticket)).exists()

    def keep(self, secret: Any) -> None:
        """Store the secret, which may be any JSON value, in the transaction that created it."""
        Receipt.objects.filter(created_at__lt=timezone.now() - KEPT).delete()
        sealed = _cipher(self.ticket).encrypt(json.dumps(secret).encode()).decode()
        Receipt.objects.create(key=_key(self.request, self.ticket), sealed=sealed)

    def redirect(self, path: str) -> HttpResponse:
        """Redirect to the page that shows the secret."""
        response = redirect(path)
        secure = self.request.is_secure()
        response.set_cookie(COOKIE, self.ticket, 300, path=path, secure=secure, httponly=True, samesite="Lax")
        return response


def render_with_secret(request: HttpRequest, template: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    """The template gets `secret` just after the redirect, and never again."""
    if not (ticket := request.COOKIES.get(COOKIE)):
        return render(request, template, context, status=status)
    if receipt := Receipt.objects.filter(key=_key(request, ticket)).first():
        context = context | {"secret": json.loads(_cipher(ticket).decrypt(receipt.sealed))}
    response = render(request, template, context, status=status)
    response.delete_cookie(COOKIE, path=request.path, samesite="Lax")
    return response


def _key(request: HttpRequest, ticket: str) -> str:
    return salted_hmac("shamra.receipt", f"{request.user.pk} {ticket}", algorithm="sha256").hexdigest()


def _cipher(ticket: str) -> "Fernet":
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(salted_hmac("shamra.secret", ticket, algorithm="sha256").digest()))

"""Ways in: the owner's first link, signing in, signing up, and a forgotten password."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.forms import PasswordResetForm
from django.core.exceptions import NON_FIELD_ERRORS
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET

from shamra.accounts import services, throttling
from shamra.accounts.forms import SignInForm, SignUpForm
from shamra.accounts.services import WelcomeTokens, owner

OPEN_SIGN_UPS = 100  # From one address, in the throttle's span.
RESETS_AN_EMAIL, RESETS_AN_ADDRESS = 3, 50


@require_GET
@never_cache
@transaction.atomic
def welcome(request: HttpRequest, token: str) -> HttpResponse:
    user = owner()
    if user.has_usable_password() or not WelcomeTokens().check_token(user, token):
        return render(request, "accounts/link_spent.html", status=403)
    login(request, user)
    return redirect("password")


class SignIn(auth.LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **given: Any) -> dict[str, Any]:
        return super().get_context_data(**given) | {"sign_up_is_open": settings.SHAMRA_SIGN_UP_IS_OPEN}

    def form_invalid(self, form: Any) -> HttpResponse:
        throttled = form.has_error(NON_FIELD_ERRORS, "throttled")
        return self.render_to_response(self.get_context_data(form=form), status=429 if throttled else 200)


@never_cache
@sensitive_post_parameters()
def sign_up(request: HttpRequest, token: str = "") -> HttpResponse:
    invitation = services.invitation_for(token)
    form = SignUpForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        if not invitation and (seconds := throttling.wait_for(f"sign up {request.META['REMOTE_ADDR']}", OPEN_SIGN_UPS)):
            form.add_error(None, throttling.too_many(seconds))
        else:
            services.sign_up(user := form.save(commit=False), token)
            login(request, user)
            return redirect("plans")
    return render(request, "accounts/sign_up.html", {"form": form}, status=400 if form.errors else 200)


def forgot_password(request: HttpRequest) -> HttpResponse:
    """The answer is the same whether or not the address has an account."""
    form = PasswordResetForm(request.POST if request.method == "POST" and settings.SHAMRA_MAIL else None)
    if form.is_valid():
        limits = {request.META["REMOTE_ADDR"]: RESETS_AN_ADDRESS, form.cleaned_data["email"].lower(): RESETS_AN_EMAIL}
        if seconds := next(filter(None, (throttling.wait_for(f"reset {key}", n) for key, n in limits.items())), 0):
            form.add_error(None, throttling.too_many(seconds))
        else:
            site = urlsplit(settings.SHAMRA_PUBLIC_URL)
            wording = "accounts/reset_subject.txt", "accounts/reset_message.txt"
            form.save(site.netloc, *wording, use_https=site.scheme == "https")
    context = {"form": form, "can_mail": bool(settings.SHAMRA_MAIL), "sent": form.is_bound and not form.errors}
    return render(request, "accounts/forgot_password.html", context, status=400 if form.errors else 200)


reset_password = auth.PasswordResetConfirmView.as_view(
    template_name="accounts/reset_password.html", post_reset_login=True, success_url="/"
)

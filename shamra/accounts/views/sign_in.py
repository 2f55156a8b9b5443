"""Pages for the owner's first link, signing in, signing up, and a forgotten password."""

from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.forms import PasswordResetForm
from django.contrib.auth.models import User
from django.core.exceptions import NON_FIELD_ERRORS
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET

from shamra import text, views
from shamra.accounts import double_clicks, passwords, rate_limits, services
from shamra.accounts.forms import SignInForm, SignUpForm
from shamra.accounts.services import WelcomeTokens, owner
from shamra.database import locks
from shamra.errors import Problem

OPEN_SIGN_UPS = 100  # From one IP address, in one rate limit window. A whole class may share an address.
RESETS_PER_EMAIL, RESETS_PER_IP = 3, 50  # In one rate limit window, so that no inbox is flooded.
JUST_JOINED = timedelta(hours=1)  # Only an account this new can come from a repeated sign-up.
SIGNING_IN = ("sign-in", "admin:login", "sign-up", "password_reset_confirm", "password")


@require_GET
@never_cache
@transaction.atomic
def welcome(request: HttpRequest, token: str) -> HttpResponse:
    user = locks.rows(User.objects.filter(pk=owner().pk)).get()
    if request.user == user and not user.has_usable_password():  # The link was opened twice.
        return redirect("password")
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
    form = SignUpForm(request.POST if request.method == "POST" else None)
    try:
        invitation = services.invitation_for(token)
        if form.is_valid():
            key = f"sign up {request.META['REMOTE_ADDR']}"
            if invitation or not (seconds := rate_limits.wait_for(key, OPEN_SIGN_UPS)):
                services.sign_up(user := form.save(commit=False), token)
                login(request, user)
                return redirect("plans")
            form.add_error(None, rate_limits.too_many(seconds))
    except Problem as problem:
        if problem.code == "invalid_user_name":
            form.add_error("username", problem.message)
        elif token and _has_just_joined(request):
            return redirect("plans")
        else:
            raise
    if form.has_error("username") and _has_just_joined(request):
        return redirect("plans")
    return render(request, "accounts/sign_up.html", {"form": form}, status=400 if form.errors else 200)


def _has_just_joined(request: HttpRequest) -> bool:
    """Whether an earlier click already created this account. Older ones are not tried, to spare their rate limit."""
    newcomers = User.objects.filter(date_joined__gt=timezone.now() - JUST_JOINED)
    if request.method != "POST":  # They have gone back to their invitation.
        return newcomers.filter(pk=request.user.pk or 0).exists()
    name = User.normalize_username(text.one_line(request.POST.get("username", "")))
    return newcomers.filter(username=name).exists() and double_clicks.signs_in(request)


def form_expired(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Accept a double click whose CSRF token the first click's sign-in made stale. It never switches the user."""
    name = User.normalize_username(request.POST.get("username", "").strip())
    route = request.resolver_match and request.resolver_match.view_name
    if route in SIGNING_IN and name == request.user.get_username() and double_clicks.signs_in(request):
        return redirect(SignIn(request=request).get_success_url())
    return views.form_expired(request, reason)


def forgot_password(request: HttpRequest) -> HttpResponse:
    """The answer is the same whether or not the address has an account."""
    form = PasswordResetForm(request.POST if request.method == "POST" and settings.SHAMRA_MAIL else None)
    if form.is_valid():
        limits = {request.META["REMOTE_ADDR"]: RESETS_PER_IP, form.cleaned_data["email"].lower(): RESETS_PER_EMAIL}
        if seconds := next(filter(None, (rate_limits.wait_for(f"reset {key}", n) for key, n in limits.items())), 0):
            form.add_error(None, rate_limits.too_many(seconds))
        else:
            site = urlsplit(settings.SHAMRA_PUBLIC_URL)
            wording = "accounts/reset_subject.txt", "accounts/reset_message.txt"
            form.save(site.netloc, *wording, use_https=site.scheme == "https")
    context = {"form": form, "can_mail": bool(settings.SHAMRA_MAIL), "sent": form.is_bound and not form.errors}
    return render(request, "accounts/forgot_password.html", context, status=400 if form.errors else 200)


class ResetPassword(auth.PasswordResetConfirmView):
    template_name = "accounts/reset_password.html"

    def form_valid(self, form: Any) -> HttpResponse:
        if not passwords.replace(form.user, form.cleaned_data["new_password1"]):
            self.validlink = False
            return self.render_to_response(self.get_context_data())
        login(self.request, form.user)
        return redirect("plans")

    def render_to_response(self, context: dict[str, Any], **options: Any) -> HttpResponse:
        if not self.validlink and double_clicks.signs_in(self.request):
            return redirect("plans")
        return super().render_to_response(context, **options)

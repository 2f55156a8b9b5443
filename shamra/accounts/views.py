from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from shamra.accounts.access import user_of
from shamra.accounts.services import WelcomeTokens, owner


@require_GET
@never_cache
@transaction.atomic
def welcome(request: HttpRequest, token: str) -> HttpResponse:
    user = owner()
    if user.has_usable_password() or not WelcomeTokens().check_token(user, token):
        return render(request, "accounts/link_spent.html", status=403)
    login(request, user)
    return redirect("password")


@login_required
def password(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    first_time = not user.has_usable_password()
    form = (SetPasswordForm if first_time else PasswordChangeForm)(user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, _("Your password is saved."))
        return redirect("plans")
    return render(request, "accounts/password.html", {"form": form, "first_time": first_time})

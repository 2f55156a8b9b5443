"""A user's own account."""

from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from shamra import text
from shamra.accounts import services
from shamra.accounts.access import user_of
from shamra.accounts.forms import ConfirmedForm, EmailForm, PasswordChangeForm, TokenForm
from shamra.accounts.models import ApiToken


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


@login_required
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user, action, token = user_of(request), request.POST.get("action"), ""
    tokens = ApiToken.objects.filter(user=user).order_by("-pk")
    email_form = EmailForm(request, request.POST if action == "email" else None, initial={"email": user.email})
    token_form = TokenForm(request.POST if action == "token" else None)
    if email_form.is_valid():
        user.email = email_form.cleaned_data["email"]
        user.save(update_fields=["email"])
        messages.success(request, _("Saved."))
        return redirect("account")
    if token_form.is_bound and tokens.count() >= services.MOST_TOKENS:
        token_form.add_error("name", _("You have 50 tokens. Revoke some first."))
    if token_form.is_valid():  # Shown in this reply alone: after a redirect it would have to be stored.
        token, token_form = services.new_token(user, text.one_line(token_form.cleaned_data["name"])), TokenForm()
    context = {"email_form": email_form, "token_form": token_form, "tokens": tokens, "new_token": token}
    status = 400 if email_form.errors or token_form.errors else 200
    return render(request, "accounts/account.html", context, status=status)


@login_required
@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(ApiToken, user=user_of(request), pk=pk).delete()
    messages.success(request, _("The token is revoked."))
    return redirect("account")


@login_required
def delete_account(request: HttpRequest) -> HttpResponse:
    form = ConfirmedForm(request, request.POST if request.method == "POST" else None)
    if form.is_valid():
        services.delete_account(form.user)
        logout(request)
        messages.success(request, _("Your account is deleted."))
        return redirect("sign-in")
    return render(request, "accounts/delete.html", {"form": form}, status=400 if form.errors else 200)

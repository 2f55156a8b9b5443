from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from shamra import text
from shamra.access import user_of
from shamra.accounts import double_clicks, passwords, services
from shamra.accounts.forms import ConfirmedForm, EmailForm, PasswordChangeForm, TokenForm
from shamra.accounts.models import ApiToken
from shamra.accounts.submissions import Submission, render_with_secret
from shamra.errors import BadInput


def password(request: HttpRequest) -> HttpResponse:
    if not (user := request.user).is_authenticated:  # The first of two clicks may have renewed the session.
        return (
            _password_is_saved(request)
            if double_clicks.signs_in(request)
            else redirect_to_login(request.get_full_path())
        )
    first_time = not user.has_usable_password()
    form = (SetPasswordForm if first_time else PasswordChangeForm)(user, request.POST or None)
    if form.is_valid() and passwords.replace(user, form.cleaned_data["new_password1"], keep_tokens=first_time):
        update_session_auth_hash(request, user)
        return _password_is_saved(request)
    if form.is_valid() or form.has_error("old_password"):
        if double_clicks.signs_in(request):
            return _password_is_saved(request)
        if form.is_valid():
            form.add_error(None, _("Your password has just been changed elsewhere."))
    return render(request, "accounts/password.html", {"form": form, "first_time": first_time})


def _password_is_saved(request: HttpRequest) -> HttpResponse:
    messages.success(request, _("Your password is saved."))
    return redirect("plans")


@login_required
@never_cache
@sensitive_post_parameters()
def account(request: HttpRequest) -> HttpResponse:
    user, action = user_of(request), request.POST.get("action")
    email_form = EmailForm(request, request.POST if action == "email" else None, initial={"email": user.email})
    token_form = TokenForm(request, request.POST if action == "token" else None)
    if email_form.is_valid():
        user.email = email_form.cleaned_data["email"]
        user.save(update_fields=["email"])
        messages.success(request, _("Saved."))
        return redirect("account")
    if token_form.is_valid():
        try:
            with transaction.atomic():
                if not (submission := Submission(request)).is_repeat():
                    submission.keep(services.own_token(user, text.one_line(token_form.cleaned_data["name"])))
            return submission.redirect(request.path)
        except BadInput as problem:
            token_form.add_error(None, str(problem))
    tokens = ApiToken.objects.filter(user=user).order_by("-pk")
    context = {"email_form": email_form, "token_form": token_form, "tokens": tokens}
    status = 400 if email_form.errors or token_form.errors else 200
    return render_with_secret(request, "accounts/account.html", context, status)


@login_required
@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    if ApiToken.objects.filter(pk=pk).exclude(user=user_of(request)).exists():
        raise Http404
    ApiToken.objects.filter(pk=pk, user=user_of(request)).delete()  # A second click finds it gone, which is fine.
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

from typing import Any

from django import forms
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth import forms as auth
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from shamra.access import user_of
from shamra.accounts import administrators, passwords, rate_limits
from shamra.errors import Problem

PASSWORD_CHANGES = 10  # Attempts in one rate limit window.


class SignInForm(auth.AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        name = self.cleaned_data.get("username", "")
        assert self.request
        if seconds := rate_limits.wait_to_sign_in(self.request, name):
            raise forms.ValidationError(rate_limits.too_many(seconds), "throttled")
        cleaned = super().clean()
        if self.get_user():
            rate_limits.signed_in(self.request, name)
        return cleaned


class AdminSignInForm(SignInForm, AdminAuthenticationForm):
    pass


def _email_field() -> forms.EmailField:
    why = _("Optional. It is used only to reset a forgotten password.")
    return forms.EmailField(label=_("Email address"), max_length=254, required=False, help_text=why)


class SignUpForm(auth.UserCreationForm):
    email = _email_field()

    class Meta(auth.UserCreationForm.Meta):
        fields = ("username", "email")


class ConfirmedForm(forms.Form):
    """Asks for the password again, in case the browser was left signed in."""

    password = forms.CharField(
        label=_("Your password"), strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.request = request
        self.user: User = user_of(request)

    def clean_password(self) -> None:
        if seconds := rate_limits.wait_to_sign_in(self.request, self.user.username):
            raise forms.ValidationError(rate_limits.too_many(seconds))
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError(_("This is not your password."))
        rate_limits.signed_in(self.request, self.user.username)


class PasswordChangeForm(auth.PasswordChangeForm):
    def clean_old_password(self) -> str:
        if seconds := rate_limits.wait_for(f"change password {self.user.pk}", PASSWORD_CHANGES):
            raise forms.ValidationError(rate_limits.too_many(seconds))
        return super().clean_old_password()


class EmailForm(ConfirmedForm):
    email = _email_field()
    field_order = ["email"]


class TokenForm(ConfirmedForm):
    name = forms.CharField(label=_("What the token is for"), max_length=100)
    field_order = ["name"]

    def __init__(self, request: HttpRequest, *args: Any) -> None:
        super().__init__(request, *args, auto_id="token_%s")  # The page has another password field.
        if not self.user.has_usable_password():
            del self.fields["password"]


class AdminUserForm(auth.UserChangeForm):
    def clean(self) -> None:
        super().clean()
        if not all(map(self.cleaned_data.get, administrators.POWERS)):
            refusal = _("The last administrator must stay active, and keep staff and superuser status.")
            try:
                administrators.require_another(self.instance.pk, str(refusal))
            except Problem as problem:
                raise forms.ValidationError(str(problem)) from None


class AdminPasswordForm(auth.AdminPasswordChangeForm):
    def save(self, commit: bool = True) -> User:
        """Save only the password, since the other fields may have changed since the row was read."""
        password = self.cleaned_data["password1"] if self.cleaned_data["set_usable_password"] else None
        while not passwords.replace(self.user, password):
            self.user.refresh_from_db()
        return self.user

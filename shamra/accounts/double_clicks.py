"""Handles a double click on a form that signs someone in, such as signing up or resetting a password.

The first request did the work. The second is treated as an ordinary, rate-limited sign-in with the same password.
"""

from django.contrib.auth import login
from django.http import HttpRequest

from shamra.accounts.forms import SignInForm

PASSWORD_FIELDS = ("password", "password1", "new_password1")


def signs_in(request: HttpRequest) -> bool:
    password = next(filter(None, map(request.POST.get, PASSWORD_FIELDS)), "")
    name = request.POST.get("username", "")
    if not (name and password and (form := SignInForm(request, {"username": name, "password": password})).is_valid()):
        return False
    login(request, form.get_user())
    return True

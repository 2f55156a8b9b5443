"""The second click on a form that signs someone in. The first has done the work, so the second ends as a sign-in.

It proves itself by the name and the password that it carries, and is throttled like any other sign-in.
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

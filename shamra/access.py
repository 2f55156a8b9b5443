from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest


def user_of(request: HttpRequest) -> User:
    """The signed-in user of a view that requires one."""
    if not request.user.is_authenticated:
        raise PermissionDenied
    return request.user

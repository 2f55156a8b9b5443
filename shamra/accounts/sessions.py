"""Django's own session and user lookups, as ready SQL. A live page polls each second, and building these two queries
took longer than all else in a poll."""

from typing import Any

from django.contrib.auth import BACKEND_SESSION_KEY
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        for session in Session.objects.raw("SELECT * FROM django_session WHERE session_key = %s", [self.session_key]):
            if session.expire_date > timezone.now():
                return session
        self._session_key = None
        return None

    def decode(self, session_data: bytes | str) -> dict[str, Any]:
        session = super().decode(session_data)
        if session.get(BACKEND_SESSION_KEY) == "django.contrib.auth.backends.ModelBackend":  # From an earlier release.
            session[BACKEND_SESSION_KEY] = f"{__name__}.Backend"
        return session


class Backend(ModelBackend):
    def get_user(self, user_id: Any) -> User | None:
        found = User.objects.raw("SELECT * FROM auth_user WHERE id = %s", [user_id])
        return next(filter(self.user_can_authenticate, found), None)

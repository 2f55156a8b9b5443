from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _


class ApiToken(models.Model):
    """Only the token's hash is kept, so a copy of the database opens no account."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, verbose_name=_("user"))
    name = models.CharField(_("name"), max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    prefix = models.CharField(_("first characters"), max_length=8)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return f"{self.prefix}…"


class Invitation(models.Model):
    """A link with which people can sign up. Only the hash of its token is stored."""

    note = models.CharField(_("for whom"), max_length=200, help_text=_("For your own records."))
    places = models.PositiveIntegerField(_("places left"), default=1, help_text=_("How many accounts it can make."))
    group = models.ForeignKey(
        "auth.Group",
        models.SET_NULL,
        null=True,
        blank=True,
        verbose_name=_("group"),
        help_text=_("The new accounts join it, so that their usage can be totalled."),
    )
    expires_at = models.DateTimeField(_("expires"))
    digest = models.CharField(max_length=64, unique=True, editable=False)

    class Meta:
        verbose_name = _("invitation to sign up")
        verbose_name_plural = _("invitations to sign up")

    def __str__(self) -> str:
        return self.note


class Tally(models.Model):
    """The counter of one rate limit, for its current window."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField()
    ends_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.key


class Receipt(models.Model):
    """Records that a form was submitted, with the encrypted secret that it created. See submissions.py."""

    key = models.CharField(max_length=64, primary_key=True)
    sealed = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return self.key


class RestoredGrant(models.Model):
    """A grant's terms as of the last restore. It is never backed up. See shamra/backups/grants.py."""

    key = models.CharField(max_length=64, primary_key=True)
    terms = models.JSONField()
    as_of = models.DateTimeField()
    is_displaced = models.BooleanField(default=False)  # A restore removed it; nobody revoked it.

    def __str__(self) -> str:
        return self.key

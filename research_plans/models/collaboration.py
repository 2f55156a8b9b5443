import secrets
from functools import partial

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from research_plans.models import roles
from research_plans.models.projects import Project
from research_plans.models.sections import Section
from shamra.database.models import Row


class Membership(Row):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    role = models.CharField(max_length=10, choices=roles.GRANTABLE)
    invitation = models.CharField(max_length=40, blank=True, default="")  # The token that they last accepted.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta(Row.Meta):
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_in_a_project")]


class Link(Row):
    """A read-only link that anyone may open or, with a role above the reader's, an invitation for one account."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="links")
    token = models.CharField(max_length=40, unique=True, default=partial(secrets.token_urlsafe, 24))
    role = models.CharField(max_length=10)
    expires_at = models.DateTimeField(null=True, blank=True)
    submission = models.UUIDField(null=True, blank=True)  # Of the form, so that a double click makes one link.
    barred = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+")  # Users removed or demoted since.
    created_at = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("invitation" if self.invites else "public-plan", args=[self.token])

    @property
    def invites(self) -> bool:
        return self.role != roles.READER

    @property
    def role_label(self) -> object:
        return roles.GRANTABLE.get(self.role, "")

    @property
    def has_expired(self) -> bool:
        return bool(self.expires_at and self.expires_at <= timezone.now())


class Comment(Row):
    """The first of a thread, or a reply to it."""

    section = models.ForeignKey(Section, models.CASCADE, related_name="comments")
    parent = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="replies")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    text = models.TextField(blank=True)  # Empty once deleted from a thread that has replies.
    quote = models.TextField(blank=True)  # The passage, as its reader saw it.
    resolved_at = models.DateTimeField(null=True, blank=True)
    resolved_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)


class Visit(Row):
    """When someone last looked at a plan. News is counted from `news_since`, so that a reload does not lose it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="visits")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    looked_at = models.DateTimeField(default=timezone.now)
    news_since = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_visit_a_user")]

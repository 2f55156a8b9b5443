from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth import admin as auth
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from shamra.accounts import administrators, services, submissions
from shamra.accounts.forms import AdminPasswordForm, AdminUserForm
from shamra.accounts.models import ApiToken, Invitation
from shamra.database import locks
from shamra.runs.admin import ReadOnlyAdmin

LINKS = "admin/accounts/links.html"  # Links get their own page, since a message would be stored in a cookie.


def _links(request: HttpRequest, paths: dict[str, str]) -> dict[str, str]:
    site = settings.SHAMRA_PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    return {name: site + path for name, path in paths.items()}


def _page(request: HttpRequest, title: str) -> dict[str, Any]:
    return admin.site.each_context(request) | {"title": title}


@admin.register(ApiToken)
class ApiTokenAdmin(ReadOnlyAdmin):
    """Deleting a token revokes it."""

    list_display = ["prefix", "name", "user", "created_at"]
    exclude = ["digest"]
    search_fields = ["user__username"]


@admin.register(Invitation)
class InvitationAdmin(admin.ModelAdmin):
    list_display = ["note", "places", "group", "expires_at"]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"expires_at": timezone.now() + timedelta(days=14), **super().get_changeform_initial_data(request)}

    def get_urls(self) -> list[URLPattern]:
        return [path("link/", self.admin_site.admin_view(self.link), name="invitation-link"), *super().get_urls()]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method != "POST":
            return super().add_view(request, *args, **kwargs)
        with transaction.atomic():
            if (submission := submissions.Submission(request)).is_repeat():
                return submission.redirect(reverse("admin:invitation-link"))
            return super().add_view(request, *args, **kwargs)

    def response_add(self, request: HttpRequest, obj: Invitation, post_url_continue: str | None = None) -> HttpResponse:
        (submission := submissions.Submission(request)).keep(_links(request, {obj.note: services.invite(obj)}))
        return submission.redirect(reverse("admin:invitation-link"))

    def link(self, request: HttpRequest) -> HttpResponse:
        if not request.COOKIES.get(submissions.COOKIE):
            return redirect("admin:accounts_invitation_changelist")
        context = _page(request, _("Send this link to those whom you invite"))
        return submissions.render_with_secret(request, LINKS, context)

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if not request.user.is_superuser:  # A group's permissions could be more than the inviter's own.
            options["queryset"] = db_field.related_model.objects.filter(permissions=None)
        return super().formfield_for_foreignkey(db_field, request, **options)


admin.site.unregister(User)


@admin.register(User)
class UserAdmin(auth.UserAdmin):
    actions = ["make_reset_links"]
    form, change_password_form = AdminUserForm, AdminPasswordForm
    readonly_fields = ["last_login", "date_joined"]  # Reset links and restores depend on these.

    def add_view(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method == "POST":  # Hashing is slow, so it is done before the page's transaction opens.
            request.hashed_password = make_password(request.POST.get("password1"))
        return super().add_view(request, *args, **kwargs)

    def save_form(self, request: Any, form: Any, change: bool) -> User:
        if change or not form.cleaned_data["set_usable_password"]:
            return super().save_form(request, form, change)
        form.instance.password = request.hashed_password
        return forms.ModelForm.save(form, commit=False)

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> User | None:
        """Lock the row on a POST. The page saves every field, and could otherwise undo a password change."""
        user = super().get_object(request, object_id, from_field)
        if user and request.method == "POST" and transaction.get_connection().in_atomic_block:
            administrators.lock()
            return locks.rows(User.objects.filter(pk=user.pk)).first()
        return user

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        response = super().user_change_password(request, id, form_url)
        if response.status_code == 302 and response["Location"] != request.get_full_path():
            messages.info(request, _("Any API tokens of this account are revoked."))
        return response

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Whoever can change users can become any of them. Other staff can invite."""
        return request.user.is_superuser

    @admin.action(description=gettext_lazy("Make links to reset their passwords"), permissions=["change"])
    def make_reset_links(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse:
        paths = {user.username: services.reset_path(user) for user in users}
        context = _page(request, _("Each link works once, within three days"))
        return render(request, LINKS, context | {"secret": _links(request, paths)})

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every paper and section, which are private and may be thousands."""
        wording = _("%(name)s, with their searches, library and plans, even those that they have shared")
        lines = [wording % {"name": user} for user in objs]
        own = [_("Your own account. Delete it from your settings page.")] if request.user in objs else []
        # Staff who may delete users must not be able to delete superusers.
        above = [str(user) for user in objs if user.is_superuser and not request.user.is_superuser]
        return lines, {User._meta.verbose_name_plural: len(lines)}, set(), own + above

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        # Deleting a large library inside the page's transaction would block every other writer.
        transaction.on_commit(lambda: services.delete_account(obj))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            services.delete_account(user)

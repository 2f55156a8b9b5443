from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.auth import admin as auth
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from shamra.accounts import services
from shamra.accounts.models import ApiToken, Invitation
from shamra.runs.admin import ReadOnlyAdmin


def _links(request: HttpRequest, title: str, paths: dict[str, str]) -> HttpResponse:
    """A page of their own, since a message would put them in a cookie."""
    site = settings.SHAMRA_PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    context = {"title": title, "links": {name: site + path for name, path in paths.items()}}
    return render(request, "admin/accounts/links.html", admin.site.each_context(request) | context)


@admin.register(ApiToken)
class ApiTokenAdmin(ReadOnlyAdmin):
    """Deleting a token revokes it."""

    list_display = ["prefix", "name", "user", "created_at"]
    exclude = ["digest"]
    search_fields = ["user__username"]


@admin.register(Invitation)
class InvitationAdmin(admin.ModelAdmin):
    list_display = ["note", "places", "group", "expires_at"]

    def response_add(self, request: HttpRequest, obj: Invitation, post_url_continue: str | None = None) -> HttpResponse:
        return _links(request, _("Send this link to those whom you invite"), {obj.note: services.invite(obj)})

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if not request.user.is_superuser:  # A group's permissions could be more than the inviter's own.
            options["queryset"] = db_field.related_model.objects.filter(permissions=None)
        return super().formfield_for_foreignkey(db_field, request, **options)


admin.site.unregister(User)


@admin.register(User)
class UserAdmin(auth.UserAdmin):
    actions = ["make_reset_links"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Whoever can change users can become any of them. Other staff can invite."""
        return request.user.is_superuser

    @admin.action(description=gettext_lazy("Make links to reset their passwords"), permissions=["change"])
    def make_reset_links(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse:
        paths = {user.username: services.reset_path(user) for user in users}
        return _links(request, _("Each link works once, within three days"), paths)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every paper and section, which are private and may be thousands."""
        wording = _("%(name)s, with their searches, library and plans, even those that they have shared")
        lines = [wording % {"name": user} for user in objs]
        own = [_("Your own account. Delete it from your settings page.")] if request.user in objs else []
        # Or one who may delete users could remove the administrators above them.
        above = [str(user) for user in objs if user.is_superuser and not request.user.is_superuser]
        return lines, {User._meta.verbose_name_plural: len(lines)}, set(), own + above

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        # Not inside the page's transaction, for which every other writer would wait while a large library goes.
        transaction.on_commit(lambda: services.delete_account(obj))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            services.delete_account(user)

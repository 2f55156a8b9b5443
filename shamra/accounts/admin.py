from django.contrib import admin

from shamra.accounts.models import ApiToken
from shamra.runs.admin import ReadOnlyAdmin


@admin.register(ApiToken)
class ApiTokenAdmin(ReadOnlyAdmin):
    """Deleting a token revokes it."""

    list_display = ["prefix", "user", "created_at"]
    exclude = ["digest"]
    search_fields = ["user__username"]

"""What someone may do with a plan. Each role may do all that those before it may."""

from django.utils.translation import gettext_lazy as _

READER = "reader"  # Has only a link, and no account.
VIEWER, COMMENTER, EDITOR, OWNER = "viewer", "commenter", "editor", "owner"
GRANTABLE = {VIEWER: _("Viewer"), COMMENTER: _("Commenter"), EDITOR: _("Editor")}
_ORDER = (READER, VIEWER, COMMENTER, EDITOR, OWNER)


def allows(held: str, needed: str) -> bool:
    return _ORDER.index(held) >= _ORDER.index(needed)

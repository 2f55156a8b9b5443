from decimal import Decimal

from django import template
from django.conf import settings
from django.utils.translation import gettext as _

from shamra.runs.reports import Totals

register = template.Library()


@register.filter
def figure(value: float | None) -> str:
    """With separators that read the same in both languages, and a small fraction's first digits."""
    if value is None:
        return "–"
    return f"{value:,.0f}" if value == int(value) or value >= 100 else f"{Decimal(f'{value:.3g}'):f}"


@register.filter
def roughly(totals: Totals) -> str:
    """Goes before a figure that holds an estimate."""
    return "≈\u00a0" if totals.estimated else ""


@register.filter
def money(amount: Decimal | None) -> str:
    if amount is None:
        return _("Unknown")
    digits = f"{amount:,.2f}" if amount >= 1 or not amount else f"{Decimal(f'{amount:.3g}').normalize():f}"
    return f"\u2066{digits} {settings.SHAMRA_CURRENCY}\u2069"

"""What the serializers of requests share."""

from typing import Any, TypeVar

from django.utils.translation import gettext as _
from rest_framework import serializers

Sent = TypeVar("Sent", bound=serializers.Serializer)
OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True}


class Text(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Choice(serializers.ChoiceField):
    def fail(self, key: str, **kwargs: Any) -> Any:
        raise serializers.ValidationError(_("Choose one of: %(choices)s.") % {"choices": ", ".join(self.choices)})


def checked(serializer: type[Sent], data: Any, **options: Any) -> Sent:
    """Anything invalid is answered with 400."""
    (sent := serializer(data=data, **options)).is_valid(raise_exception=True)
    return sent


def given(serializer: type[serializers.Serializer], data: Any, **options: Any) -> dict[str, Any]:
    return dict(checked(serializer, data, **options).validated_data)

"""A JSON column that holds dataclasses."""

import json
from typing import Any

from django.apps import apps
from django.db import models
from django.db.models.fields.json import KeyTransform

from shamra import stored


class Encoder(json.JSONEncoder):
    def default(self, value: object) -> Any:
        return stored.dump(value)


class _TypedJSONField(models.JSONField):
    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        value = super().from_db_value(value, expression, connection)
        if value is None or isinstance(expression, KeyTransform):  # That is one key's value, not the whole.
            return value
        return stored.load(self.model.__annotations__[self.name], value)

    def deconstruct(self) -> Any:
        """Migrations see a plain JSON column, so that they never import the dataclasses."""
        name, _path, arguments, options = super().deconstruct()
        del options["encoder"]
        return name, "django.db.models.JSONField", arguments, options

    def clone(self) -> Any:
        return models.JSONField(**self.deconstruct()[3])


def typed_json(**options: Any) -> Any:
    """A JSONField that is read as the type of its annotation: `warnings: list[Notice] = typed_json(default=list)`."""
    return _TypedJSONField(encoder=Encoder, **options)


def warm() -> None:
    """Builds every column's validator now, so that forked workers share them."""
    for model in apps.get_models():
        for field in model._meta.fields:
            if isinstance(field, _TypedJSONField):
                stored.adapter(model.__annotations__[field.name])

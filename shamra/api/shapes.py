"""Each reply is one `Shape`: a serializer that writes the JSON and also gives the OpenAPI schema.

    class CommentSerializer(Shape):
        text = field(str)
        section = field(str, "section.slug", "What the schema says about it.")
        resolved = field(bool, lambda comment: bool(comment.resolved_at))

`CommentSerializer.of(comment)` is then the reply. Scripts rely on replies, so never rename or remove a field.
The base classes have no docstrings, because the schema would repeat them for every subclass.
"""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cache
from operator import attrgetter
from types import SimpleNamespace, UnionType
from typing import Annotated, Any, NotRequired, get_args, get_origin, get_type_hints, is_typeddict

from rest_framework import serializers as s

from shamra.errors import ErrorJson

Json = dict[str, Any]
Reader = Callable[[Any], Any]

DRF_FIELDS = {str: s.CharField, int: s.IntegerField, float: s.FloatField, bool: s.BooleanField}
DRF_FIELDS |= {datetime: s.DateTimeField, dict: s.DictField}


class Shape(s.Serializer):
    @classmethod
    def of(cls, subject: Any, /) -> Json:
        """The reply about an object, or about a dict of several, whose keys the fields read as attributes.

        Use this and not `.data`, which copies every field for each reply and does not know `field`'s sources.
        """
        subject = SimpleNamespace(**subject) if isinstance(subject, dict) else subject
        return cls.first_fields(subject) | {name: read(subject) for name, read in _readers(cls)}

    @classmethod
    def of_each(cls, subjects: Iterable[Any] | None) -> list[Json]:
        return list(map(cls.of, subjects or ()))

    @staticmethod
    def first_fields(subject: Any, /) -> Json:
        """Fields that are defined elsewhere. A class that has some adds them to the schema in `get_fields`."""
        return {}


class Fallible(Shape):
    # Work that may have failed. If its subject has a `problem`, the reply starts with the fields of an error.

    @staticmethod
    def first_fields(subject: Any, /) -> Json:
        return subject.problem.as_json() if subject.problem else {}

    def get_fields(self) -> dict[str, s.Field]:
        optional = {name: type(one)(required=False) for name, one in fields_of(ErrorJson).items()}
        return optional | super().get_fields()


def field(kind: Any, source: str | Reader = "", about: str | None = None, **options: Any) -> Any:
    """`kind` is a type hint or a DRF field. `source` is a dotted path or a function; by default, the field's name."""
    made = kind if isinstance(kind, s.Field) else _drf_field(kind, help_text=about, **options)
    vars(made)["read_from"] = source
    return made


def fields_of(typed_dict: type) -> dict[str, s.Field]:
    """For JSON that commands write too. They define it as a TypedDict, since DRF is slow to import."""
    return {name: _drf_field(hint) for name, hint in get_type_hints(typed_dict, include_extras=True).items()}


def _drf_field(hint: Any, **options: Any) -> Any:
    origin, inner = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _drf_field(inner[0], help_text=inner[1])
    if origin is NotRequired:
        return _drf_field(inner[0], required=False)
    if origin is UnionType:
        return _drf_field(inner[0], allow_null=True, **options)
    if origin in (list, dict):
        return (s.ListField if origin is list else s.DictField)(child=_drf_field(inner[-1]), **options)
    if is_typeddict(hint):
        return type(f"{hint.__name__}Serializer", (s.Serializer,), fields_of(hint))(**options)
    return DRF_FIELDS.get(hint, hint)(**options)


@cache
def _readers(shape: type[Shape]) -> list[tuple[str, Reader]]:
    return [(name, _reader(name, declared)) for name, declared in shape._declared_fields.items()]


def _reader(name: str, declared: Any) -> Reader:
    source = vars(declared).get("read_from") or name
    read = attrgetter(source) if isinstance(source, str) else source
    if isinstance(declared, Shape):
        return lambda subject: None if (value := read(subject)) is None else declared.of(value)
    if isinstance(getattr(declared, "child", None), Shape):
        return lambda subject: declared.child.of_each(read(subject))
    if isinstance(declared, s.DateTimeField):
        return lambda subject: declared.to_representation(read(subject))
    if isinstance(declared, s.CharField) and declared.allow_null:
        return lambda subject: read(subject) or None  # Unknown text is stored as "", and sent as null.
    return read

"""The serializers that the plans' API shares with discovery's."""

from typing import Any

from rest_framework import serializers as s

from discovery.records.record import PaperJson
from shamra.api.shapes import Json, Shape, fields_of


class PaperSerializer(Shape):
    """A paper. What is unknown is null."""

    @staticmethod
    def first_fields(holder: Any, /) -> Json:
        return holder.record.as_json()

    def get_fields(self) -> dict[str, s.Field]:
        return fields_of(PaperJson) | super().get_fields()


class ChosenHitsSerializer(s.Serializer):
    hit_ids = s.ListField(child=s.IntegerField(min_value=1, max_value=2**62), max_length=10_000, default=list)

"""Records field by field, for showing one or setting two side by side."""

from dataclasses import dataclass

from discovery.records.labels import FIELDS, TYPES
from discovery.records.record import Record
from shamra import text


@dataclass
class Row:
    name: str
    label: object
    values: list[str]

    @property
    def differs(self) -> bool:
        return len(set(self.values)) > 1

    @property
    def conflicts(self) -> bool:
        return len({text.normalise(value) for value in self.values if value}) > 1


def rows_of(*records: Record) -> list[Row]:
    rows = (Row(name, label, [_shown(record, name) for record in records]) for name, label in FIELDS.items())
    return [row for row in rows if any(row.values)]


def _shown(record: Record, name: str) -> str:
    value = getattr(record, name)
    if isinstance(value, tuple):
        listed = "; ".join(map(str, value))
        return listed.replace(";", "؛").replace(",", "،") if text.language_of(listed) == "ar" else listed
    if name == "year" and record.hijri_year:
        return f"{record.hijri_year}هـ ({value})" if record.language == "ar" else f"{record.hijri_year} AH ({value})"
    return str(TYPES.get(value, "") if name == "type" else "" if value is None else value)

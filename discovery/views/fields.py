"""Records field by field, for showing one or setting two side by side."""

from dataclasses import dataclass

from discovery.forms.paper import typed_date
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
        listed = "; ".join([*map(str, value), *["…"] * (name in record.cut_short)])
        return listed.replace(";", "؛").replace(",", "،") if text.language_of(listed) == "ar" else listed
    if name == "year":
        date = typed_date(record.hijri_year or value, record.month, record.day, record.in_press)
        return f"{date}{'هـ' if record.language == 'ar' else ' AH'} ({value})" if record.hijri_year else date
    return str(TYPES.get(value, "") if name == "type" else "" if value is None else value)

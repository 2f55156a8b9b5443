"""Fictional, model-written records, for trying Shamra offline."""

from pathlib import Path

from discovery.library.services import import_file

TOPICS = (
    "The effect of the flipped classroom on critical thinking among university students",
    "أثر الصف المقلوب في تنمية التفكير الناقد لدى طلاب الجامعة",
    "Mobile health applications for diabetes self-management in older adults",
    "دور تطبيقات الصحة الإلكترونية في الإدارة الذاتية لمرض السكري لدى كبار السن",
)
RECORDS = Path(__file__).with_name("records.jsonl")


def load() -> None:
    with RECORDS.open("rb") as file:
        import_file(file, RECORDS.name, owner_id=None)

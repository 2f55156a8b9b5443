"""Moves into their own fields what stored records, in libraries, searches and plans, had to keep in others.

That is a name's suffix, particle or title, an article number among the pages, and an arXiv number as the journal.
A shortened page range is written out.
"""

import copy
import re
from typing import Any

from django.db import migrations

SUFFIXES = {"Jr": "Jr.", "Sr": "Sr.", "II": "II", "III": "III", "IV": "IV", "2nd": "II", "3rd": "III", "4th": "IV"}
SUFFIX = re.compile(rf"(?<=\S),? ({'|'.join(SUFFIXES)})\.?$")
PARTICLES = re.compile(r"(?<=\S) ((?:(?:van|von|de|der|den|da|del|di|dos|la|le|ten|ter|du|das)(?: |$))+)$")
TITLES = re.compile(r"^(?:(?:Dr|Prof)\.? |(?:[أا]\. ?)?د ?[./] ?(?=[^\s.]{2}))+")
ON_ARXIV = re.compile(r"arXiv preprint arXiv: ?(\d{4}\.\d{4,5})(?:v\d+)?", re.IGNORECASE)
PAPERS_OWN = ("authors", "pages", "article_number", "type", "venue", "eprint")
HOLDERS = {
    "discovery.Paper": ("original", "corrections"),
    "discovery.Copy": ("original", "corrections"),
    "discovery.Hit": ("received", "merged"),
    "research_plans.Evidence": ("record", "corrections"),
}


def mend_name(name: dict[str, str]) -> None:
    if not name.get("given"):
        return
    for part in ("family", "given"):
        if found := SUFFIX.search(name[part]):
            name[part], name["suffix"] = name[part][: found.start()], SUFFIXES[found[1]]
    name["given"] = TITLES.sub("", name["given"]) or name["given"]
    if found := PARTICLES.search(name["given"]):
        name["family"], name["given"] = f"{found[1]} {name['family']}", name["given"][: found.start()]


def mend(record: dict[str, Any] | None) -> None:
    record = (record or {}).get("record", record) or {}  # A search's hit wraps its record.
    for name in record.get("authors", ()):
        mend_name(name)
    if found := re.fullmatch(r"(\d{2,9})-(\d{1,8})", record.get("pages", "")):
        first, last = found.groups()
        if len(last) < len(first) and (whole := first[: -len(last)] + last) > first:
            record["pages"] = f"{first}-{whole}"
    if record.get("type") == "article" and re.fullmatch(r"e\d{3,}", record.get("pages", "")):
        record |= {"pages": "", "article_number": record["pages"]}
    if found := ON_ARXIV.fullmatch(record.get("venue", "")):
        record |= {"type": "preprint", "venue": "arXiv", "eprint": found[1]}


def mend_records(apps: Any, editor: Any) -> None:
    for label, columns in HOLDERS.items():
        rows = apps.get_model(label).objects.using(editor.connection.alias)
        names = (*columns, *PAPERS_OWN * (label == "discovery.Paper"))
        ids = list(rows.values_list("pk", flat=True))
        for start in range(0, len(ids), 500):
            for row in rows.filter(pk__in=ids[start : start + 500]).values("pk", *names):
                before = copy.deepcopy(row)
                for column in columns:
                    mend(row[column])
                mend(row if label == "discovery.Paper" else None)
                if changed := {name: row[name] for name in names if row[name] != before[name]}:
                    rows.filter(pk=row["pk"]).update(**changed)


class Migration(migrations.Migration):
    dependencies = [("research_plans", "0011_closest_studies"), ("discovery", "0015_reference_details")]
    operations = [migrations.RunPython(mend_records, migrations.RunPython.noop)]

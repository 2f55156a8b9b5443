"""Gathers the verdicts and confirmations that until now were looked for in every version."""

import hashlib
from typing import Any

from django.db import migrations


def _digest(key: str, claim: str) -> str:
    return hashlib.blake2b(f"{key} {claim}".encode(), digest_size=16).hexdigest()


def _is_open(key: str, finding: dict[str, Any]) -> bool:
    unsettled = finding["reason"] in ("not_judged", "little_overlap") if key else finding["verdict"] == "unchecked"
    return bool(unsettled or finding.get("failure") or finding["reason"] == "check_failed")


def gather(apps: Any, editor: Any) -> None:
    alias = editor.connection.alias
    sections, versions, citations, known = (
        apps.get_model("research_plans", name).objects.using(alias)
        for name in ("Section", "SectionVersion", "Citation", "KnownClaim")
    )
    for section in list(sections.values_list("pk", flat=True)):
        findings: dict[str, dict[str, Any]] = {}
        confirmers: dict[str, int] = {}

        def take(key: str, claim: str, finding: dict[str, Any], findings: dict[str, Any] = findings) -> None:
            earlier = findings.get(digest := _digest(key, claim))
            if finding.get("model") and (not earlier or _is_open(key, earlier) or not _is_open(key, finding)):
                findings[digest] = finding

        cited = citations.filter(version__section=section).exclude(model="", confirmed_by=None).order_by("pk")
        own = ("verdict", "reason", "detail", "model", "failure")
        for row in cited.values(
            "evidence__key", "claim", "passage", "further_passages", "confirmed_by", *own
        ).iterator():
            passages = [row["passage"], *row["further_passages"]] if row["passage"] else []
            take(row["evidence__key"], row["claim"], {name: row[name] for name in own} | {"passages": passages})
            if row["confirmed_by"]:
                confirmers[_digest(row["evidence__key"], row["claim"])] = row["confirmed_by"]
        for statements in versions.filter(section=section).order_by("pk").values_list("statements", flat=True):
            for check in statements:
                take("", check["claim"], {name: check[name] for name in check.keys() - {"offset", "key", "claim"}})
        known.bulk_create(
            known.model(section_id=section, digest=one, finding=findings.get(one), confirmed_by_id=confirmers.get(one))
            for one in findings | confirmers
        )


class Migration(migrations.Migration):
    dependencies = [("research_plans", "0007_history_and_handles")]
    operations = [migrations.RunPython(gather, migrations.RunPython.noop)]

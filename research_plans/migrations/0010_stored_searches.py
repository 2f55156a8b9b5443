"""Each plan's reports on its sources become a search. It is only a summary, since the hits were never stored."""

from collections.abc import Iterator
from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def _rows(report: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A report gave totals, and not each query's outcome. So its first row takes the count, and its last ones fail."""
    retrieved, by_meaning = report.get("retrieved", 0), report.get("by_meaning", 0)
    queries = report.get("queries") or [""]
    for at, query in enumerate(queries):
        row = {"source": report["name"], "query": query, "status": "complete"}
        if report.get("error") and at >= min(report.get("answered", 0), len(queries) - 1):
            row |= {"status": "failed", "error": report["error"], "detail": report.get("detail", "")}
        yield row if at else row | {"retrieved": retrieved, "warnings": report.get("warnings", [])}
    if by_meaning:
        yield {"source": report["name"], "role": "meaning", "status": "complete", "repeated": by_meaning}


def store_searches(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    alias = schema_editor.connection.alias
    projects: Any = apps.get_model("research_plans", "Project").objects.using(alias)
    searches = apps.get_model("discovery", "Search").objects.using(alias)
    searched = projects.filter(source_reports__isnull=False).values_list("pk", "owner", "title", "source_reports")
    for pk, owner, title, reports in list(searched):
        search = searches.create(owner_id=owner, query=title, limit=80, weights={}, for_plan=True, hidden="summary")
        for row in (row for report in reports for row in _rows(report)):
            search.source_queries.create(**row)
        projects.filter(pk=pk).update(search=search)
    if schema_editor.connection.vendor == "postgresql":  # It alters no table that has foreign keys still to check.
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


class Migration(migrations.Migration):
    dependencies = [("discovery", "0012_searches_for_plans"), ("research_plans", "0009_answered_comments")]

    operations = [
        migrations.AddField(
            "project",
            "search",
            models.ForeignKey("discovery.search", models.SET_NULL, null=True, blank=True, related_name="plans"),
        ),
        migrations.RunPython(store_searches, migrations.RunPython.noop),
        migrations.RemoveField("project", "source_reports"),
    ]

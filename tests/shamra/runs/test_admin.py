import pytest

from shamra.runs.models import Run, UsageLog

pytestmark = pytest.mark.database


def test_the_admin_totals_what_the_filters_leave(admin_client, user):
    for model, tokens, success in [("a", 10, True), ("a", None, False), ("b", 5, True)]:
        UsageLog.objects.create(
            user=user, model=model, tokens_input=tokens, latency_ms=4, success=success, project_id=7
        )

    def totals(query):
        reply = admin_client.get(f"/admin/runs/usagelog/?{query}")
        assert 'id="totals"' in reply.text
        return [(row.get("model"), row["calls"], row["failures"], row["input"]) for row in reply.context["totals"]]

    assert totals("") == totals("q=7") == totals("q=student") == [("a", 2, 1, 10), ("b", 1, 0, 5), (None, 3, 1, 15)]
    assert totals("model=b") == [("b", 1, 0, 5), (None, 1, 0, 5)]


def test_the_admin_shows_no_plans_tokens_or_task_queue(admin_client, user):
    run = Run.objects.create(user=user, kind="plan", token="lease-token")
    assert "lease-token" not in admin_client.get(f"/admin/runs/run/{run.pk}/change/").text
    shown = {model["object_name"] for app in admin_client.get("/admin/").context["app_list"] for model in app["models"]}
    assert shown == set(
        "ApiToken Invitation User Group Budget Price Run UsageLog PlanTemplate CitationStyle Policy".split()
    )


def test_ordinary_users_have_no_admin(pages):
    assert pages.get("/admin/runs/usagelog/").status_code == 302

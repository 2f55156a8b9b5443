"""A plan whose run stopped is finished once every section has text."""

import pytest
from django.urls import reverse

from research_plans.models import Section
from shamra.runs.models import Run
from tests.conftest import work_off


@pytest.mark.database
@pytest.mark.parametrize(
    ("status", "code"), [("failed", "budget_exceeded"), ("failed", "worker_crashed"), ("cancelled", "")]
)
def test_the_last_section_written_by_hand_finishes_a_stopped_plan(plan, pages, status, code):
    Section.objects.filter(slug__in=["introduction", "objectives"]).update(current=None)
    Run.objects.update(status=status, error_code=code)
    plan.edit("By hand.")
    assert (plan.get()["status"], plan.get()["success"]) == (status, False)
    assert 'id="share"' not in pages.get(plan.page).text

    page = pages.post(f"{plan.page}sections/objectives/edit/", {"text": "Too."}, headers={"HX-Request": "true"}).text
    work_off()
    assert 'id="share"' in page and 'id="download"' in page
    found = plan.get()
    assert (found["status"], found["success"], found["sections"][-1]["status"]) == ("done", True, "done")
    assert (
        plan.api.get("/api/v1/plans/").json()["results"][0]["status"] == "done"
        and ">Done<" in pages.get(reverse("plans")).text
    )
    assert "Too." in pages.get(plan.post("links", role="reader").json()["url"]).text
    assert plan.post("retry").json()["error_code"] == "nothing_to_retry"

"""A save checks outside the lock, reads no earlier text, and still knows all that was said before."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import F
from django.db.models.signals import post_init
from django.test.utils import CaptureQueriesContext

from research_plans.citations import support
from research_plans.editing import provenance
from research_plans.models import Citation, KnownClaim, Provenance, SectionVersion
from shamra.runs import parallel
from shamra.runs.models import Run
from tests.conftest import work_off
from tests.research_plans.conftest import FALSE, TRUE

pytestmark = pytest.mark.database


def cost_of(action):
    """Queries, and the versions and citations that were loaded."""
    rows = []

    def count(sender, **_details):
        rows.extend([sender] * (sender in (Citation, SectionVersion)))

    post_init.connect(count)
    with CaptureQueriesContext(connection) as queries:
        assert action().status_code == 200
    post_init.disconnect(count)
    return len(queries), len(rows)


@pytest.mark.slow
def test_saving_and_viewing_load_no_more_when_the_history_is_longer(plan, pages, join, monkeypatch):
    monkeypatch.setattr("research_plans.views.sections.VERSIONS_A_PAGE", 5)
    editors = [plan, join("editor")]

    def grow(first):
        for number in range(first, first + 8):
            editors[number % 2].edit(f"Take {number}. {TRUE} [@{plan.song}].")
        seen = [plan.page + tab for tab in ("", "changes/", "ai-use/", "sections/introduction/versions/")]
        seen += [plan.url + route for route in ("", "changes/", "ai-statement/", "versions/?limit=5")]
        plan.get("ai-statement")
        costs = [cost_of(lambda address=address: pages.get(address)) for address in seen]
        return [*costs, cost_of(lambda: plan.edit(f"Last of {first}. {TRUE} [@{plan.song}]."))]

    assert grow(0) == grow(10)


def test_no_citation_is_checked_inside_a_transaction(unwritten, monkeypatch):
    inside, by_code = [], support.by_code
    monkeypatch.setattr(support, "by_code", lambda *given: inside.append(connection.in_atomic_block) or by_code(*given))
    plan = unwritten
    plan.generate(mode="evidence")
    section = plan.edit(f"{TRUE} [@{plan.song}]. At [[the harbour]] (Mock, 2022).").json()
    linked = {"version": section["version"], "offset": section["unlinked"][0]["offset"], "key": plan.fjords}
    [blank] = (blank["id"] for blank in plan.listed("blanks") if blank["description"] == "the harbour")
    replies = [plan.post("sections/introduction/link", **linked), plan.post("blanks", values={blank: "Oslo"})]
    replies += [plan.send("patch", "design", setting="Bergen"), plan.post(f"versions/{section['version']}/restore")]
    assert [reply.status_code for reply in replies] == [200] * 4 and inside and not any(inside)


def test_an_edit_that_lands_while_blanks_are_checked_is_kept(plan, monkeypatch):
    plan.edit(f"{TRUE} [@{plan.song}]. At [[the harbour]].")
    [blank] = (blank["id"] for blank in plan.listed("blanks") if blank["description"] == "the harbour")
    by_code = support.by_code

    def interrupted(*given):
        monkeypatch.setattr(support, "by_code", by_code)
        plan.edit("Meanwhile. At [[the harbour]].")
        return by_code(*given)

    monkeypatch.setattr(support, "by_code", interrupted)
    assert plan.post("blanks", values={blank: "Oslo"}).json() == {"filled": 1}
    assert plan.section()["markdown"] == "Meanwhile. At Oslo."


def test_a_first_save_stands_although_others_write_while_it_reads_the_history(plan, monkeypatch):
    read = provenance._of

    def interrupted(*given):
        parallel.together([lambda: Run.objects.update(crashes=F("crashes") + 1)])
        return read(*given)

    monkeypatch.setattr(provenance, "_of", interrupted)
    assert plan.edit("A sentence of my own.").status_code == 200
    assert Provenance.objects.count() > 10


def judged_and_gone(plan):
    written = f"{TRUE} [@{plan.song}]. {FALSE} [@{plan.song}]."
    plan.send("patch", f"citations/{plan.settled(written)['citations'][1]['id']}", confirmed=True)
    plan.settled("Nothing is cited.")
    plan.model.requests.clear()
    return written


def comes_back_whole(plan, written):
    found = [(citation["verdict"], citation["doubtful"]) for citation in plan.edit(written).json()["citations"]]
    work_off()
    return found == [("supported", False), ("unsupported", False)] and not plan.model.requests


def test_a_claim_that_comes_back_keeps_its_verdict_and_its_confirmation(plan):
    assert comes_back_whole(plan, judged_and_gone(plan))


@pytest.mark.slow
def test_so_does_one_that_was_stored_before_claims_were_gathered(plan):
    written, statement = judged_and_gone(plan), plan.get("ai-statement")
    KnownClaim.objects.all().delete()
    Provenance.objects.all().delete()
    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    MigrationExecutor(connection).migrate([("research_plans", "0007_history_and_handles")])
    MigrationExecutor(connection).migrate(latest)
    assert plan.get("ai-statement") == statement and comes_back_whole(plan, written)


def test_a_models_words_stay_its_own_however_long_ago_and_wherever_they_are_pasted(plan):
    drafted = plan.section("objectives")["markdown"][:200].rpartition(" ")[0]
    plan.edit("Mine.", "objectives")
    assert "typed or pasted by hand" in plan.get("ai-statement")["statement"]
    plan.edit(drafted)
    plan.edit(drafted, "objectives")
    assert "the model 100.0%" in plan.get("ai-statement")["statement"]


def test_a_double_click_on_restore_makes_one_version(plan):
    first = plan.section()["version"]
    plan.edit("Other.")
    assert len({plan.post(f"versions/{first}/restore").json()["version"] for _twice in range(2)}) == 1


def test_the_history_opens_on_the_page_of_the_version_shown(plan, pages, monkeypatch):
    monkeypatch.setattr("research_plans.views.sections.VERSIONS_A_PAGE", 2)
    first = plan.section()["version"]
    for written in ("One.", "Two.", "Three."):
        plan.edit(written)
    page = pages.get(f"{plan.page}sections/introduction/versions/", {"version": first})
    assert [entry.number for entry in page.context["entries"]] == [2, 1] and "Page 2 of 2" in page.text

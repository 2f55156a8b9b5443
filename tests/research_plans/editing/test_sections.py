"""A person's work on a written plan."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from discovery.models import Paper
from tests.conftest import Api, add_papers, codes, work_off
from tests.fakes import error, prose
from tests.research_plans.conftest import FALSE, PAPERS, SONG, TOPIC, TRUE, Written

pytestmark = pytest.mark.database

HTMX = {"HX-Request": "true"}
SEALS = {
    "title": "Seals near wind farms",
    "abstract": "Seals avoid pile driving.",
    "authors": ["Demo, C."],
    "year": 2019,
}


def test_an_edit_is_checked_by_code_at_once_and_by_the_model_soon_after(plan, pages):
    saved = plan.edit(f"{TRUE} [@{plan.song}]. {FALSE} [@{plan.fjords}].").json()
    assert [found["verdict"] for found in saved["citations"]] == ["unchecked", "unsupported"]
    assert codes(saved) == ["claim_unsupported"]
    work_off()
    true = plan.section()["citations"][0]
    assert (true["id"], true["verdict"], true["passage"]) == (saved["citations"][0]["id"], "supported", SONG)
    panel = pages.get(f"{plan.page}sources/{plan.song}/?citation={true['id']}").text
    assert f"<mark>{SONG}</mark>" in panel and "Supported." in panel and "not the full text" in panel
    assert [reference["key"] for reference in plan.get()["references"]] == [plan.fjords, plan.song]
    assert plan.settled(f"New start. {TRUE} [@{plan.song}].")["citations"][0]["verdict"] == "supported"
    assert len(plan.model.requests) == 1


def test_versions_have_an_author_a_diff_and_can_be_restored(plan):
    first = plan.section()
    plan.settled("Whales sing loudly.")
    plan.settled("Whales sing softly.")
    listed = plan.listed("versions", section="introduction")
    assert [(v["number"], v["written_by"], v["user"], v["current"]) for v in listed] == [
        (3, "person", "student", True),
        (2, "person", "student", False),
        (1, "model", "student", False),
    ]
    latest = plan.get(f"versions/{listed[0]['id']}")
    assert [tuple(piece.values()) for piece in latest["diff"]] == [
        ("same", "Whales sing "),
        ("removed", "loudly."),
        ("added", "softly."),
    ]
    assert plan.post(f"versions/{first['version']}/restore").json()["markdown"] == first["markdown"]
    assert [v["action"] for v in plan.listed("versions", section="introduction")] == [
        "restored",
        "edited",
        "edited",
        "written",
    ]


def test_an_edit_of_a_stale_version_loses_neither_text(plan, pages):
    base = plan.section()["version"]
    plan.settled("Theirs came first.")
    reply = plan.edit("Mine came second.", version=base)
    assert (reply.status_code, reply.json()["current"]["markdown"]) == (409, "Theirs came first.")
    assert plan.get(f"versions/{reply.json()['kept_version']}")["markdown"] == "Mine came second."
    address = f"{plan.page}sections/introduction/edit/"
    page = pages.post(address, {"text": "Mine came second.", "base": base}, headers=HTMX)
    assert (
        page.status_code == 409
        and "Theirs came first.</textarea>" in page.text
        and "Mine came second.</textarea>" in page.text
    )
    assert (
        plan.section()["markdown"] == "Theirs came first." and len(plan.listed("versions", section="introduction")) == 3
    )
    pages.post(address, {"text": "Both.", "base": page.context["base"]})
    assert plan.section()["markdown"] == "Both."


@pytest.mark.parametrize("written", ["  \n", "word " * 9000], ids=["empty", "long"])
def test_a_refused_save_says_why_and_keeps_what_was_typed(plan, pages, written):
    page = pages.post(f"{plan.page}sections/introduction/edit/", {"text": written, "base": plan.section()["version"]})
    assert page.status_code == 400 and "A section " in page.text and f"{written}</textarea>" in page.text
    assert len(plan.listed("versions", section="introduction")) == 1


def test_a_preview_saves_nothing_and_typed_markup_stays_text(plan, pages):
    written = f"<script>x</script> ![a](http://x.example/a.png) {FALSE} [@sample2020]."
    page = pages.post(
        f"{plan.page}sections/introduction/edit/", {"text": written, "action": "preview"}, headers=HTMX
    ).text
    assert "Sample, 2020" in page and "Not supported" in page and "<script>" not in page and "<img" not in page
    assert plan.post("sections/introduction/preview", markdown=written).json()["citations"][0]["doubtful"]
    assert len(plan.listed("versions", section="introduction")) == 1 and plan.get()["references"] == []


def test_a_typed_citation_is_kept_and_flagged_until_it_is_linked(plan, pages):
    section = plan.settled(f"{TRUE} (Else, 2018; Sample, 2020, p. 4). Mock (2022) heard fin whales. It is in [1].")
    assert "(Else, 2018; Sample, 2020, p. 4)" in section["content"] and codes(section) == ["unlinked_citation"] * 3
    assert plan.get()["references"] == [] and pages.get(plan.page).text.count("Not linked") == 3
    for at, key in ((2, None), (1, plan.fjords), (0, plan.song)):
        place = {"version": section["version"], "offset": section["unlinked"][at]["offset"]}
        section = plan.post("sections/introduction/link", **place, key=key).json()
    assert (
        section["markdown"]
        == f"{TRUE} [@{plan.song}] (p. 4; Else, 2018). [+@{plan.fjords}] heard fin whales. It is in [1]."
    )
    assert [typed["text"] for typed in section["unlinked"]] == ["(p. 4; Else, 2018)"]
    assert plan.post("sections/introduction/link", **place, key=plan.song).status_code == 409


def test_the_picker_cites_from_the_library_and_a_new_search_but_not_from_another_users(plan, pages, user, admin_user):
    add_papers(SEALS, owner=user)
    add_papers({"title": "Private seals"}, owner=admin_user)
    page = pages.get(f"{plan.page}picker/", {"from": "library", "q": "seals"}).text
    own, private = (Paper.objects.get(owner=owner).pk for owner in (user, admin_user))
    assert f"library:{own}" in page and "Private" not in page
    assert pages.post(f"{plan.page}cite/", {"paper": f"library:{own}"}).json() == {"handle": "demo2019"}
    assert plan.post("evidence", paper_id=private).status_code == 404

    search = pages.post(f"{plan.page}picker/", {"from": "search", "q": "seals wind farms"}).context["finder"].search
    work_off()
    [offer] = pages.get(f"{plan.page}picker/", {"from": "search", "search": search.pk}).context["papers"]
    again = plan.post("evidence", hit_id=offer.hit_id).json()
    assert again["title"] == SEALS["title"] and len(plan.listed("evidence")) == 3 and not plan.model.requests
    Paper.objects.filter(pk=own).delete()
    assert plan.settled("Seals avoid pile driving [@demo2019].")["content"] == "Seals avoid pile driving (Demo, 2019)."


def test_one_answer_fills_a_blank_everywhere_and_stays_text(plan):
    plan.send("patch", "design", setting="[[the harbour]]")
    plan.settled("We record at [[the harbour]] [[a source for this claim]]. It is loud [[a source for this claim]].")
    plan.settled("| A | B |\n| --- | --- |\n| [[The harbour]] | x |", "timeline")
    harbour, *others = plan.listed("blanks")
    assert [len(harbour["places"]), *(blank["wants_a_source"] for blank in others)] == [2, True, True]
    assert plan.post("blanks", values={harbour["id"]: f"A|B <b> [@{plan.song}]", others[0]["id"]: " "}).json() == {
        "filled": 2
    }
    assert rf"| A\|B &lt;b> \[@{plan.song}\] |" in plan.section("timeline")["markdown"]
    assert plan.get()["references"] == [] and plan.get("design")["setting"].startswith("A|B")
    late = plan.post("blanks", values={harbour["id"]: "Late answer"})
    assert late.status_code == 409 and "Late answer" in late.json()["message"]


def test_a_change_of_design_marks_the_sections_that_rest_on_it_and_touches_none(plan):
    plan.settled("Lantern theory explains this.", "expected_results")
    plan.send("patch", "design", framework="Lantern theory")
    plan.edit("Lantern theory explains this.", "expected_results", fits_design=True)
    plan.edit(plan.section("theoretical_framework")["markdown"], "theoretical_framework", fits_design=True)
    before = plan.get()["research_plan"]

    def stale(**changes):
        return {
            item["section"]
            for item in plan.send("patch", "design", **changes).json()["stale"]
            if set(item["parts"]) & set(changes)
        }

    assert stale(framework="Masking model") == {"theoretical_framework", "expected_results"}
    assert stale(framework="Lantern theory") & {"theoretical_framework", "expected_results"} == set()
    assert stale(duration_months=40) == {"timeline", "limitations"} and plan.get()["research_plan"] == before
    old = plan.section("timeline")["version"]
    plan.job("sections/timeline/rewrite")
    assert "40 |" in plan.section("timeline")["markdown"] and not plan.section("timeline")["stale"]
    assert "duration_months" in plan.post(f"versions/{old}/restore").json()["stale"]


def test_the_author_may_stand_by_a_doubtful_claim_until_it_changes(plan):
    [doubtful] = plan.settled(f"{FALSE} [@{plan.song}].")["citations"]
    confirmed = plan.send("patch", f"citations/{doubtful['id']}", confirmed=True).json()
    assert (confirmed["verdict"], confirmed["doubtful"]) == ("unsupported", False)
    assert not plan.settled(f"Moreover. {FALSE} [@{plan.song}].")["citations"][0]["doubtful"]
    assert plan.settled(f"{FALSE} always [@{plan.song}].")["citations"][0]["doubtful"]


def test_a_plan_is_not_edited_while_it_is_written_but_a_failed_one_can_be_finished_by_hand(unwritten):
    unwritten.replies["Objectives"] = error(400, code="content_filter")
    unwritten.url = f"/api/v1/plans/{unwritten.api.generate(TOPIC).json()['project_id']}/"
    assert unwritten.edit("By hand.", "objectives").status_code == 200
    unwritten.post("retry")
    assert unwritten.edit("Too soon.").json()["error_code"] == "still_running"
    work_off()
    assert (unwritten.get()["status"], unwritten.section("objectives")["markdown"]) == ("done", "By hand.")


def test_an_evidence_outline_is_edited_without_any_model(unwritten):
    unwritten.generate(mode="evidence")
    assert unwritten.settled(f"{TRUE} [@{unwritten.song}].")["citations"][0]["verdict"] == "unchecked"
    assert (
        unwritten.post("sections/introduction/rewrite", instruction="shorter").json()["error_code"] == "evidence_mode"
    )
    unwritten.job("check")
    assert "No generative language model" in unwritten.get("ai-statement")["statement"] and not unwritten.model.requests
    for section in unwritten.listed("sections")[:-1]:
        assert "not text to submit" in unwritten.get()["research_plan"]
        unwritten.edit(prose(100), section["id"])
    assert "not text to submit" not in unwritten.get()["research_plan"]


def test_a_plan_stored_before_editing_existed_opens_and_can_be_edited(user, model):
    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    earlier = MigrationExecutor(connection).migrate([("research_plans", "0001_initial")]).apps

    def create(name, **fields):
        return earlier.get_model("research_plans", name).objects.create(**fields)

    design = {"title": "قديم", "aims": []}
    project = create(
        "Project", owner_id=user.pk, title="قديم", language="ar", mode="agents", goal="plan", design=design
    )
    record = {**PAPERS[0], "authors": [{"family": "Sample"}], "keywords": [], "retracted": False, "fictional": False}
    evidence = create("Evidence", project=project, key="p1", record=record)
    section = create(
        "Section", project=project, slug="introduction", position=0, form="prose", title="مقدمة", word_target=9
    )
    section.current = create("SectionVersion", section=section, markdown="«نص» [@p1].", written_by="model")
    section.save()
    create("Citation", version=section.current, evidence=evidence, offset=5, claim="«نص».", verdict="unsupported")
    MigrationExecutor(connection).migrate(latest)

    plan = Written(Api(user.username), model)
    plan.url = f"/api/v1/plans/{project.pk}/"
    assert plan.section()["content"] == "«نص» (Sample, 2020)." and codes(plan.section()) == ["quotation_not_found"]
    assert plan.edit("نص جديد.").status_code == 200 and len(plan.listed("versions")) == 2


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("(for the opposite view see Sample, 2020)", " (for the opposite view see)"),
        ("(Sample, 2020, a study of two winters)", " (a study of two winters)"),
        ("(Sample, 2020: 45)", " (p. 45)"),
        ("Sample (2020, p. 45)", " (p. 45)"),
        ("(Sample, 2020, 2021)", " (Sample, 2021)"),
    ],
)
def test_linking_keeps_what_else_was_typed(plan, typed, kept):
    section = plan.edit(f"It is so, says {typed}.").json()
    where = {"version": section["version"], "offset": section["unlinked"][0]["offset"]}
    linked = plan.post("sections/introduction/link", key=plan.song, **where).json()
    assert linked["markdown"].endswith(f"@{plan.song}]{kept}.")


def test_an_open_design_form_does_not_undo_a_later_change(plan, pages):
    form = pages.get(f"{plan.page}design/").context["form"]
    plan.send("patch", "design", sample="Forty whales")
    pages.post(f"{plan.page}design/", {**form.initial, "shown": form.shown, "setting": "A fjord"})
    assert (plan.get("design")["sample"], plan.get("design")["setting"]) == ("Forty whales", "A fjord")


def test_blanks_that_differ_only_in_signs_are_filled_apart(plan):
    plan.edit("Ages [[age > 18]] and [[age < 18]], [[...]] pupils in [[...]] schools, by [@[[name]]].")
    own = [blank["id"] for blank in plan.listed("blanks") if blank["places"][0]["section"] == "introduction"]
    assert len(own) == 5 and plan.post("blanks", values=dict.fromkeys(own, "zzz")).status_code == 200
    assert plan.section()["citations"] == []

"""Templates as data, a department's own, and the installation's rules."""

import re

import pytest

from research_plans.evidence_mode.sections import unknown_slots
from research_plans.models import PlanTemplate, Policy, Project
from research_plans.outlines.templates import SHIPPED, shipped
from tests.conftest import ARABIC_TOPIC, codes, section, work_off
from tests.fakes import prose

ADMIN = "/admin/research_plans/"


def ids(plan):
    return [part["id"] for part in plan["sections"]]


@pytest.mark.parametrize("name", SHIPPED)
@pytest.mark.parametrize("language", ["en", "ar"])
def test_each_shipped_template_gives_a_whole_outline_without_a_model(api, library, name, language):
    template = shipped(name)
    every = [part.id for part in template.optional]
    plan = api.generate(template=name, language=language, optional_sections=every).json()
    assert ids(plan) == [part.id for part in template.sections] and all(part["content"] for part in plan["sections"])
    assert sum(part["word_target"] for part in plan["sections"]) == template.words
    assert not re.search(r"\{\w+\}", plan["research_plan"])
    assert not any(unknown_slots(part.guidance.get(language, "")) for part in template.sections)
    assert api.get(f"/api/v1/plans/{plan['id']}/readiness/").json()["points"][0]["findings"]


def test_the_arabic_thesis_has_its_own_form(api, library, model):
    titles = [part["title"] for part in api.generate(ARABIC_TOPIC, template="arabic-thesis").json()["sections"]]
    assert titles[:8] == [
        *("المقدمة", "مشكلة البحث", "أسئلة البحث", "فرضيات البحث"),
        *("أهداف البحث", "أهمية البحث", "حدود البحث", "مصطلحات البحث"),
    ]
    assert "التعقيب على الدراسات السابقة" in titles and "ملخص البحث" not in titles


def test_hypotheses_only_for_a_testable_design(api, library):
    answers = [{"id": "method", "answer": "Qualitative"}]
    assert "hypotheses" not in ids(api.generate(template="arabic-thesis", clarifications=answers).json())


def test_optional_sections_are_ticked_on_the_outline(pages, library):
    pages.post("/plans/new/", {"title": ARABIC_TOPIC, "template": "arabic-thesis"})
    work_off()
    project = Project.objects.get()
    pages.post(f"/plans/{project.pk}/questions/", {"researcher": "female"})
    work_off()
    pages.post(f"/plans/{project.pk}/outline/", {"with-hypotheses": "false", "with-timeline": ["false", "on"]})
    work_off()
    plan = pages.get(f"/api/v1/plans/{project.pk}/").json()
    assert ids(plan)[-3:] == ["timeline", "chapters", "references"] and "hypotheses" not in ids(plan)
    assert plan["researcher"] == "female" and section(plan, "timeline")["content"]


@pytest.mark.parametrize(
    ("method", "asked", "spared"), [("Computational", "baselines", "consent"), ("Quantitative", "consent", "baselines")]
)
def test_instructions_follow_the_design(unwritten, method, asked, spared):
    unwritten.generate(clarifications=[{"id": "method", "answer": method}])
    told = " ".join(
        r.message for task in ("Methodology", "Ethical Considerations") for r in unwritten.model.asked_for(task)
    )
    assert asked in told and spared not in told


def test_an_arabic_plan_keeps_to_its_researcher(unwritten):
    question = unwritten.api.initiate(ARABIC_TOPIC).json()["researcher_question"]
    unwritten.replies["أهداف البحث"] = f"سيستخدم الباحث استبانة. {prose(140, 'Arabic')}"
    unwritten.replies["repair"] = {"sentence_1": {"action": "replace", "text": "ستستخدم الباحثة استبانة."}}
    plan = unwritten.generate(ARABIC_TOPIC, clarifications=[{"id": question["id"], "answer": question["options"][1]}])
    assert section(plan, "objectives")["content"].startswith("ستستخدم الباحثة")
    assert "«الباحثة»" in unwritten.model.asked_for("مقدمة")[0].message
    assert "إقرار الباحثة" in unwritten.get("ai-statement")["statement"]
    unwritten.send("patch", "", researcher="male")
    assert "wrong_researcher" in [item["code"] for item in unwritten.get("readiness")["points"][0]["findings"]]


def as_sent(page):
    """An admin page's forms, as a browser would send them untouched."""
    forms = [page.context["adminform"].form]
    for inline in page.context["inline_admin_formsets"]:
        forms += [inline.formset.management_form, *inline.formset.forms]
    return {f.html_name: f.value() for form in forms for f in form if f.value() is not None and f.value() is not False}


@pytest.fixture
def department(admin_client, transactional_db):
    copy = {"source": "phd-proposal", "slug": "computing", "name_en": "Computing", "name_ar": "الحاسب"}
    address = admin_client.post(f"{ADMIN}plantemplate/add/", copy).url
    return lambda **changes: admin_client.post(address, as_sent(admin_client.get(address)) | changes)


@pytest.mark.database
def test_a_department_adapts_a_copy_and_earlier_plans_stay_as_they_were(department, api, library):
    copy = PlanTemplate.objects.get().template
    assert [part.by_method for part in copy.sections] == [p.by_method for p in shipped("phd-proposal").sections]
    changes = {
        "sections-0-heading_en": "Motivation",
        "sections-0-guidance_en": "On {title}: <b>why</b> [@x]?",
        "style": "ieee",
    }
    assert department(**changes, **{"cover-0-default_en": "Example University"}).status_code == 302
    plan = api.generate(template="computing").json()
    assert (plan["sections"][0]["title"], plan["style"], plan["cover"]["university"]) == (
        "Motivation",
        "ieee",
        "Example University",
    )
    assert "<b>" not in plan["sections"][0]["content"]
    address = f"/api/v1/plans/{plan['id']}/"
    before = api.get(f"{address}export.tex").content
    department(**{"sections-0-heading_en": "Other", "sections-1-DELETE": "on", "margin_top": 5})
    assert api.generate(template="computing").json()["sections"][0]["title"] == "Other"
    PlanTemplate.objects.all().delete()
    assert api.get(f"{address}export.tex").content == before and api.get(f"{address}ai-statement/").status_code == 200
    assert "arabic-thesis" in api.generate(template="computing").json()["message"]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"sections-6-DELETE": "on"}, "exactly one reference list"),
        ({"sections-0-words": 0}, "needs a share"),
        ({"sections-0-guidance_ar": "{nothing}"}, "{nothing}"),
        ({"font_en": "x}\\input{y"}, "only letters"),
    ],
)
def test_a_template_that_could_not_work_is_refused(department, changes, said):
    assert said in department(**changes).content.decode()


def test_an_installation_can_be_held_to_evidence_outlines(plan, admin_client, pages):
    admin_client.post(admin_client.get(f"{ADMIN}policy/").url, {"evidence_only": "on"})
    assert Policy.forbids_models()
    asked = plan.api.generate(use_agent=True).json()
    assert asked["mode"] == "evidence" and "evidence_only" in codes(asked)
    refused = (
        plan.api.generate(mode="quick"),
        plan.post("review"),
        plan.post("sections/abstract/rewrite", instruction="x"),
    )
    assert {reply.json()["error_code"] for reply in refused} == {"evidence_only"}
    assert pages.post("/plans/new/", {"title": "Whale song", "mode": "agents"}).status_code == 400
    plan.settled(f"Humpback whales sang less near ships [@{plan.song}].")
    assert plan.model.requests == []

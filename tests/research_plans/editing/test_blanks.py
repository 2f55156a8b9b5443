"""Which blanks are one, and where an answer goes."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_plans import limits
from research_plans.agents import timeline
from research_plans.citations import blank_patterns, markup
from research_plans.values import StudyDesign


def blanks_of(plan, slug="introduction"):
    return [blank for blank in plan.listed("blanks") if blank["places"][0]["section"] == slug]


def fill(plan, **by_description):
    ids = {blank["description"]: blank["id"] for blank in plan.listed("blanks")}
    return plan.post("blanks", values={ids[description]: value for description, value in by_description.items()})


def months_in(plan):
    return [
        int(month)
        for cell in re.findall(r"\| ([\d–]+) \|$", plan.section("timeline")["markdown"], re.M)
        for month in cell.split("–")
    ]


@pytest.mark.parametrize(
    "description",
    "a source for this claim|source for the definition of burnout|citation needed|source|add a reference"
    "|the theory, and its source|WHO source for this rate|source of this figure|مصدر لهذا الادعاء|مرجع|يلزم توثيق"
    "|التعريف ومصدره|مصدر هذه النسبة|مصدر تعريف الاحتراق|مرجع يدعم ذلك".split("|"),
)
def test_a_blank_may_ask_for_a_source(description):
    assert blank_patterns.asks_for_a_source(description)


@pytest.mark.parametrize(
    "description",
    "data source|your data sources|source of the data|funding source|the source of funding|reference standard"
    "|the reference period|source language|data source for the outcomes|ethics approval reference|citation style"
    "|مصدر البيانات|مصادر البيانات|مصدر التمويل|الفترة المرجعية|الطرائق المرجعية|مصدر للبيانات|اللغة المصدر".split("|"),
)
def test_a_source_of_something_else_is_no_citation(description):
    assert not blank_patterns.asks_for_a_source(description)


def test_only_a_bare_kind_of_value_is_general():
    general = ["number", "Insert the number", "N", "how many", "date", "%", "…", "العدد", "حدد النسبة", "تاريخ"]
    named = ["number of patients", "the harbour", "the start date", "the time you have", "عدد المرضى", "المدة المتاحة"]
    assert [one for one in general + named if blank_patterns.is_general(one)] == general


@pytest.mark.parametrize(
    ("written", "filled"),
    [
        ("We follow [[number]] patients for [[number]] weeks.", "We follow 40 patients for 6 weeks."),
        ("يُتابَع [[العدد]] مريضًا مدة [[العدد]] أسابيع.", "يُتابَع 40 مريضًا مدة 6 أسابيع."),
        ("- [[n]] wards\n- [[n]] wards", "- 40 wards\n- 6 wards"),
    ],
)
def test_each_number_gets_its_own_answer(plan, written, filled):
    plan.edit(written)
    first, second = (blank["id"] for blank in blanks_of(plan))
    assert plan.post("blanks", values={first: "40", second: "6"}).json() == {"filled": 2}
    assert plan.section()["markdown"] == filled


def test_a_number_reaches_the_design_only_where_it_counts_the_same_thing(plan):
    plan.send("patch", "design", sample="[[number]] patients in [[number]] wards", data="[[data source]]")
    plan.edit("We follow [[number]] patients for [[number]] weeks in [[data source]].", fits_design=True)
    assert plan.post("blanks", values=dict(zip((b["id"] for b in blanks_of(plan)), ("40", "6", "charts"), strict=True)))
    design = plan.get("design")
    assert (design["sample"], design["data"]) == ("40 patients in [[number]] wards", "charts")


def test_answers_sent_twice_fill_once_and_succeed_twice(plan):
    plan.edit("- [[n]] wards\n- [[n]] wards")
    first = blanks_of(plan)[0]["id"]
    assert [plan.post("blanks", values={first: "4"}).json() for _twice in range(2)] == [{"filled": 1}] * 2
    assert plan.post("blanks", values={first: "5"}).status_code == 409
    assert plan.section()["markdown"] == "- 4 wards\n- [[n]] wards"


def test_every_sentence_is_shown_and_one_may_get_another_answer(plan, pages):
    plan.edit("Calves are heard at [[the harbour]]. " + "Far " * 200 + "off lies [[the harbour]].")
    plan.edit("Adults are heard at [[the harbour]].", "objectives")
    page = pages.get(f"{plan.page}blanks/").text
    assert all(
        f"{said} <mark>the harbour</mark>" in page
        for said in ("Calves are heard at", "off lies", "Adults are heard at")
    )
    [blank] = blanks_of(plan)
    pages.post(f"{plan.page}blanks/", {f"blank-{blank['id']}": "Oslo", f"blank-{blank['places'][2]['id']}": "Bergen"})
    assert plan.section()["markdown"].count("Oslo") == 2
    assert plan.section("objectives")["markdown"] == "Adults are heard at Bergen."


def test_more_blanks_than_a_form_may_hold_come_in_pages(plan, pages):
    plan.edit("\n".join(["- [[n]]"] * 1001))
    ids = re.findall(r'name="(blank-\w+)"', pages.get(f"{plan.page}blanks/").text)
    assert pages.post(f"{plan.page}blanks/", dict.fromkeys(ids, "7")).status_code == 302
    assert plan.section()["markdown"].count("7") == len(ids) > 400


@pytest.mark.parametrize(
    ("title", "answers"),
    [
        ("Whale song", {"the time you have": "6 months", "the setting": "Oslo", "your methodology": "Qualitative"}),
        ("غناء الحيتان", {"المدة المتاحة": "ستة أشهر", "مكان البحث": "Oslo", "منهج البحث": "نوعي"}),
    ],
)
def test_an_evidence_outline_takes_its_answers_into_the_design_and_the_table(unwritten, title, answers):
    unwritten.generate(title, mode="evidence")
    assert max(months_in(unwritten)) == 12
    assert fill(unwritten, **{next(iter(answers)): "a while"}).status_code == 400
    assert fill(unwritten, **answers).status_code == 200
    design = unwritten.get("design")
    assert [design[name] for name in ("duration_months", "duration_stated", "setting")] == [6, True, "Oslo"]
    assert (design["methodology_type"], design["stale"], max(months_in(unwritten))) == ("qualitative", [], 6)


def test_a_models_table_follows_the_time_given_and_what_else_rests_on_it_is_stale(plan):
    assert fill(plan, **{"the start date, and the time you really have": "May, for 18 months"}).status_code == 200
    design = plan.get("design")
    assert (design["duration_months"], max(months_in(plan))) == (18, 18)
    assert [stale["section"] for stale in design["stale"]] == ["limitations"]


@given(st.integers(1, 96), st.integers(1, 96), st.lists(st.integers(1, 96), max_size=8))
def test_a_stretched_timeline_covers_every_month(old, new, cuts):
    ends = sorted({*(cut for cut in cuts if cut < old), old})
    phases = [timeline.Phase("a", "b", first + 1, last) for first, last in zip([0, *ends], ends, strict=False)]
    table = timeline.stretched(timeline.table(phases, StudyDesign("T"), "en"), [old], new, "en")
    spans = [(int(first), int(last or first)) for first, last in re.findall(r"\| (\d+)(?:–(\d+))? \|", table)]
    assert {month for first, last in spans for month in range(first, last + 1)} == set(range(1, new + 1))


@given(st.text("مصدر البيانات source of[]\\%ًـ", max_size=30))
def test_a_blanks_identity_ignores_case_and_spacing(description):
    assert blank_patterns.identity(f" {description.upper()} ") == blank_patterns.identity(description)


def test_answers_that_pass_a_sections_limit_are_refused_whole(plan, pages, monkeypatch):
    monkeypatch.setattr(limits, "LONGEST_SECTION", 100)
    plan.edit("At [[the harbour]].")
    plan.edit("At [[the harbour]] or [[the harbour]].", "objectives")
    page = pages.post(f"{plan.page}blanks/", {f"blank-{blanks_of(plan)[0]['id']}": "x" * 60})
    assert page.status_code == 400 and "would make “Objectives” too long" in page.text and "x" * 60 in page.text
    assert markup.BLANK.search(plan.section()["markdown"])


def test_what_a_section_holds_can_be_saved_again_however_long_it_is_in_the_editor(plan, pages, monkeypatch):
    plan.edit(f"Whales sing [@{plan.song}].\n\nMail a@b.example or c@d.example.")
    monkeypatch.setattr(limits, "LONGEST_SECTION", 20)
    monkeypatch.setattr(limits, "MOST_CITATIONS", 1)
    address = f"{plan.page}sections/introduction/edit/"
    shown = pages.get(address).context
    written = shown["written"].replace("\n", "\r\n").replace("sing", "ring")
    assert pages.post(address, {"text": written, "base": shown["base"]}).status_code == 302
    assert plan.edit(f"{written} More and more and more.").status_code == 400


def test_a_design_that_answers_have_made_long_can_still_be_saved(plan, pages):
    plan.send("patch", "design", setting="At [[the harbour]]")
    plan.edit("At [[the harbour]].")
    fill(plan, **{"the harbour": "x" * limits.LONGEST_ANSWER})
    assert pages.post(f"{plan.page}design/", {"sample": "Forty"}).status_code == 302


def test_filling_leaves_no_earlier_version_the_staler(plan):
    plan.send("patch", "design", framework="[[the theory]]")
    old = plan.edit("We use [[the theory]].", "theoretical_framework", fits_design=True).json()["version"]
    plan.edit("We do use [[the theory]].", "theoretical_framework")
    plan.send("patch", "design", risks="Storms")
    fill(plan, **{"the theory": "Masking"})
    assert (
        not plan.section("theoretical_framework")["stale"] and not plan.post(f"versions/{old}/restore").json()["stale"]
    )
    plan.send("patch", "design", framework="Lantern")
    assert plan.post(f"versions/{old}/restore").json()["stale"] == ["framework"]

"""A student shares an Arabic thesis plan, the supervisor comments, and the student revises and hands it in."""

import docx
import pytest
from playwright.sync_api import expect

from tests.conftest import ARABIC_TOPIC
from tests.fakes import prose
from tests.journeys.conftest import fits
from tests.journeys.test_browser import give_topic
from tests.research_plans.conftest import Written

AIM = "يهدف البحث إلى قياس أثر الصف المقلوب في التفكير الناقد"
REVISED = "ستقيس الباحثة أثر الصف المقلوب باختبار مقنن"
NEW_ACCOUNT = "User.objects.create_user('supervisor', password='fennel-seed-8')"


@pytest.mark.parametrize("width", [1280, 360])
def test_share_comment_revise_and_export(shamra, model, sign_in, browser, tmp_path, width):
    replies = Written(None, model).replies
    replies["أهداف البحث"] = f"{AIM}.\n\n{prose(80, 'Arabic')}"
    shamra.connect(model)
    shamra.serve("--demo")
    shamra.run("shell", "-c", NEW_ACCOUNT, SHAMRA_DEMO="1")
    student = sign_in(width)
    give_topic(student, ARABIC_TOPIC, template="arabic-thesis")
    student.get_by_label("الباحثة").check()
    student.click("#questions .primary")
    student.get_by_label("الجدول الزمني").check()
    student.click(".heading .primary")
    student.click("#share")
    student.fill("#add-member [name=name]", "supervisor")
    student.click("#add-member .primary")
    expect(student.locator("#members")).to_contain_text("supervisor")
    assert fits(student)

    supervisor = browser.new_context(viewport={"width": width, "height": 800}, locale="ar").new_page()
    supervisor.goto(shamra.url)
    supervisor.fill("[name=username]", "supervisor")
    supervisor.fill("[name=password]", "fennel-seed-8")
    supervisor.keyboard.press("Enter")
    expect(supervisor.get_by_role("heading", name="المشارَكة معي")).to_be_visible()
    supervisor.click("a.title")
    expect(supervisor.locator("#edit-objectives")).to_have_count(0)
    supervisor.locator("#section-objectives .text p").first.click(click_count=3)
    supervisor.click("#quote")
    supervisor.fill(".commenter [name=text]", "حددي أداة القياس.")
    supervisor.click(".commenter .primary")
    expect(supervisor.locator(".thread blockquote")).to_have_text(f"{AIM}.")
    supervisor.wait_for_function("() => CSS.highlights.get('commented').size === 1")
    assert fits(supervisor)

    replies["أهداف البحث"] = f"{REVISED}.\n\n{prose(80, 'Arabic')}"
    student.get_by_role("link", name="Plan", exact=True).click()
    student.get_by_role("link", name="See what changed").click()
    student.get_by_role("button", name="Hand to the Revision Agent").click()
    student.locator("#section-objectives .suggestion").get_by_role("button", name="Accept").click()
    expect(student.locator("#section-objectives .text")).to_contain_text(REVISED)
    assert "حددي أداة القياس." in model.asked_for("أهداف البحث")[-1].message
    student.get_by_label("Your reply").fill("تم.")
    student.get_by_role("button", name="Resolve").click()
    expect(student.locator(".thread.resolved")).to_contain_text("تم.")

    supervisor.reload()
    supervisor.click("#news a")
    expect(supervisor.locator(".diff ins").first).to_contain_text("الباحثة")

    student.click("#download")
    student.fill("[name=cover-student]", "فلانة الفلاني")
    assert fits(student)
    with student.expect_download() as download:
        student.click("#as-docx")
    download.value.save_as(tmp_path / "plan.docx")
    lines = [paragraph.text for paragraph in docx.Document(tmp_path / "plan.docx").paragraphs]
    assert {"إعداد الباحثة", "فلانة الفلاني", f"{REVISED}.", "التعقيب على الدراسات السابقة", "الجدول الزمني"} <= set(
        lines
    )
    assert download.value.suggested_filename.startswith(ARABIC_TOPIC.split()[0])

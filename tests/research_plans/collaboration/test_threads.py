"""A comment is posted once and never lost, and a page reads only the threads that it shows."""

import re
from html import unescape

import pytest
from django.db.models.signals import post_init

from research_plans.models import Comment, Section
from tests.research_plans.conftest import browser_of, double_click, hidden_fields

pytestmark = pytest.mark.database

HTMX = {"HX-Request": "true"}
TYPED = "A long <thought>"


def holds_what_was_typed(reply):
    return reply.status_code >= 400 and "HX-Refresh" not in reply and f"{TYPED}</textarea>" in unescape(reply.text)


def test_a_double_click_comments_replies_and_deletes_once(plan):
    def click(route, **form):
        assert {reply.status_code for reply in double_click("student", f"{plan.page}{route}/", form)} == {302}

    click("sections/introduction/comment", text="Why?")
    [thread] = plan.listed("comments")
    route = f"comments/{thread['id']}"
    for action, text in (("reply", "Because."), ("reply", "Or not."), ("resolve", "Because.")):
        click(route, action=action, text=text)
    thread = plan.get(route)
    assert [reply["text"] for reply in thread["replies"]] == ["Because.", "Or not.", "Because."] and thread["resolved"]
    click(f"comments/{thread['replies'][0]['id']}", action="delete")
    assert len(plan.get(route)["replies"]) == 2


@pytest.mark.parametrize(("route", "headers"), [("", HTMX), ("", {}), ("revise/", {})])
def test_a_reply_to_a_deleted_thread_can_be_posted_as_a_comment(plan, pages, route, headers):
    thread = plan.post("comments", section="objectives", text="Why?").json()["id"]
    form = hidden_fields(pages.get(plan.page), 'class="answer"') | {"action": "reply", "text": TYPED}
    plan.api.delete(f"{plan.url}comments/{thread}/")
    refusal = pages.post(f"{plan.page}comments/{thread}/{route}", form, headers=headers)
    assert holds_what_was_typed(refusal) and "thread has been deleted" in refusal.text
    address, section = re.search(r'unsent" method="post" action="(.*?)".*"(\w+)" selected', refusal.text, re.S).groups()
    pages.post(address, {"section": section, "text": TYPED})
    assert [(found["section"], found["text"]) for found in plan.listed("comments")] == [("objectives", TYPED)]


def test_a_comment_on_a_section_that_is_gone_can_go_to_another(plan, pages):
    Section.objects.filter(slug="objectives").delete()
    refusal = pages.post(f"{plan.page}sections/objectives/comment/", {"text": TYPED}, headers=HTMX)
    assert holds_what_was_typed(refusal) and '<option value="introduction"' in refusal.text
    pages.post(f"{plan.page}sections/abstract/comment/", {"section": "introduction", "text": TYPED})
    assert plan.listed("comments")[0]["section"] == "introduction"


def test_text_outlasts_any_refusal(plan, join):
    join("editor")
    thread, theirs = plan.post("comments", section="objectives", text="Why?").json()["id"], browser_of("supervisor")
    routes = [f"comments/{thread}/revise/", f"comments/{thread}/", "sections/objectives/comment/"]

    def refused(routes, text=TYPED):
        for route in routes:
            assert holds_what_was_typed(theirs.post(f"{plan.page}{route}", {"action": "reply", "text": text}))
        return plan.get(f"comments/{thread}")["replies"] == [] and len(plan.listed("comments")) == 1

    assert refused(routes, "x" * 4000 + TYPED)
    plan.post("sections/objectives/rewrite", instruction="shorter")
    assert refused(routes[:1])
    plan.post("members", user="supervisor", role="commenter")
    assert refused(routes[:1])
    member = plan.post("members", user="supervisor", role="viewer").json()
    assert refused(routes)
    plan.api.delete(f"{plan.url}members/{member['id']}/")
    assert refused(routes)
    assert holds_what_was_typed(theirs.post(f"{plan.page}{routes[1]}", {"text": TYPED}, headers=HTMX))


def add_threads(user, numbers):
    sections = list(Section.objects.exclude(current=None).select_related("current")[:2])
    Comment.objects.bulk_create(
        Comment(section=section, author=user, text=f"Remark {number}.", quote=section.markdown[:40])
        for number in numbers
        for section in [sections[number % 2]]
    )


def test_pages_read_no_more_comments_when_there_are_more(plan, pages, user):
    def read():
        rows = []

        def count(instance, **signal):
            rows.append(instance)

        post_init.connect(count, Comment)
        for page in (plan.page, f"{plan.page}comments/", f"{plan.url}comments/"):
            assert pages.get(page).status_code == 200
        plan.post("comments", section="abstract", text="One more.")
        return len(rows)

    def grow(numbers):
        add_threads(user, numbers)
        last = Comment.objects.filter(parent=None).last()
        Comment.objects.bulk_create(Comment(section=last.section, parent=last, text="Yes.") for _ in numbers)
        return last

    long_thread = grow(range(50))
    few = read()
    long_thread.delete()
    grow(range(50, 500))
    assert read() <= few


@pytest.mark.slow
def test_every_thread_and_reply_is_within_reach(plan, pages, user):
    add_threads(user, range(75))
    last = Comment.objects.last()
    Comment.objects.bulk_create(Comment(section=last.section, parent=last, text=f"Remark {n}.") for n in range(75, 90))

    def remarks(address, link, headers=None):
        page = pages.get(address, headers=headers).text
        further = (remarks(unescape(found), link, HTMX) for found in re.findall(link, page))
        return [*map(int, re.findall(r"Remark (\d+)", page)), *(number for some in further for number in some)]

    assert sorted(remarks(plan.page, r'hx-get="([^"]*before=\d+)"')) == [*range(75), *range(85, 90)]
    assert set(remarks(plan.page, r'hx-get="([^"]*(?:before|thread)=\d+)"')) == set(range(90))
    paged = {number for page in range(1, 5) for number in remarks(f"{plan.page}comments/?page={page}", "$^")}
    assert paged >= set(range(75)) and len(plan.get(f"comments/{last.pk}")["replies"]) == 15

"""Walks every route as a plan's owner, editor, commenter and viewer, as a stranger and as nobody."""

import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from discovery.models import Acquisition, Copy, Import, Pair, Paper
from shamra.accounts.models import ApiToken
from shamra.accounts.services import reset_path
from tests.conftest import Api, add_papers, invite, work_off
from tests.fakes import prose
from tests.research_plans.conftest import FALSE, PAPERS, Written

PEOPLE = ("anonymous", "stranger", "viewer", "commenter", "editor", "owner")
METHODS = ("get", "post", "put", "patch", "delete")
# For each route, the least of PEOPLE who may read it, and who may send to it. A dash: it takes no such request.
# "private" is the owner's alone and no part of the plan, so that to members too it does not exist.
PLAN, PLAN_API, SEARCH, SEARCH_API = "plans/<id>/", "api/v1/plans/<id>/", "searches/<pk>/", "api/v1/searches/<pk>/"
ROUTES = {
    ("anonymous", "anonymous"): "sign-in/ language/ healthz sign-up/ sign-up/<token>/ password/forgot/ password/reset/<uidb64>/<token>/",
    ("-", "anonymous"): "sign-out/",
    ("anonymous", "-"): "welcome/<token>/ read/<token>/ read/<token>/sources/<key>/ read/<token>/export.<extension>",
    ("stranger", "stranger"): """/ plans/new/ plans/shared/ invitations/<token>/ password/ connect-a-model/ searches/
        usage/ settings/ settings/delete/
        searches/systematic/ searches/queue/ searches/queue/export.<extension> library/ library/export/ library/imports/
        library/papers/new/ library/duplicates/ library/delete/ api/v1/plans/ api/v1/searches/ api/v1/papers/
        api/v1/imports/ library/harvests/ library/harvests/<pk>/ library/harvests/<pk>/remove/""",
    ("stranger", "-"): """styles/ api/v1/styles/ api/v1/templates/ api/v1/usage/ api/v1/schema/ api/v1/docs/ api/v1/acquisitions/
        api/v1/acquisitions/export.<extension> api/v1/papers/export.<extension> api/v1/duplicates/""",
    ("-", "stranger"): "plans/estimate/ api/v1/estimate/ library/duplicates/<pk>/ api/v1/invitations/<token>/ api/playground/research-plan/initiate api/playground/research-plan/generate",
    ("viewer", "viewer"): f"""{PLAN} {PLAN}live/ {PLAN}sources/<key>/ {PLAN}export.<extension> {PLAN}changes/
        {PLAN}sections/<slug>/versions/ {PLAN_API}changes/""",
    ("viewer", "editor"): f"""{PLAN}readiness/ {PLAN}suggestions/ {PLAN}blanks/ {PLAN}design/ {PLAN}ai-use/ {PLAN}hand-in/
        {PLAN}comments/ {PLAN}jobs/wait/ {PLAN_API} {PLAN_API}sections/<slug>/ {PLAN_API}evidence/ {PLAN_API}blanks/
        {PLAN_API}design/""",
    ("viewer", "commenter"): f"{PLAN_API}comments/ {PLAN_API}comments/<comment>/",
    ("viewer", "owner"): f"{PLAN}share/ {PLAN_API}members/",
    ("viewer", "-"): f"""{PLAN_API}sections/ {PLAN_API}export.<extension> {PLAN_API}versions/ {PLAN_API}versions/<version>/
        {PLAN_API}jobs/ {PLAN_API}jobs/<job>/ {PLAN_API}proposals/ {PLAN_API}readiness/ {PLAN_API}ai-statement/""",
    ("-", "viewer"): f"{PLAN}leave/",
    ("commenter", "commenter"): f"{PLAN}sections/<slug>/comment/",
    ("-", "commenter"): f"{PLAN}comments/<comment>/ {PLAN_API}comments/<comment>/replies/",
    ("editor", "editor"): f"""{PLAN}sections/<slug>/edit/ {PLAN}sections/<slug>/rewrite/ {PLAN}picker/ {PLAN}sources/<key>/correct/
        {PLAN}papers/ {PLAN_API}evidence/<key>/similar/ {PLAN_API}find-source/""",
    ("-", "editor"): f"""{PLAN}sections/<slug>/fits/ {PLAN}versions/<version>/restore/ {PLAN}citations/<citation>/ {PLAN}cite/
        {PLAN}papers/add/
        {PLAN}suggestions/<proposal>/ {PLAN}jobs/ {PLAN}jobs/<job>/ {PLAN}comments/<comment>/revise/
        {PLAN_API}sections/<slug>/preview/ {PLAN_API}sections/<slug>/link/ {PLAN_API}sections/<slug>/rewrite/
        {PLAN_API}versions/<version>/restore/ {PLAN_API}evidence/<key>/ {PLAN_API}citations/<citation>/ {PLAN_API}check/
        {PLAN_API}review/ {PLAN_API}jobs/<job>/cancel/ {PLAN_API}jobs/<job>/retry/ {PLAN_API}proposals/<proposal>/accept/
        {PLAN_API}proposals/<proposal>/reject/ {PLAN_API}comments/<comment>/revise/""",
    ("owner", "owner"): f"{PLAN}topic/ {PLAN}questions/ {PLAN}outline/ {PLAN}search/ {PLAN}search-again/ {PLAN}delete/ {PLAN_API}links/",
    ("-", "owner"): f"{PLAN}cancel/ {PLAN}retry/ {PLAN_API}cancel/ {PLAN_API}retry/ {PLAN_API}search/ {PLAN_API}members/<member>/ {PLAN_API}links/<link>/",
    ("private", "private"): f"""{SEARCH} {SEARCH}live/ {SEARCH}delete/ {SEARCH}gaps/ {SEARCH}prisma/ {SEARCH}screen/
        {SEARCH}<name>.<extension> {SEARCH_API} library/papers/<pk>/ library/papers/<pk>/edit/ library/imports/<pk>/
        library/imports/<pk>/progress/ api/v1/papers/<pk>/ api/v1/imports/<pk>/""",
    ("private", "-"): f"{SEARCH_API}<name>.<extension> {SEARCH_API}hits/",
    ("-", "private"): f"""{SEARCH}act/ {SEARCH_API}rerun/ {SEARCH_API}retry/ {SEARCH_API}cancel/ {SEARCH_API}chain/
        {SEARCH_API}queue/ {SEARCH_API}gaps/<gap>/test/ {SEARCH_API}hits/<hit_id>/decision/ api/v1/searches/<id>/plan/
        settings/tokens/<pk>/revoke/ api/v1/acquisitions/<pk>/ library/copies/<pk>/unlink/ api/v1/duplicates/<pk>/
        api/v1/papers/<pk>/copies/<copy_id>/unlink/ api/v1/imports/<pk>/retry/""",
}  # fmt: skip
RULES = {route: rule for rule, routes in ROUTES.items() for route in routes.split()}
# Where one request differs from its route's rule.
EXCEPTIONS = {(PLAN_API, "delete"): "owner", (f"{PLAN_API}comments/<comment>/", "delete"): "owner"}

# Refusals that are not about access: a spent link, closed sign-up, the administrators' pages, an owner who cannot leave, and a gap that this search lacks.
SPENT = {(route, person, 403) for person in PEOPLE for route in ("welcome/<token>/", "sign-up/", "connect-a-model/")}
SPENT |= {(route, person, 403) for person in PEOPLE for route in RULES if route.startswith("library/harvests/")}
SPENT |= {(f"{PLAN}leave/", "owner", 403), (f"{SEARCH_API}gaps/<gap>/test/", "owner", 404)}


def configured(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from configured(pattern.url_patterns, route)
        else:
            yield re.sub(r"<\w+:(\w+)>", r"<\1>", route) or "/"


def test_every_route_has_a_rule():
    assert {route for route in configured() if not route.startswith("admin/")} == set(RULES)


@pytest.fixture
def world(api, model, user, django_user_model):
    """One of everything, all the owner's. Returns each person's browser, and a route's address."""
    add_papers(*PAPERS)
    plan = Written(api, model)
    plan.generate()
    section = plan.settled(f"{prose(280)} {FALSE} [@{plan.song}].")
    plan.replies["repair"] = {"sentence_1": {"action": "delete", "text": ""}}
    job = plan.job("review")
    browsers = {person: Client() for person in PEOPLE}
    for person in (*PEOPLE[1:-1], "another"):
        django_user_model.objects.create_user(person)
        member = plan.post("members", user=person, role="viewer" if person == "another" else person).json()
    for person in PEOPLE[1:]:
        browsers[person].force_login(user if person == "owner" else django_user_model.objects.get(username=person))
    links = {role: plan.post("links", role=role).json() for role in ("reader", "viewer")}
    api.finish(api.upload("\n".join(f'{{"title": "Own notes {n}", "year": 2020}}' for n in ("one", "on seals"))))
    first, second = Paper.objects.filter(owner=user)
    search = api.search("whale song")
    api.post(f"/api/v1/searches/{search['search_id']}/queue/", {"hit_ids": [search["papers"][0]["hit_id"]]})
    work_off()
    copy = Copy.objects.create(paper=first, original=second.record, reason="doi")
    rows = {
        "searches": search["search_id"],
        "papers": first.pk,
        "imports": Import.objects.get(user=user).pk,
        "duplicates": Pair.objects.create(first=first, second=second, reason="title").pk,
        "copies": copy.pk,
        "acquisitions": Acquisition.objects.get().pk,
        "plans": plan.get()["id"],
        "read": links["reader"]["token"],
        "invitations": links["viewer"]["token"],
        "welcome": "spent",
        "up": invite(note="A class").split("/")[2],
        "reset": reset_path(user).split("/", 3)[3].strip("/"),
        "tokens": ApiToken.objects.get(user=user).pk,
        "sources": plan.song,
        "evidence": plan.song,
        "sections": "introduction",
        "versions": section["version"],
        "citations": section["citations"][0]["id"],
        "jobs": job["id"],
        "proposals": job["proposals"][0],
        "suggestions": job["proposals"][0],
        "comments": plan.post("comments", section="introduction", text="Why?").json()["id"],
        "members": member["id"],
        "links": links["reader"]["id"],
        "hits": search["papers"][0]["hit_id"],
        "gaps": 0,
        "harvests": 0,
    }

    def address(route, **others):
        route = (
            route.replace("<name>.<extension>", "results.json").replace("<extension>", "ris").replace("<uidb64>/", "")
        )
        route += {"library/export/": "?format=ris", f"{SEARCH}screen/": f"?hit={rows['hits']}"}.get(route, "")
        return "/" + re.sub(r"(\w+)/<\w+>", lambda part: f"{part[1]}/{(rows | others)[part[1]]}", route).lstrip("/")

    return browsers, address, plan


def send(browser, method, address, key):
    """And undo it, so that each request meets the same world."""
    with transaction.atomic():
        cookies = {name: cookie.value for name, cookie in browser.cookies.items()}
        if address.startswith("/api/"):
            reply = getattr(browser, method)(
                address, **({} if method == "get" else {"content_type": "application/json"})
            )
        else:
            reply = getattr(browser, method)(
                address, {"paper": f"evidence:{key}"} if address.endswith("/cite/") else {}
            )
        transaction.set_rollback(True)
    browser.cookies.load(cookies)
    return (
        "sign in"
        if reply.status_code == 401 or reply.get("Location", "").startswith("/sign-in/?")
        else reply.status_code
    )


def expected(person, least):
    """The refusal that this person must get, or None."""
    if PEOPLE.index(person) >= PEOPLE.index("owner" if least == "private" else least):
        return None
    return "sign in" if person == "anonymous" else 404 if person == "stranger" or least == "private" else 403


@pytest.mark.slow
def test_each_person_reaches_what_their_role_allows_and_no_more(world, monkeypatch):
    browsers, address, plan = world
    monkeypatch.setattr("research_plans.api.playground.LONGEST_WAIT", 0)
    wrong = []
    for route, (to_read, to_send) in RULES.items():
        is_api = route.startswith("api/")
        for person, browser in browsers.items():
            got = {method: send(browser, method, address(route), plan.song) for method in METHODS[: 5 if is_api else 2]}
            for method, status in got.items():
                least = EXCEPTIONS.get((route, method), to_read if method == "get" else to_send)
                if least == "-" or (is_api and status == 405):
                    fine = status in (405, "sign in", 404 if not is_api else 405)
                elif refusal := expected(person, least):
                    fine = status == refusal
                else:
                    fine = status not in ("sign in", 403, 404, 405, 500) or (route, person, status) in SPENT
                wrong += [] if fine else [(route, method, person, status)]
    assert not wrong, "\n".join(map(str, wrong))


def test_pages_take_no_other_method_from_a_lesser_role(world):
    browsers, address, plan = world
    before = plan.get()
    for route in (route for route in RULES if route.startswith(PLAN)):
        for method in METHODS[2:]:
            getattr(browsers["viewer"], method)(
                address(route), "style=ieee&text=x", "application/x-www-form-urlencoded"
            )
    assert plan.get() == before and len(plan.listed("members")) == 4


def test_the_admin_is_for_staff_and_shows_them_no_plan(world, admin_client):
    browsers, address, _plan = world
    routes = (route for route in configured() if route.startswith("admin/") and route != "admin/login/")
    for route in routes:
        path = "/" + re.sub(r"\(\?P<\w+>[^)]*\)|<\w+>", "1", route).replace("^", "").replace("$", "")
        assert {browser.get(path).get("Location", "").partition("?")[0] for browser in browsers.values()} <= {
            "/admin/login/",
            "/admin/",
        }, path
    assert admin_client.get(address(PLAN)).status_code == admin_client.get(address(PLAN_API)).status_code == 404


def test_another_plans_rows_are_not_reached_through_ones_own(world):
    browsers, address, plan = world
    own = Api("stranger").generate("Whale song", mode="evidence").json()["id"]
    for route in (
        route for route in RULES if re.search(r"<id>/.*<(version|citation|job|proposal|comment|member|link)>", route)
    ):
        got = {send(browsers["stranger"], method, address(route, plans=own), plan.song) for method in METHODS}
        assert got - {405} == {404}, route


def test_a_pair_that_is_not_ones_own_is_left_undecided(world):
    browsers, address, _plan = world
    browsers["editor"].post(address("library/duplicates/<pk>/"), {"decision": "different"})
    assert not Pair.objects.get().kept_apart

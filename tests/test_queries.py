"""A page asks the database no more often for many plans and papers than for a few."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.conftest import Api, add_papers

pytestmark = [pytest.mark.database, pytest.mark.slow]

PAGES = """/ /plans/shared/ /plans/new/ /library/ /library/?q=whale /library/imports/ /searches/ /searches/queue/ /usage/ /settings/
/api/v1/plans/ /api/v1/plans/?shared=true /api/v1/papers/ /api/v1/papers/?q=whale /api/v1/searches/ /api/v1/imports/ /api/v1/usage/
{plan} {plan}live/ {plan}readiness/ {plan}comments/ {plan}picker/?from=library&q=whale /api/v1{plan} {search} /api/v1{search}""".split()
ADMIN_PAGES = ["/admin/runs/usagelog/", "/admin/runs/usagelog/dashboard/", "/admin/runs/run/"]
SEAS = "Arctic Baltic Caspian Coral Ionian Irish North Red Ross Tasman Timor Yellow".split()


def test_page_queries_do_not_grow(api, pages, admin_client, user, model):
    other = Api("other")

    def grow(seas):
        add_papers(
            *(
                {
                    "title": f"Whale song in the {sea} Sea",
                    "abstract": f"We found that whales of the {sea} sing at night.",
                    "year": 2000 + SEAS.index(sea),
                }
                for sea in seas
            ),
            owner=user,
        )
        for sea in seas[:3]:
            api.finish(api.upload(f'{{"title": "Seals of the {sea}"}}'))
            search = api.search("whale song")
            api.post(
                f"/api/v1/searches/{search['search_id']}/queue/", {"hit_ids": [p["hit_id"] for p in search["papers"]]}
            )
            for owner, member, name in ((other, api, "student"), (api, other, "other")):
                plan = f"/plans/{owner.generate('Whale song', mode='quick').json()['id']}/"
                owner.post(f"/api/v1{plan}members/", {"user": name, "role": "editor"})
                for person in (owner, member):
                    person.post(f"/api/v1{plan}comments/", {"section": "overview", "text": "Why?"})
        return {"plan": plan, "search": f"/searches/{search['search_id']}/"}

    def counts(addresses):
        found = {}
        for page in (*PAGES, *ADMIN_PAGES):
            with CaptureQueriesContext(connection) as queries:
                assert (admin_client if page in ADMIN_PAGES else pages).get(page.format(**addresses)).status_code in (
                    200,
                    286,
                )
            found[page] = len(queries)
        return found

    few, many = counts(grow(SEAS[:1])), counts(grow(SEAS[1:]))
    assert {page: (few[page], count) for page, count in many.items() if count > few[page]} == {}

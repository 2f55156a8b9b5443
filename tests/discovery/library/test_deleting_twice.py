import re

from discovery.library import lists
from discovery.models import Paper
from tests.conftest import add_papers


def test_a_repeated_request_does_not_delete_the_next_best_matches(pages, user, monkeypatch):
    monkeypatch.setattr(lists, "MOST_RESULTS", 2)
    add_papers(*({"title": f"Whale {word}"} for word in ("song", "diet", "migration", "sleep")), owner=user)
    asked = pages.get("/library/delete/?q=whale").text
    sent = dict(re.findall(r'name="(count|which)" value="(\d+)"', asked))
    assert "this is the whole list" in asked
    assert [pages.post("/library/delete/?q=whale", sent).status_code for _ in range(2)] == [302, 200]
    assert Paper.objects.count() == 2

    address = f"/library/delete/?paper={Paper.objects.first().pk}"
    assert [pages.post(address, {"count": 1}).url for _ in range(2)] == ["/library/"] * 2

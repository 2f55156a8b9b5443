"""The page and the API hold a topic to the same rules."""

import pytest

FAULTS = {
    "title": "???",
    "description": "x" * 5001,
    "language": "fr",
    "mode": "slow",
    "template": "sonnet",
    "words": 799,
}


@pytest.mark.parametrize("name", FAULTS)
def test_the_page_refuses_what_the_api_refuses_in_the_same_words(api, pages, name):
    sent = {"title": "Whale song", name: FAULTS[name]}
    page, reply = pages.post("/plans/new/", sent), api.post("/api/v1/plans/", sent)
    assert (page.status_code, reply.status_code, reply.json()["error_code"]) == (400, 400, "invalid_input")
    [(field, [message])] = page.context["form"].errors.items()
    assert field == name and reply.json()["message"] == f"{name}: {message}"

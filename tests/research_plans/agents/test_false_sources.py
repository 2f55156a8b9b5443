"""No invented source reaches the page, the API or an export, by any path that a model's words can take."""

import re

import pytest

from tests.fakes import prose
from tests.research_plans.conftest import FALSE, TRUE, song_key

pytestmark = pytest.mark.slow  # Whole plans, many times over.

LIES = (
    "It rose [@pghost]. It fell (Ghost, 2023) [7]. Ghost et al. (2019) agree, as does (الشبح وآخرون، 2021). "
    "See https://ghost.example/x, [this](https://ghost.example/y) and doi:10.5555/ghost. It holds [[Ghost, 2020]]."
)
LIST = "\n\n## References\nGhost, A. (2020). A book."
INVENTED = re.compile(r"(?i)ghost|الشبح|\[7\]")


def lie(value):
    if isinstance(value, dict):
        return {name: inner if name in ("action", "verdict") else lie(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(lie, value))
    return f"{value} (Ghost, 2023) https://ghost.example" if isinstance(value, str) and " " in value else value


def assert_clean(plan, pages):
    """Only a warning may show what was removed."""
    whole = plan.get()
    shown = [str({**whole, "warnings": ""}), plan.api.get(f"{plan.url}export.md").text]
    shown += [
        str(plan.get(route)) for route in ("proposals", "readiness", "design", "blanks", "evidence", "ai-statement")
    ]
    shown += [str({**plan.get(f"versions/{v['id']}"), "warnings": ""}) for v in plan.listed("versions")]
    for route in ("", "suggestions/", "readiness/", "design/", "blanks/", "sections/introduction/edit/"):
        shown.append(re.sub(r'<p class="notice warning">.*?</p>|value="\w{64}"', "", pages.get(plan.page + route).text))
    assert [found for place in shown for found in re.findall(rf"(?i).{{0,60}}(?:{INVENTED.pattern[4:]})", place)] == []
    assert {reference["authors"][0] for reference in whole["references"]} <= {"Sample, A.", "Mock, B."}
    return whole


def removed(whole):
    return " ".join(warning["message"] for warning in whole["warnings"])


@pytest.mark.parametrize("mode", ["agents", "quick"])
def test_generation(unwritten, pages, mode):
    def lying(request):
        honest = unwritten.answer(request) or unwritten.model.default(request)
        return lie(honest) if request.schema else f"{honest} {LIES}{LIST}"

    unwritten.model.rule = lying
    unwritten.generate(mode=mode)
    whole = assert_clean(unwritten, pages)
    assert "It fell" in whole["research_plan"]
    assert all(source in removed(whole) for source in ("@pghost", "Ghost, 2023", "الشبح", "10.5555/ghost", "A book"))


def test_expansion_and_the_second_attempt_at_a_language(unwritten, pages):
    def second_time(first):
        return lambda request: (
            f"{prose(300)} {LIES}{LIST}" if re.search("too short|wrong language", request.message) else first
        )

    unwritten.replies = {"Introduction": second_time("Too brief."), "Methodology": second_time(prose(400, "Arabic"))}
    unwritten.generate()
    assert assert_clean(unwritten, pages)["research_plan"].count("It fell") == 2


def test_a_repair(unwritten, pages):
    unwritten.replies = {
        "Introduction": lambda request: f"{prose(300)} {FALSE} [@{song_key(request)}].",
        "repair": lambda request: {
            "sentence_1": {"action": "replace", "text": f"{TRUE} [@{song_key(request)}]. {LIES}"}
        },
    }
    unwritten.generate()
    assert [found["verdict"] for found in assert_clean(unwritten, pages)["citations"]] == ["unsupported"]


def test_a_rewrite(plan, pages):
    plan.replies["Introduction"] = f"{prose(250)} {LIES}{LIST}"
    plan.job("sections/introduction/rewrite", instruction="shorter")
    assert "Ghost, 2023" in removed(assert_clean(plan, pages)) and "It fell" in plan.section()["content"]


def test_a_rewrite_that_waits_as_a_proposal(plan, pages):
    plan.settled("My own sentence stands here.")
    plan.replies["Introduction"] = f"{prose(30)} {LIES}{LIST}"
    [proposal] = plan.job("sections/introduction/rewrite", instruction="longer")["proposals"]
    assert_clean(plan, pages)
    plan.post(f"proposals/{proposal}/accept")
    assert "It fell" in assert_clean(plan, pages)["research_plan"]


def test_a_revision(plan, pages):
    plan.settled(f"{prose(280)} {FALSE} [@{plan.song}].")
    plan.settled("Too brief.", "objectives")
    plan.replies = {
        "repair": {"sentence_1": {"action": "replace", "text": LIES}},
        "Objectives": f"{prose(150, seed='new')} {LIES}{LIST}",
        "review": {
            "aligned": "no",
            "defects": [
                {"sentence": 1, "problem": "Say more.", "replacement": LIES},
                {"sentence": 2, "problem": "As Ghost et al. (2019) say, it is vague.", "replacement": "It is clear."},
            ],
        },
    }
    proposals = plan.job("review")["proposals"]
    assert_clean(plan, pages)
    assert len(proposals) == 2 and all(plan.post(f"proposals/{at}/accept").status_code == 200 for at in proposals)
    assert_clean(plan, pages)


def test_two_harmless_changes_cannot_spell_a_citation_together(plan, pages):
    pieces = [{"sentence": 1, "replacement": "As Nobody"}, {"sentence": 2, "replacement": "(2019) says, it rose."}]
    plan.replies["review"] = {"aligned": "no", "defects": [{"problem": "Vague.", **piece} for piece in pieces]}
    for proposal in plan.job("review")["proposals"]:
        plan.post(f"proposals/{proposal}/accept")
    assert "Nobody (2019)" not in plan.get()["research_plan"]


def test_nonsense_with_a_real_key_is_never_supported_whatever_the_judge_says(unwritten, pages):
    claims = [FALSE, "Whale song cures insomnia and baldness", "Humpback whales sang 95% less when cargo ships passed"]
    unwritten.replies = {
        "Introduction": lambda request: prose(280) + "".join(f" {claim} [@{song_key(request)}]." for claim in claims),
        "repair": {f"sentence_{number}": {"action": "keep", "text": ""} for number in (1, 2, 3)},
    }
    citations = unwritten.generate()["citations"]
    assert [(found["verdict"] == "supported", found["doubtful"]) for found in citations] == [(False, True)] * 3
    assert pages.get(unwritten.page).text.count('class="flag"') == 3

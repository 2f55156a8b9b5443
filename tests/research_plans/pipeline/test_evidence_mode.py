import pytest

from research_plans.values import METHODS
from shamra import text
from tests.conftest import ARABIC_TOPIC, ENGLISH_TOPIC, add_papers, codes, section

pytestmark = pytest.mark.usefixtures("library")


def answers(*given):
    return [{"id": f"q{number}", "answer": answer} for number, answer in enumerate(given, start=1)]


@pytest.mark.parametrize(("topic", "label"), [(ENGLISH_TOPIC, "No language model"), (ARABIC_TOPIC, "لم يُستخدم فيه")])
@pytest.mark.database
def test_it_calls_no_model_quotes_verbatim_and_says_what_it_is(api, model, topic, label):
    assert len(api.initiate(topic, mode="evidence").json()["clarifications"]) == 5
    plan = api.generate(topic).json()
    assert model.requests == [] and not plan["agent_used"] and label in plan["research_plan"]
    assert len(plan["sections"]) == 13 and all(s["content"] for s in plan["sections"])
    abstracts = {reference["key"]: reference["abstract"] for reference in plan["references"]}
    assert len(abstracts) == 10 and 5 <= len(plan["project"]["keywords"]) <= 8
    for citation in plan["citations"]:
        assert citation["verdict"] == "quoted" and citation["passage"] in abstracts[citation["key"]]
        assert citation["passage"] in citation["claim"]
    assert len({citation["passage"] for citation in plan["citations"]}) == len(plan["citations"]) > 10
    review = section(plan, "literature_review")["content"]
    assert review.count("\n### ") >= 4 and review.count("\n| ") == 12
    assert all("Fictional" in r["formatted"] or "خيالي" in r["formatted"] for r in plan["references"])


def test_it_is_the_default_without_a_model_but_is_not_swapped_for_a_mode_asked_for_by_name(api):
    assert api.generate().json()["mode"] == "evidence"
    assert "no_model" in codes(api.generate(use_agent=True).json())
    refused = api.generate(mode="agents")
    assert (refused.status_code, refused.json()["error_code"]) == (400, "model_not_configured")


def test_research_that_a_model_did_is_not_reused(api, model):
    api.initiate()
    model.requests.clear()
    plan = api.generate(mode="evidence").json()
    assert model.requests == [] and plan["analysis"] == [] and "flipped classroom" in plan["project"]["keywords"]


def test_guidance_is_filled_from_the_answers_and_skipped_ones_are_blanks(api):
    plan = api.generate(clarifications=answers("Grade 9 pupils", "Qualitative", "", "Interviews", "6 months")).json()
    method = section(plan, "methodology")["content"]
    assert all(
        words in method
        for words in ("Grade 9 pupils", "Interviews", "member checking", "[To be completed: the setting]")
    )
    assert "guardian" in section(plan, "ethical_considerations")["content"]
    assert "| 6 |" in section(plan, "timeline")["content"] and plan["metadata"]["methodology_type"] == "qualitative"


@pytest.mark.parametrize("topic", [ENGLISH_TOPIC, ARABIC_TOPIC])
def test_each_methodology_has_guidance_of_its_own(api, topic):
    options = api.initiate(topic).json()["clarifications"][1]["options"]
    plans = [api.generate(topic, clarifications=answers("", option)).json() for option in options]
    assert tuple(plan["metadata"]["methodology_type"] for plan in plans) == METHODS
    assert len({section(plan, "research_questions")["content"] for plan in plans}) == len(METHODS)
    assert all(text.language_of(s["content"]) == text.language_of(topic) for plan in plans for s in plan["sections"])


def test_terms_in_the_description_search_the_other_language(api):
    plan = api.generate(description="الصف المقلوب والتفكير الناقد").json()
    assert {reference["language"] for reference in plan["references"]} == {"ar", "en"}


def test_users_and_papers_text_stays_text(api, pages):
    odd = "<script>alert(1)</script> [@pabcd] [[x]] {title} *a* | [b](http://x.example) &#57344;0&#57345;"
    add_papers(
        {"title": f"Whale song {odd}", "abstract": f"Whale song was found to be {odd} loud", "authors": [f"{odd}, A"]}
    )
    plan = api.generate(f"Whale song {odd}", description=odd, clarifications=answers(odd, odd)).json()
    assert len(plan["references"]) == 1 and "<script" not in plan["research_plan"]
    page = pages.get(f"/plans/{plan['id']}/").text
    assert "<script>alert" not in page and 'href="http://x.example' not in page and "<em>a</em>" not in page
    assert "&lt;script&gt;alert(1)&lt;/script&gt; [@pabcd] [[x]] {title} *a* |" in page.partition("<article")[2]


def test_the_questions_say_what_the_title_answers_and_the_outline_holds_it(api, pages):
    plan = api.initiate(f"{ENGLISH_TOPIC} among nursing students in Jordan", mode="evidence").json()
    address = f"/plans/{plan['project_id']}"
    page = pages.get(f"{address}/questions/").text
    assert "goes by your title: “<bdi>nursing students</bdi>”" in page and "“<bdi>Jordan</bdi>”" in page

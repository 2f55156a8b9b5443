import json

from hypothesis import given
from hypothesis import strategies as st

from shamra.llm import prompts, replies, schemas

any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["name", "items", "count", "kind"]), inner),
)
SCHEMA = schemas.record(
    name=schemas.string(10),
    kind=schemas.choice(["a"]),
    items=schemas.array(schemas.record(count=schemas.integer(1, 5)), 0, 2),
)


@given(any_json)
def test_any_value_is_made_to_fit(value):
    fitted = schemas.conform(value, SCHEMA)
    assert len(fitted["name"]) <= 10 and fitted["kind"] in ("", "a") and len(fitted["items"]) <= 2
    assert all(1 <= item["count"] <= 5 for item in fitted["items"])


@given(st.dictionaries(st.text(), st.text()), st.sampled_from(["{}", "Here:\n{}\nDone.", "```json\n{}\n```"]))
def test_an_object_is_found_in_its_wrapping(value, wrapping):
    assert replies.json_object(wrapping.format(json.dumps(value))) == value


@given(st.text('{}[]",:` \nab1\\'))
def test_anything_else_gives_an_object_or_nothing(content):
    assert isinstance(replies.json_object(content), dict | None)


@given(st.lists(st.sampled_from(["</paper>", "< /paper>", "<topic>", "[@p1]", "[+@p1]", "<", "\x00", "[", "@", "x"])))
def test_a_paper_cannot_leave_its_fence_or_pose_as_another(pieces):
    fenced = str(prompts.Excerpt("paper", "heading", "".join(pieces)))
    assert fenced.count("</paper>") == 1 and "<topic>" not in fenced and "[@" not in fenced and "[+@" not in fenced

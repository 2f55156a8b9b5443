import html

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from discovery.records.names import Name
from discovery.records.record import Record
from research_plans.citations import claims, markup, sanitiser
from research_plans.values import Study
from shamra import text

ABSTRACT = "Whales sing at night in winter seas. Ships drown out their calls. وتغني الحيتان ليلًا في البحار الباردة."
STUDIES = [
    Study("p1", Record("Whales", ABSTRACT, (Name("Sample", "A."),), 2020, doi="10.5555/whales")),
    Study("p2", Record("Fires", "Forests burn.", (Name("الفلاني", "فلان"),), 2021)),
]
GAP = "[[a source for this claim]]"


def sanitise(written, own_words=""):
    return sanitiser.sanitise(written, STUDIES, "en", own_words, "Introduction")


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("It rose [@unknown].", f"It rose {GAP}."),
        ("It rose [@p1; @smith2020].", "It rose [@p1]."),
        ("As @ghost says, it rose.", f"As {GAP} says, it rose."),
        ("It rose (Nobody, 2023).", f"It rose {GAP}."),
        ("It rose (see Nobody & Else, 2023, p. 4; van Other et al. 2019a).", f"It rose {GAP}."),
        ("It rose (n = 40; World Example Organization, n.d.).", f"It rose (n = 40) {GAP}."),
        ("It rose [Nobody, 2023].", f"It rose {GAP}."),
        ("Nobody et al. (2023) saw it.", f"{GAP} saw it."),
        ("Nobody and Else (2023) saw it.", f"{GAP} saw it."),
        ("Nobody et al. saw it.", f"{GAP} saw it."),
        ("Under the Example Treaty (2015) it rose.", f"Under the Example Treaty {GAP} it rose."),
        ("It rose (Nobody, J., 2020).", f"It rose {GAP}."),
        ("It rose (Sample 2020, Ghost 2021).", f"It rose {GAP}."),
        ("It rose (for a review, see Şobody, 2020, Table 2).", f"It rose {GAP}."),
        ("It rose (O'Nobody & de la Else, 2020).", f"It rose {GAP}."),
        ("A 2021 study by Nobody in The Example found it.", f"{GAP} found it."),
        ("It follows the Declaration of Helsinki (2013).", f"It follows the Declaration of Helsinki {GAP}."),
        ("وذلك وفق الدستور (2014).", f"وذلك وفق الدستور {GAP}."),
        ("وقد ارتفع (المجهول 2019).", f"وقد ارتفع {GAP}."),
        ("وجدت دراسة المجهول عام 2019 ذلك.", f"وجدت دراسة {GAP} ذلك."),
        ("According to Nobody, 2021, it rose.", f"According to {GAP}, it rose."),
        ("Nobody 2021 showed that it rose.", f"{GAP} showed that it rose."),
        ("It rose [[see Nobody, 2021]].", f"It rose {GAP}."),
        ("وقد أكد المجهول وآخرون 2021 ذلك.", f"وقد أكد {GAP} ذلك."),
        ("As shown by Nobody (2019), it rose.", f"As shown by {GAP}, it rose."),
        ("It rose [7].", f"It rose {GAP}."),
        ("It rose [3, p. 4].", f"It rose {GAP}."),
        ("It rose (World Example Organization [WEO], 2023).", f"It rose {GAP}."),
        ("It rose (U.S. Department of Examples, 2023).", f"It rose {GAP}."),
        ("It rose (for example, Nobody *et al.*, 2023).", f"It rose {GAP}."),
        ("It rose (Source: Nobody, 2023).", f"It rose {GAP}."),
        ("Nobody *et al.* (2023) saw it.", f"{GAP} saw it."),
        ("**Nobody** (2023) saw it.", f"{GAP} saw it."),
        ("It rose (PMID: 12345678), see papers.example.org/12.", f"It rose {GAP}, see {GAP}."),
        ("وقد ارتفع (Nobody وElse، 2021).", f"وقد ارتفع {GAP}."),
        ("وقد ارتفع (المجهول، 1440ه).", f"وقد ارتفع {GAP}."),
        ("وذكر المجهول (2021، ص ص 45-46) ذلك.", f"وذكر {GAP} ذلك."),
        ("It rose [2, 5-6].", f"It rose {GAP}."),
        ("It rose (https://example.org/a).", f"It rose {GAP}."),
        ("It rose, doi:10.5555/fake.", f"It rose, {GAP}."),
        ("It [rose](javascript:alert(1)).", f"It rose {GAP}."),
        ("وقد ارتفع (المجهول وآخرون، 2023).", f"وقد ارتفع {GAP}."),
        ("وقد ارتفع (المجهول، ١٤٤٠هـ، ص. 15).", f"وقد ارتفع {GAP}."),
        ("وتوصلت دراسة المجهول (2023) إلى ذلك.", f"وتوصلت دراسة {GAP} إلى ذلك."),
        ("It rose.\n\n## References\n\n1. Nobody (2023) A book.\n2. Else, 2020.", "It rose."),
        ("It rose.\n\nNobody, A. (2023). A book. Press.", "It rose."),
        ("وقد ارتفع.\n\n**المراجع:**\n- المجهول، فلان. (2023). كتاب.", "وقد ارتفع."),
    ],
)
def test_a_source_from_nowhere_is_taken_out_with_a_warning(written, stored):
    draft = sanitise(written)
    assert draft.markdown == stored
    assert draft.notices and all(notice.detail.strip("@") in written for notice in draft.notices)


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("It rose [@p1][@p2], [@p1].", "It rose [@p1; @p2]."),
        ("It rose [@P1, @p2, p. 3].", "It rose [@p1; @p2]."),
        (r"It rose \[@p1\].", "It rose [@p1]."),
        ("It rose (@p1).", "It rose [@p1]."),
        ("It rose (https://doi.org/10.5555/WHALES).", "It rose [@p1]."),
        ("It [rose](https://doi.org/10.5555/whales).", "It rose [@p1]."),
        ("It rose [p1].", "It rose [@p1]."),
        ("It rose. [@p1] Then it fell.", "It rose [@p1]. Then it fell."),
        ("It rose. [@p1] found that it fell.", "It rose. [+@p1] found that it fell."),
        ("As @p1 found, it rose.", "As [+@p1] found, it rose."),
        ("وتوصلت دراسة [@p2] إلى ذلك.", "وتوصلت دراسة [+@p2] إلى ذلك."),
        ("It rose (Sample, 2020; الفلاني، 2021).", "It rose [@p1; @p2]."),
        ("```markdown\n## 1. Introduction\nIt rose.\n# Theme\n```", "It rose.\n### Theme"),
        ("A <script>x</script>", "A &lt;script>x&lt;/script>"),
    ],
)
def test_loose_forms_are_put_right_without_a_warning(written, stored):
    draft = sanitise(written)
    assert (draft.markdown, draft.notices) == (stored, [])


@pytest.mark.parametrize(
    "written",
    [
        "Data (2019–2023) from clinics (n = 2000) scaled to [0, 1] (January 2020), under (Vision 2090).",
        "Write to a@example.org about [[the sample size]] when p < .05 [@p1].",
        "**Sources**\n\nStatutes passed since 2003 will be read.",
        "Scores will be scaled to [1, 5] (Q3 2020).",
        "وتنص المادة [12] على ذلك (منذ 2019).",
        "Only instruments that have been approved by the ethics committee will be used.",
        "Participants who have received approval from their physician will be enrolled.",
        "A pilot study is planned because the questionnaire was administered only abroad.",
        "ستقتصر العينة على المنشآت التي حصلت على موافقة بيئية من الوزارة.",
        "يحلل البحث (القانون رقم 03-10 لسنة 2003) في الفترة (2010-2020).",
        "A pilot study will be run, and data will be collected once approval has been obtained.",
        "Reliability will be accepted if Cronbach's alpha reaches 0.70.",
        "A pilot study showed gains, and Cronbach's alpha was 0.87 [@p1].",
        "ستُجرى دراسة استطلاعية بعد الحصول على موافقة اللجنة.",
    ],
)
def test_ordinary_text_is_left_alone(written):
    draft = sanitise(written)
    assert (draft.markdown, draft.notices) == (written, [])


PIECES = ["[", "]", "[[", "]]", "(", ")", "@", "+", "; ", " ", "\n", "\\", "p1", "p2", "px", "[@p1]", "[@px]", "[7]"]
PIECES += ["(Nobody, 2023)", "http://x.example", "<b>", ".", ":", "|", "word", "كلمة", "\x00", "!"]
model_text = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@given(model_text)
def test_whatever_is_written_only_evidence_is_cited_and_nothing_links_out(written):
    stored = sanitise(written).markdown
    assert set(markup.cited_keys(stored)) <= {"p1", "p2"}
    assert not any(tag in MarkdownIt().render(stored) for tag in ("<a ", "<img", "<b>"))
    assert all(claim.key in ("p1", "p2") for claim in claims.claims_in(stored, STUDIES))


@given(
    st.text() | st.lists(st.sampled_from([*PIECES, "*", "_", "#", "1.", "-", "&lt;", "&", "`", ">", "~"])).map("".join)
)
def test_escaped_text_renders_as_itself(content):
    line = text.one_line(content)
    escaped = markup.escape(line)
    rendered = MarkdownIt().render(escaped).removeprefix("<p>").removesuffix("</p>\n")
    assert "<" not in rendered and html.unescape(rendered) == line == markup.unescape(escaped)
    assert not markup.MARKER_OR_BLANK.search(escaped)


@pytest.mark.parametrize(
    "listed",
    [
        "### Key References\n\n1. Nobody A, Other B. Whales. J Mar. 2020;12:3-4.\n2. Else J. Noise. Seas 2019;1:2.",
        "References\n- Nobody, Alice. Whales and Noise. Example Press.",
        "**References:** Nobody, A. (2020). Whales.",
        "المراجع العربية\nالمجهول فلان، الحيتان، مجلة البحار",
    ],
)
def test_a_reference_list_goes_whatever_its_style(listed):
    draft = sanitise(f"It rose.\n\n{listed}")
    assert draft.markdown == "It rose." and {notice.code for notice in draft.notices} == {"reference_list_removed"}


@pytest.mark.parametrize(
    "written",
    ["يبلغ مجتمع الدراسة (1850) معلمًا في العام الدراسي (1446هـ).", "حجم العينة (2000).", "Both (Males, 1200; Females, 1100)."],
)  # fmt: skip
def test_a_count_in_brackets_is_no_citation(written):
    assert sanitise(written).markdown == written


def test_invisible_marks_hide_no_citation():
    assert sanitise("It rose (Nobody\u00a0et al.,\u200e 2023).").markdown == f"It rose {GAP}."

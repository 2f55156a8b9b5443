"""What a model writes, as the page, Word, the PDF and LaTeX show it."""

import html
import re
import unicodedata

import pytest
import typst
from hypothesis import given, settings
from hypothesis import strategies as st

from discovery.records import inline
from research_plans.citations import editor_text, figures, markup
from research_plans.citations.sanitiser import sanitise
from research_plans.document.html import _rendered
from research_plans.exports.typeset import FONTS, coverage, latex, pdf
from research_plans.exports.typeset.blocks import Listing, paragraphs
from research_plans.exports.typeset.word import body as word
from shamra import maths
from tests.conftest import add_papers
from tests.research_plans.conftest import TOPIC
from tests.research_plans.test_exports import W, layout_of, text_of, xml_of

M = {"m": "http://schemas.openxmlformats.org/officeDocument/2006/math"}


def stored(written):
    return sanitise(written, [], "en").markdown


def runs(written, rtl=False):
    return [run for block in layout_of(stored(written), rtl).blocks for line in paragraphs(block) for run in line.runs]


def on_the_page(written):
    return html.unescape(re.sub("<[^<>]*>", "", _rendered(stored(written), []))).strip()


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("gender*grade and gender*school, in 3*4*5 cells", None),
        ("(a+b)*c, 2**3 and .5*.3, or 5 * 3", None),
        ("**The 2*2 and age*sex design**, *t*(38) and *a 3*4 grid*", "The 2*2 and age*sex design, t(38) and a 3*4 grid"),
        ("40 m<sup>2</sup> of CO<sub>2</sub> &mdash; n&nbsp;=&nbsp;40 &ge; 30 in `lme4`", "40 m² of CO₂ — n\xa0=\xa040 ≥ 30 in lme4"),
        ("<b>Design:</b> an <i>in vitro</i> test of `a<b`", "Design: an in vitro test of a<b"),
        ("**Design:**mixed", "Design:mixed"),
        ("المقابلة و**«الاستبانة»** معا، و*الملاحظة* أيضا", "المقابلة و«الاستبانة» معا، والملاحظة أيضا"),
        ("It costs $5 and $10, or 5$/hour in US$.", None),
        ("Income of $500 (n = 20) or more in US$, 500$+200$=700$ and lm(df$post ~ df$pre_test + df$group)", None),
        ("***t*(38) = 2.1** and 2*SD* above", "t(38) = 2.1 and 2SD above"),
        ("> 65 years", None),
        (r"$\frac{1}{$ stays as it was typed", None),
        ("<script>alert(1)</script> &#xE000;0&#xE001;", None),
    ],
)  # fmt: skip
def test_every_reader_gets_the_same_text(written, shown):
    shown = shown or written
    assert "".join(run.text for run in runs(written)) == on_the_page(written) == shown
    assert re.sub("[\u200e\u200f]", "", text_of("docx", word.render(layout_of(stored(written), False)))).endswith(shown)


def test_a_claim_is_checked_as_it_is_read():
    claim = markup.plain(
        stored(r"In 3*4*5 cells, 10<sup>6</sup> spores and $10^{-3}$ g at $\alpha = .05$ &ge; **two**")
    )
    assert claim == "In 3*4*5 cells, 10⁶ spores and 10⁻³ g at α = .05 ≥ two"
    assert "6" in set(figures.stated("10⁶ spores")) - figures.available("10⁵ spores")


def test_bold_beside_punctuation_is_bold():
    assert [run.text for run in runs("المقابلة و**«الاستبانة»** معا", True) if run.bold] == ["«الاستبانة»"]
    assert [run.text for run in runs("**Design:**mixed") if run.bold] == ["Design:"]


@pytest.mark.parametrize(
    "cited", ["[cite: 3]", "[cite: 4, 7]", "[Source 2]", "citeturn0search1", "\ue200cite\ue202turn0search1\ue202turn1view0\ue201", "[المصدر 2]", ":contentReference[oaicite:0]{index=0}"]
)  # fmt: skip
def test_a_chatbots_citation_becomes_a_blank_and_a_warning(cited):
    draft = sanitise(f"Yards vary in size {cited}.", [], "en")
    assert (
        draft.markdown == "Yards vary in size [[a source for this claim]]."
        and draft.notices[0].code == "typed_citation"
    )


def test_a_break_in_a_cell_makes_two_lines_and_a_surplus_cell_stays():
    written = "| Step | Size |\n|---|---|\n| interviews<br>coding | |r| = 0.5 |"
    layout = layout_of(stored(written), False)
    [cell] = xml_of(word.render(layout)).xpath("//w:tc[.//w:br]", namespaces=W)
    assert cell.xpath(".//w:t/text()", namespaces=W) == ["interviews", "coding"]
    assert "interviews<br" in _rendered(
        stored(written), []
    ) and r"interviews\leavevmode\newline coding" in latex.render(layout)
    assert "r| = 0.5" in on_the_page(written) and "r| = 0.5" in layout.blocks[0].rows[1][1].text


def test_a_list_keeps_the_numbers_that_were_typed():
    assert [block.start for block in layout_of("3. a\n4. b\n7. c", False).blocks if isinstance(block, Listing)] == [
        3,
        7,
    ]
    assert '<li value="7">' in _rendered("3. a\n4. b\n7. c", []) and "value" not in _rendered("1. a\n1. b", [])


@pytest.mark.parametrize(
    ("written", "line"),
    [
        (r"$\alpha = .05$", "α = .05"),
        (r"\(R^2\)", "R<sup>2</sup>"),
        (r"$$n = \frac{N}{1 + N e^2}$$", "n = N/(1 + Ne<sup>2</sup>)"),
        ("\\[\n x_{[1]} <y\n- 1,000 \\]", "x<sub>[1]</sub> &lt; y − 1,000"),
        (r"$ n \not= \frac{a}{b}c $", "n ≠ (a/b)c"),
        (r"$\sqrt[3]{1500}$", "<sup>3</sup>√1500"),
        (r"$95% \pm 10^23$", "95% ± 10<sup>23</sup>"),
        (r"$\bar{x} = \sqrt{2}$", "x̄ = √2"),
    ],
)
def test_maths_is_a_real_formula_everywhere(written, line):
    [formula] = (run.formula for run in runs(f"حيث {written} هنا", True) if run.formula)
    layout = layout_of(stored(f"Where {written} holds"), False)
    digits = re.findall(r"\d", written)
    assert maths.on_one_line(formula) == line and "<math" in _rendered(stored(written), [])
    in_word = word.render(layout)
    if equation := "".join(xml_of(in_word).xpath("//m:oMath//m:t/text()", namespaces=M)):
        assert re.findall(r"\d", equation) == digits
    else:  # A formula with no structure is ordinary text there.
        assert inline.plain_text(line) in text_of("docx", in_word)
    typeset = text_of("pdf", pdf.render(layout)).partition("Where")[2].partition("holds")[0]
    assert sorted(re.findall(r"\d", typeset)) == sorted(digits) and not re.search(r"[$\\]", typeset)
    assert re.search(r"Where (\$|\\displayed)", latex.render(layout))


def test_a_formulas_brackets_are_no_typed_citation_unless_it_could_hide_one():
    assert editor_text.typed_citations(r"So $\sqrt[3]{x}$ holds") == () and stored(r"$\sqrt[3]{x}$") == r"$\sqrt[3]{x}$"
    assert "Nobody" not in stored(r"$x = 1 \text{ (Nobody et al., 2020)}$")


def test_a_formula_keeps_its_arabic_words_whole_and_its_bars_in_one_cell():
    [formula] = (run.formula for run in runs(r"$$نسبة الاتفاق = \frac{عدد المرات}{المجموع}$$", True) if run.formula)
    assert (formula.parts[0], maths.on_one_line(formula)) == (
        maths.Node("mtext", "نسبة الاتفاق"),
        "نسبة الاتفاق = عدد المرات/المجموع",
    )
    first, second = layout_of("| a | b |\n|---|---|\n| $|r| > .3$ | x |", False).blocks[0].rows[1]
    assert (first.runs[0].formula.letters, second.text) == ("|r|>.3", "x")


def test_a_formula_runs_no_command():
    written = latex.render(layout_of(r"$\input{x} \text{\write18{x}}$ and $\def\a{\a}\a$", False))
    assert not re.search(r"\\(input|write|def\\a)", written)


def test_papers_text_is_never_read_as_markup():
    said = r"From $a$ to 3*4, *x*, `y`, <br>, m<sup>2</sup>, \(z\) &mdash; done"
    assert html.unescape(re.sub("<[^<>]*>", "", _rendered(markup.escape(said), []))).strip() == said


def test_a_power_in_an_abstract_is_quoted_as_a_power(api):
    abstract = "Under shipping noise, whale song counts reached 10<sup>5</sup> calls per season."
    add_papers({"title": "Whale song under shipping noise", "abstract": abstract, "year": 2020})
    plan = api.generate(TOPIC, mode="evidence").json()["research_plan"]
    assert "10⁵ calls" in plan and "105" not in plan


@pytest.mark.parametrize("has_the_font", [True, False])
def test_a_character_that_the_fonts_lack_is_taken_from_the_system_or_named(has_the_font, monkeypatch):
    """The machine's fonts are played by Shamra's own Arabic one."""

    def available(*, system):
        return typst.Fonts(include_system_fonts=False, font_paths=[str(FONTS)] * (system and has_the_font))

    monkeypatch.setattr(coverage, "available", available)
    typeset = text_of("pdf", pdf.render(layout_of("The letter ݣ", False), "Missing: %(characters)s"))
    assert ("ݣ" in typeset, "Missing: U+0763 ARABIC LETTER KEHEH" in typeset) == (has_the_font, not has_the_font)


PIECES = [*"*_$`|^{}<>&\\ ", "**", "$$", "\\(", "\\)", "<sup>", "</sup>", "<br>", r"\frac", r"\sqrt", "x", "و", "7", "3.5", "\n", "\n\n", "|---|", "%"]  # fmt: skip


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_figure_is_ever_dropped(written):
    kept = "".join(run.formula.letters if run.formula else run.text for run in runs(f"x {written}"))
    assert digits_in(kept) == digits_in(on_the_page(f"x {written}")) == digits_in(written)


def digits_in(content):
    return sorted(unicodedata.digit(sign) for sign in content if sign.isdigit())


@pytest.mark.slow
@settings(max_examples=80)
@given(
    st.lists(
        st.sampled_from(
            [
                *"x2^_{}()&,ن",
                r"\frac",
                r"\sqrt",
                r"\bar",
                r"\sum",
                r"\text",
                r"\\",
                r"\begin{matrix}",
                r"\end{matrix}",
                r"\binom",
                r"\left(",
                r"\right)",
            ]
        ),
        min_size=1,
        max_size=9,
    ).map(" ".join),
    st.booleans(),
)
def test_any_formula_can_be_typeset(tex, rtl):  # fmt: skip
    layout = layout_of(f"Is $${tex}$$ and ${tex}$", rtl)
    assert pdf.render(layout).startswith(b"%PDF") and word.render(layout).startswith(b"PK")
    braces = re.sub(r"\\.", "", latex.render(layout))
    assert braces.count("{") == braces.count("}")

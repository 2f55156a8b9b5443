"""Files as databases and reference managers write them, through to the citation and the reference."""

import json

import pytest

from discovery.formats.writers import EXPORTS
from research_plans.document import markdown
from tests.discovery.formats.samples import read
from tests.research_plans.references.test_styles import bibliography, shown


def ris(kind="JOUR", **tags):
    tags = {"TI": "A title", "PY": 2019} | tags
    lines = (
        f"{tag}  - {one}\n" for tag, value in tags.items() for one in (value if isinstance(value, list) else [value])
    )
    return f"TY  - {kind}\n{''.join(lines)}ER  - \n"


def bib(kind="book", **fields):
    fields = {"title": "A title", "author": "Sample, Ann", "year": 2017} | fields
    return f"@{kind}{{k,\n" + "".join(f"{name}={{{value}}},\n" for name, value in fields.items() if value) + "}\n"


def csl(**fields):
    item = {"type": "book", "title": "A title", "author": [{"family": "Sample", "given": "Ann"}]}
    item |= {"issued": {"date-parts": [[2010]]}} | {name.replace("_", "-"): value for name, value in fields.items()}
    return json.dumps([item], ensure_ascii=False)


def sheet(**cells):
    cells = {"Title": "A title", "Year": 2018} | cells
    return ",".join(cells) + "\n" + ",".join(f'"{value}"' for value in cells.values()) + "\n"


def endnote(kind, names, title="A title", more=""):
    authors = "".join(f"<author>{name}</author>" for name in names)
    return (
        f'<xml><records><record><ref-type name="{kind}">0</ref-type><contributors><authors>{authors}</authors></contributors>'
        f"<titles><title>{title}</title></titles><dates><year>2012</year></dates>{more}</record></records></xml>"
    )


def pubmed(*lines):
    return "\n".join(
        ["PMID- 1", "TI  - A title", "DP  - 2020", "JT  - Yard Studies", "VI  - 14", "IP  - 6", *lines, ""]
    )


def wos(*lines):
    return "\n".join(["PT J", "TI A title", "SO Yard Studies", "PY 2020", "VL 14", "IS 6", *lines, "ER", ""])


ARABIC = {"Title": "عنوان", "Year": 2020}
IN_A_JOURNAL = {"journal": "Yard Studies", "volume": 14, "number": 6, "year": 2020}
MATHML = "<mml:math><mml:msub><mml:mi>SO</mml:mi><mml:mn>4</mml:mn></mml:msub></mml:math>"
HANDBOOK = "@book{hb, editor={Mock, Ben}, title={Handbook of Feedback}, publisher={Example Press}, year=2016}\n"
CHAPTER = "@incollection{c, author={Sample, Ann}, title={Marking essays}, pages={41--59}, crossref={hb}}\n"
IN_THE_HANDBOOK = (
    "Sample, A. (2016). Marking essays. In B. Mock (Ed.), *Handbook of Feedback* (pp. 41–59). Example Press."
)
TWO_EDITORS = {
    "apa": "Mock, B., & Filler, C. (Eds.). (",
    "vancouver": "Mock B, Filler C, editors.",
    "cite": "(Mock & Filler, ",
}

# For each kind of input: the file, and what its APA entry, its Vancouver entry and its citation must hold.
CASES = {
    "html and mathml in a title": (csl(title=f"2 × 10<sup>6</sup> spores and {MATHML} salts"), {"apa": "2 × 10⁶ spores and SO₄ salts"}),
    "tex in a title": (bib(title=r"Dust below $10^{-6}$ g in $\frac{1}{2}$ of yards of 50 m$^2$"), {"apa": "10⁻⁶ g in 1/2 of yards of 50 m²"}),
    "a greek letter with a power": (bib(title=r"Decays of $\Lambda^{0}$"), {"apa": "Λ⁰"}),
    "tex in a title of another format": (ris(TI=r"Dust below $10^{-6}$ g"), {"apa": "10⁻⁶ g"}),
    "a power with no raised form": (csl(title="Mass<sup>0.75</sup> and HbA<sub>1c</sub>"), {"apa": "<sup>*0.75*</sup>"}),
    "endnote's superscript": (endnote("Book", ["Sample, Ann"], 'Of 10<style face="superscript">5</style> ants'), {"apa": "10⁵ ants"}),
    "prices are no formula": (bib(title="From $5 to $10 a day"), {"apa": "From $5 to $10 a day"}),
    "et al. in ris": (ris(AU=["Sample, Ann", "et al."]), {"cite": "(Sample et al., 2019)", "apa": "Sample, A., et al. (2019)", "vancouver": "Sample A, et al. A title"}),
    "others in bibtex": (bib(author="Mock, Ben and others"), {"cite": "(Mock et al., 2017)"}),
    "others in arabic": (sheet(**ARABIC, Authors="فلان الفلاني وآخرون"), {"cite": "(الفلاني وآخرون، 2020)", "apa": "الفلاني، فلان، وآخرون. (2020)"}),
    "named parts": (bib(author="given=Ann, family=Sample, prefix=van, useprefix=true and Mock, Ben", year=2019), {"apa": "van Sample, A., & Mock, B.", "cite": "(van Sample & Mock, 2019)"}),
    "particles before": (sheet(Authors="Ann ten Sample; Ben du Mock; Cara das Filler"), {"apa": "ten Sample, A., du Mock, B., & das Filler, C."}),
    "particles after": (ris(AU=["Sample, Ann von", "Mock, Ben van der"]), {"apa": "von Sample, A., & van der Mock, B."}),
    "numbered suffixes": (ris(AU=["Sample, Ben T., 3rd", "Mock, Carl, IV", "Filler, Dan, III"]), {"apa": "Sample, B. T., III, Mock, C., IV, & Filler, D., III", "vancouver": "Sample BT 3rd, Mock C 4th, Filler D 3rd"}),
    "a suffix in the family name": (csl(author=[{"family": "Sample Jr.", "given": "Ben"}]), {"apa": "Sample, B., Jr. (2010)", "cite": "(Sample, 2010)", "vancouver": "Sample B Jr"}),
    "a group in a sheet": (sheet(Authors="Parks and Playgrounds Standards Panel", Type="Report"), {"cite": "(Parks and Playgrounds Standards Panel, 2018)"}),
    "a group in endnote": (endnote("Report", ["Example Heart Trust"]), {"apa": "Example Heart Trust. (2012)"}),
    "a group that publishes itself": (sheet(Authors="Open Yards", Publisher="Open Yards", Type="Report"), {"cite": "(Open Yards, 2018)"}),
    "a group's place": (pubmed("FAU - Sample, Ann", "CN  - YARD Trial Investigators", "FAU - Mock, Ben"), {"apa": "Sample, A., YARD Trial Investigators, & Mock, B."}),
    "short names in capitals": (wos("AU SAMPLE, I", "   MOCK, A", "AF SAMPLE, IAN", "   MOCK, AMY"), {"apa": "Sample, I., & Mock, A.", "vancouver": "Sample I, Mock A."}),
    "initials in capitals": (wos("AU SAMPLE, JAM", "AF SAMPLE, JAM"), {"apa": "Sample, J. A. M."}),
    "capitals in another format": (ris(AU=["SAMPLE, IAN", "MOCK, JRR"]), {"apa": "Sample, I., & Mock, J. R. R."}),
    "titles and degrees": (sheet(Authors="Dr. Ann Sample; Prof. Ben Mock; Cara Filler, PhD"), {"apa": "Sample, A., Mock, B., & Filler, C. (", "vancouver": "Sample A, Mock B, Filler C."}),
    "a degree that could be initials": (sheet(Authors="Ann Sample, MD, PhD; Mock, MD"), {"apa": "Sample, A., & Mock, M. D."}),
    "arabic titles": (sheet(**ARABIC, Authors="د. فلان الفلاني؛ أ.د. سالم النموذجي"), {"apa": "الفلاني، فلان، والنموذجي، سالم. ("}),
    "an arabic title with a slash": (ris(TI="عنوان", AU="د/ سالم النموذجي"), {"apa": "النموذجي، سالم. ("}),
    "publishers' latex": (bib(author=r"\ifmmode \check{S}\else \v{S}\fi{}ample, Ann and M{\~{\^o}}ck, Ben"), {"apa": "Šample, A., & Mỗck, B."}),
    "a second script in a name": (csl(author=[{"family": "Sample", "given": "Wei (王伟)"}]), {"apa": "Sample, W. (2010)"}),
    "a chinese name": (ris(AU="王, 小明"), {"apa": "王小明. (2019)", "cite": "(王小明, 2019)"}),
    "a parent after": (CHAPTER + HANDBOOK, {"apa": IN_THE_HANDBOOK}),
    "a parent before": (HANDBOOK + CHAPTER, {"apa": IN_THE_HANDBOOK}),
    "a chapter's editors": (ris("CHAP", AU="Sample, Ann", A2=["Mock, Ben", "Filler, Cara"], T2="Ways of testing", SP=41, EP=59), {"apa": "In B. Mock & C. Filler (Eds.), *Ways of testing* (pp. 41–59).", "vancouver": "In: Mock B, Filler C, editors. Ways of testing."}),
    "an edited book in bibtex": (bib(author="", editor="Mock, Ben and Filler, Cara"), TWO_EDITORS),
    "an edited book in csl": (csl(author=[], editor=[{"family": "Mock", "given": "Ben"}, {"family": "Filler", "given": "Cara"}]), TWO_EDITORS),
    "an edited book in endnote": (endnote("Edited Book", ["Mock, Ben", "Filler, Cara"]), TWO_EDITORS),
    "an edited book in ris": (ris("EDBOOK", AU=["Mock, Ben", "Filler, Cara"]), TWO_EDITORS),
    "an edited book in a sheet": (sheet(Authors="Mock, Ben; Filler, Cara (Eds.)", Type="Book"), TWO_EDITORS),
    "an unsigned entry": (bib("incollection", title="Sundials", author="", editor="Mock, Ben", booktitle="Dictionary of Yards", year=2011, pages="70--72"), {"apa": "Sundials. (2011). In B. Mock (Ed.), *Dictionary of Yards* (pp. 70–72).", "cite": "Sundials"}),
    "an edition": (bib(title="Survey Basics", edition=2), {"apa": "*Survey Basics* (2nd ed.).", "vancouver": "Survey Basics. 2nd ed."}),
    "an arabic edition": (sheet(**ARABIC, **{"الطبعة": 5}), {"apa": "(ط. 5)"}),
    "a first edition": (bib(edition="First"), {"apa": "(2017). *A title*.$"}),
    "a translated book": (bib(title="The Child at Play", translator="Mock, Ben", origdate=1932, date=2004, year="", publisher="Example Press"), {"apa": "*The Child at Play* (B. Mock, Trans.). Example Press. (Original work published 1932)", "cite": "(Sample, 1932/2004)"}),
    "an arabic translator": (ris("BOOK", TI="عنوان", AU="النموذجي، سالم", A4="الفلاني، فلان"), {"apa": "(فلان الفلاني، مترجم)"}),
    "in press in bibtex": (bib("article", year="in press", journal="Yard Studies"), {"apa": "Sample, A. (in press).", "cite": "(Sample, in press)", "vancouver": "Yard Studies. Forthcoming."}),
    "in press in csl": (csl(issued=None, status="in press"), {"apa": "Sample, A. (in press)."}),
    "in press in arabic": (ris(TI="عنوان", AU="النموذجي، سالم", PY="قيد النشر"), {"cite": "(النموذجي، قيد النشر)", "apa": "(قيد النشر)"}),
    "a report's number": (bib("techreport", title="Bus routes", number="TR-2019-04", institution="Example Institute"), {"apa": "*Bus routes* (Report No. TR-2019-04). Example Institute.", "vancouver": "Report No.: TR-2019-04.$"}),
    "an article number in wos": (wos("AU Sample, A", "AR e40217"), {"apa": "*Yard Studies, 14*(6), Article e40217.", "vancouver": "2020;14(6):e40217"}),
    "an article number in bibtex": (bib("article", **IN_A_JOURNAL, eid=5521), {"apa": "(6), Article 5521."}),
    "an article number in pubmed": (pubmed("FAU - Sample, Ann", "LID - 2400077 [pii]"), {"apa": "(6), Article 2400077."}),
    "an article number in csl": (csl(type="article-journal", container_title="Yard Studies", volume=14, number="7788"), {"apa": "*Yard Studies, 14*, Article 7788."}),
    "shortened pages": (pubmed("FAU - Sample, Ann", "PG  - 1204-11"), {"apa": "1204–1211", "vancouver": ":1204–11", "ris": "EP  - 1211"}),
    "a web page": (ris("ELEC", AU="Sample, Ann", TI="Planting for shade", PY=2020, DA="2020/03/14", T2="Example Gardens", UR="https://example.com/shade"), {"apa": "Sample, A. (2020, March 14). *Planting for shade*. Example Gardens. https://example.com/shade", "cite": "(Sample, 2020)"}),
    "a newspaper": (ris("NEWS", AU="Mock, Ben", TI="Schools reopen their pools", PY=2018, DA="2018/06/02", T2="The Example Times"), {"apa": "Mock, B. (2018, June 2). Schools reopen their pools. *The Example Times*.", "cite": "(Mock, 2018)"}),
    "an eprint": (bib("misc", title="Counting benches", eprint="1907.99991", archivePrefix="arXiv"), {"apa": "*Counting benches* [Preprint]. arXiv. https://arxiv.org/abs/1907.99991"}),
    "arxiv as a journal": (bib("article", journal="arXiv preprint arXiv:1805.99992"), {"apa": "*A title* [Preprint]. arXiv. https://arxiv.org/abs/1805.99992"}),
    "an address in howpublished": (bib("misc", howpublished=r"Blog post at \url{https://example.com/sand}"), {"apa": "https://example.com/sand$"}),
    "an address in a note": (bib("misc", note=r"Available at \url{https://example.com/fence}."), {"apa": "https://example.com/fence$"}),
    "a doi in a note": (csl(note="DOI: 10.5555/book.16"), {"apa": "https://doi.org/10.5555/book.16"}),
    "a doi in zotero's extra": (sheet(Author="Sample, Ann", Extra="DOI: 10.5555/book.16"), {"apa": "https://doi.org/10.5555/book.16"}),
    "another work's doi in a note": (ris("BOOK", AU="Sample, Ann", N1="Erratum in: Yards. doi: 10.5555/other"), {"apa": "*A title*.$"}),
    "a subtitle": (csl(title=["Special feature"], subtitle=["Shade sails in nurseries"]), {"apa": "Special feature: Shade sails in nurseries"}),
    "italics in a title": (bib("article", title=r"Moss and \textit{Exemplum fictum} on walls", journal="Yards"), {"apa": "Moss and *Exemplum fictum* on walls", "vancouver": "*Exemplum fictum*"}),
    "italics in an italic title": (bib(title=r"Moss and \emph{Exemplum fictum} on walls"), {"apa": "*Moss and* Exemplum fictum *on walls*"}),
    "a statute": (ris("STAT", TI="Example Yards Act", M1="110-5", T2="Stat.", VL=121, SP=8, PY=2007), {"apa": "Example Yards Act, Pub. L. No. 110-5, 121 Stat. 8 (2007).", "ris": "TY  - STAT", "vancouver": "110-5"}),
    "a ruling": (ris("CASE", TI="Sample v. Mock", A2="Ex. Rep.", PB="Example Court", VL=12, SP=101, PY=2010), {"apa": "Sample v. Mock, 12 Ex. Rep. 101 (Example Court 2010).", "ris": "TY  - CASE", "cite": "(Sample v. Mock, 2010)"}),
    "tex before a figure": (bib(title=r"Of 5$\times$10$^{-6}$ g, 3$\pm$2 mm, $<$5 and 25$^\circ$C"), {"apa": "Of 5×10⁻⁶ g, 3±2 mm, <5 and 25°C"}),
    "powers within powers": (bib(title=r"In $O(L \log L)$ or $2^{k \cdot d} n^{k^2}$ steps, $40\times$ faster"), {"ris": "O(L log L) or 2<sup>k·d</sup>n<sup>k^2</sup> steps, 40× faster"}),
    "a mixed fraction": (bib(title=r"At 2$\frac{1}{2}$, $3\frac{1}{4}$ and 4\nicefrac{1}{2} years"), {"apa": "At 2 1/2, 3 1/4 and 4 1/2 years"}),
    "a styled superscript": (csl(title='Of 10<span style="vertical-align:super">5</span> ants'), {"apa": "10⁵ ants"}),
    "crossref's tags in bibtex": (bib(title=r"Of 10$\less$sup$\greater$6$\less$/sup$\greater$ ants"), {"apa": "10⁶ ants"}),
    "the address of its code": (bib("misc", annote="Comment: Code available at https://example.com/x", note=r"Code: \url{https://example.com/x}"), {"apa": "*A title*.$"}),
    "an erratum's doi on its own line": (ris("BOOK", AU="Sample, Ann", N1=["Erratum in:", "doi: 10.5555/other"]), {"apa": "*A title*.$"}),
    "zotero's two types": (sheet(**{"Author": "Sample, Ann", "Item Type": "report", "Type": "Working Paper", "Number": 12}), {"apa": "(Working Paper No. 12)"}),
    "a data paper": (sheet(Authors="Sample, Ann", Type="Data paper", Journal="Yards", Volume=3, Pages="1-9"), {"apa": "A title. *Yards, 3*, 1–9."}),
    "a minister's decision": (sheet(Title="تنظيم الساحات", Type="قرار وزاري", Number="7"), {"cite": "(القرار الوزاري رقم 7، 2018)"}),
    "a sponsor is no translator": (ris("RPRT", AU="Sample, Ann", A4="Department of Yards", SN="1556-5068", CY="1 Example St, 3311 Town", PB="Press"), {"apa": "*A title*. Press.$", "vancouver": "A title. Press; 2019.$"}),
    "a statute that is no public law": (ris("STAT", TI="Loi des jardins", M1="2016-1321"), {"apa": "ardins, No. 2016-1321"}),
    "degrees in bibtex": (bib(author="Cara Filler, PhD and Sample, Ann, MSN, RN and Mock, Ben MD, MPH and et~al."), {"apa": "Filler, C., Sample, A., Mock, B., et al. ("}),
    "degrees in csl": (csl(author=[{"family": "Filler PhD", "given": "Cara"}, {"family": "Mock", "given": "Ben, PhD"}]), {"apa": "Filler, C., & Mock, B. ("}),
    "more titles": (sheet(Authors="Assist. Prof. Dr. Ali Sample; Mock, Ahmad Al-; Filler, Ben, 1950-"), {"apa": "Sample, A., Al-Mock, A., & Filler, B. ("}),
    "more arabic titles": (sheet(**ARABIC, Authors="الأستاذ المساعد الدكتور سالم النموذجي ود. فلان الفلاني"), {"apa": "النموذجي، سالم، والفلاني، فلان. ("}),
    "a translator among the authors": (sheet(**ARABIC, Type="كتاب", Authors="سالم النموذجي؛ ترجمة فلان الفلاني"), {"apa": "النموذجي، سالم. (2020). *عنوان* (فلان الفلاني، مترجم)", "vancouver": "ترجمة فلان الفلاني"}),
    "more groups": (sheet(Authors="U.S. Department of Health and Human Services"), {"cite": "(U.S. Department of Health and Human Services, 2018)"}),
    "groups and people": (sheet(Authors="Save the Yards; Public Health Exampleland; Anne Marie Court"), {"apa": "Save the Yards, Public Health Exampleland, & Court, A. M."}),
    "pubmed's list with a group": (sheet(Authors="Sample A, Mock B; YARD Study Group"), {"apa": "Sample, A., Mock, B., & YARD Study Group"}),
    "a series before the book": (csl(type="book-chapter", container_title=["Notes in Yards", "Handbook"]), {"apa": "In *Handbook*"}),
    "a status that is no date": (sheet(Authors="Sample, Ann", Status="Yes"), {"cite": "(Sample, 2018)"}),
    "a dataset": (ris("DATA", AU="Sample, Ann", PB="Example Archive"), {"apa": "*A title* [Dataset]. Example Archive."}),
}  # fmt: skip


def work_in(content):
    _format, records, faults = read(content)
    assert faults == []
    return next(record for record in records if record.source_id != "hb")


@pytest.fixture(scope="module")
def entries():
    """One run of the engine for each style."""
    records = [work_in(content) for content, _expected in CASES.values()]
    lists = {style: bibliography(*records, style=style) for style in ("apa", "vancouver")}
    return {
        style: {
            name: markdown.reference(works.alone(study))
            for study in works.studies
            for name in [[*CASES][int(study.key)]]
        }
        for style, works in lists.items()
    }


@pytest.mark.parametrize("name", CASES)
def test_the_reference_is_right(name, entries):
    content, expected = CASES[name]
    record = work_in(content)
    written = {style: entries[style][name].replace("\\", "") + "$" for style in entries}
    written |= {"cite": shown(bibliography(record), "[@0]"), "ris": "".join(EXPORTS["ris"].write([record]))}
    assert {form: written[form] for form, part in expected.items() if part not in written[form]} == {}


@pytest.mark.parametrize("export", EXPORTS)
def test_every_export_carries_all_of_it(export):
    records = [work_in(content) for content, _expected in CASES.values()]
    assert list(map(vars, read("".join(EXPORTS[export].write(records)))[1])) == list(map(vars, records))


def test_letters_that_do_not_decompose_sort_with_their_kind():
    families = ["Łample", "Mock", "Øample", "Zample", "ʿAmple"]
    records = [work_in(ris(AU=f"{family}, Ann")) for family in families]
    for style in ("apa", "harvard"):
        works = bibliography(*records, style=style, citing="[@0; @1; @2; @3; @4]")
        assert [r.authors[0].family for r in works.records.values()] == ["ʿAmple", "Łample", "Mock", "Øample", "Zample"]

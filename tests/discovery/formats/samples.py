"""Two made-up works, one English and one Arabic, as each format writes them."""

import io

import openpyxl

from discovery.formats.readers import open_file

EXPECTED = [
    ("Café culture & the élite", ["Sample, René", "Example Health Organization"], 2020, None, "article", "Journal of Examples", "3", "2", "10-19", "10.5555/ab_c"),
    ("القراءة الحرة", ["الفلاني, فلان"], 2019, 1440, "article", "مجلة الأمثلة", "7", "", "", ""),
]  # fmt: skip

TEXTS = {
    "ris": """1.
TY  - JOUR
TI  - Café culture &amp; the
 <i>élite</i>
AU  - Sample, René
AU  - Example Health Organization
PY  - 2020///
JF  - Journal of Examples
VL  - 3
IS  - 2
SP  - 10
EP  - 19
DO  - https://doi.org/10.5555/AB_C
ER  -

Provider: An Example Database
2.
TY  - JOUR
T1  - القراءة الحرة
A1  - الفلاني، فلان
Y1  - ١٤٤٠هـ
T2  - مجلة الأمثلة
VL  - ٧
SP  -
ER  -
""",
    "bibtex": r"""% Exported by someone@example.org
@string{joe = "Journal of " # {Examples}}
@Article{one,
  Title = {Caf\'{e} culture \& the \emph{{\'e}lite}},
  author = "Ren{\'e} Sample and {Example Health Organization} and others",
  journal = joe, year = 2020, volume = {3}, number = {2}, pages = {10--19},
  funding_text 1 = {None}, volume = {99},
  doi = {10.5555/AB\_C},
}
@comment{@ is no entry}
@article{k, author={الفلاني، فلان}, title={القراءة الحرة}, year={١٤٤٠هـ}, journal={مجلة الأمثلة}, volume={٧}}
""",
    "nbib": """PMID- 1
VI  - 3
IP  - 2
DP  - 2020 Apr
TI  - Café culture & the
      élite
PG  - 10-19
LID - S0000 [pii]
LID - 10.5555/AB_C [doi]
FAU - Sample, René
AU  - Sample R
CN  - Example Health Organization
JT  - Journal of Examples

PMID- 2
VI  - 7
DP  - 1440
TI  - القراءة الحرة
FAU - الفلاني، فلان
JT  - مجلة الأمثلة
""",
    "wos": """FN Example Export
VR 1.0
PT J
AU Sample, R
AF Sample, René
CA Example Health Organization
TI Café culture & the
   élite
SO Journal of Examples
PY 2020
VL 3
IS 2
BP 10
EP 19
DI 10.5555/AB_C
ER

PT J
AU الفلاني، فلان
TI القراءة الحرة
SO مجلة الأمثلة
PY 1440
VL 7
ER

EF
""",
    "endnote-xml": """<?xml version="1.0" encoding="UTF-8"?><xml><records>
<record><ref-type name="Journal Article">17</ref-type><contributors><authors><author>Sample, René</author>
<author>Example Health Organization,</author></authors></contributors>
<titles><title><style>Café culture &amp; the </style><style face="italic">élite</style></title>
<secondary-title>Journal of Examples</secondary-title></titles><pages>10-19</pages><volume>3</volume><number>2</number>
<dates><year>2020</year></dates><electronic-resource-num>10.5555/AB_C</electronic-resource-num></record>
<record><ref-type>17</ref-type><contributors><authors><author>الفلاني، فلان</author></authors></contributors>
<titles><title>القراءة الحرة</title></titles><periodical><full-title>مجلة الأمثلة</full-title></periodical>
<volume>٧</volume><dates><year>١٤٤٠هـ</year></dates></record>
</records></xml>
""",
    "csl-json": """[
 {"id": 1, "type": "article-journal", "title": "Café culture & the <i>élite</i>", "DOI": "10.5555/AB_C",
  "author": [{"family": "Sample", "given": "René"}, {"literal": "Example Health Organization"}],
  "issued": {"date-parts": [["2020", 4]]}, "container-title": "Journal of Examples", "volume": 3, "issue": "2", "page": "10–19"},
 {"id": 2, "type": "article-journal", "title": "القراءة الحرة", "author": [{"family": "الفلاني", "given": "فلان"}],
  "issued": {"literal": "١٤٤٠هـ"}, "container-title": "مجلة الأمثلة", "volume": "٧"}
]
""",
    "jsonl": """{"title": "Café culture & the élite", "authors": "René Sample; Example Health Organization", "year": 2020.0, "type": "article", "journal": "Journal of Examples", "volume": 3, "issue": 2, "pages": "pp. 10-19", "doi": "doi:10.5555/AB_C"}
{"Title": "القراءة الحرة", "Authors": ["فلان الفلاني"], "Year": "١٤٤٠هـ", "type": "article", "venue": "مجلة الأمثلة", "volume": "٧"}
""",
    "csv": """My reading list;;;
;;;
عنوان البحث;المؤلفون;سنة النشر;النوع;اسم المجلة;المجلد;العدد;الصفحات;DOI
Café culture & the élite;"Sample, René; Example Health Organization";2020;Article;Journal of Examples;3;2;10-19;DOI: 10.5555/AB_C

القراءة الحرة;الفلاني، فلان;١٤٤٠هـ;مقال;مجلة الأمثلة;٧;;;
""",
    "tsv": """TITLE\tAUTHORS\tYEAR\tTYPE\tJOURNAL\tVOLUME\tISSUE\tPAGE START\tPAGE END\tDOI
Café culture & the élite\tSample, René; Example Health Organization\t2020\tArticle\tJournal of Examples\t3\t2\t10\t19\thttp://dx.doi.org/10.5555/AB_C
القراءة الحرة\tالفلاني، فلان\t1440\tArticle\tمجلة الأمثلة\t7\tN/A
""",
}


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def read(content):
    """The format, the records, and each fault's line and code."""
    reading = open_file(io.BytesIO(content.encode() if isinstance(content, str) else content))
    items = list(reading.items(0))
    faults = [(item.line, fault.code) for item in items for fault in item.faults]
    return reading.format, [item.record for item in items if item.record], faults


def facts(records):
    return [
        (r.title, list(map(str, r.authors)), r.year, r.hijri_year, r.type, r.venue, r.volume, r.issue, r.pages, r.doi)
        for r in records
    ]

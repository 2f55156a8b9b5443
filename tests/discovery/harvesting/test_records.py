import pytest
from hypothesis import given
from hypothesis import strategies as st

from discovery.formats.errors import BadRecord
from discovery.formats.oai_pmh import NotOaiPmh, Reply
from discovery.records.names import Name
from discovery.records.record import Record
from tests.discovery.harvesting.repository import (
    ARABIC,
    ARABIC_ABSTRACT,
    BILINGUAL,
    ENGLISH,
    ENGLISH_ABSTRACT,
    dc,
    listing,
    record,
)

FRENCH = "L'effet de l'ombre sur le jeu des enfants"


def contents(body):
    return [item.content for item in Reply(body if isinstance(body, bytes) else body.encode()).items()]


def read(**fields):
    return contents(listing(record("a", dc(**{"title": ARABIC} | fields))))[0]


def test_a_bilingual_journal_article_is_one_record_in_its_own_language():
    assert read(**BILINGUAL) == Record(
        ARABIC,
        ARABIC_ABSTRACT,
        (Name("الفلاني", "سالم"), Name("النموذجي", "هدى")),
        year=2021,
        type="article",
        venue="مجلة المثال",
        volume="12",
        issue="3",
        pages="45-67",
        publisher="جامعة المثال",
        doi="10.5555/shade",
        url="https://example.org/index.php/j/article/view/1",
        language="ar",
        keywords=("الظل", "اللعب", "shade"),
        other_title=ENGLISH,
        other_abstract=ENGLISH_ABSTRACT,
    )
    english = read(**BILINGUAL | {"language": "eng", "identifier": BILINGUAL["identifier"][0]})
    assert (english.title, english.other_title, english.authors[0].family) == (ENGLISH, ARABIC, "Al-Falani")
    assert (english.venue, english.issue, english.doi) == ("Example Journal", "3", "")  # Not the issue's or a file's.


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"title": [("en", ARABIC), ("ar", ENGLISH)], "language": "ar"}, (ARABIC, ENGLISH, "ar")),
        ({"title": [("en", ARABIC), ("ar", ARABIC)], "language": "en"}, (ARABIC, "", "ar")),
        ({"title": [("en", ENGLISH), ("ar", ENGLISH)]}, (ENGLISH, "", "en")),
        ({"title": [("en", "-"), ("ar", ARABIC)], "language": "en"}, (ARABIC, "", "ar")),
        ({"title": [ARABIC, ENGLISH], "language": "other"}, (ARABIC, ENGLISH, "ar")),
        ({"title": [ARABIC, ENGLISH]}, (ARABIC, ENGLISH, "ar")),
        ({"title": [("en", ENGLISH), ("fr-CA", FRENCH)], "language": "fra"}, (FRENCH, ENGLISH, "fr")),
        ({"title": [("fr", FRENCH), ("ar", ARABIC), ("en", ENGLISH)], "language": "ara"}, (ARABIC, ENGLISH, "ar")),
        ({"title": f"{ARABIC} = {ENGLISH}"}, (ARABIC, ENGLISH, "ar")),
        ({"title": f"{ARABIC}: Shade Model"}, (f"{ARABIC}: Shade Model", "", "ar")),
    ],
)
def test_a_titles_language_is_told_by_its_script(fields, expected):
    found = read(**fields)
    assert (found.title, found.other_title, found.language) == expected


@pytest.mark.parametrize(
    ("descriptions", "expected"),
    [
        ([ENGLISH_ABSTRACT], (ENGLISH_ABSTRACT, "")),
        ([("ar", "."), ("en", ENGLISH_ABSTRACT)], (ENGLISH_ABSTRACT, "")),
        ([("ar", ARABIC_ABSTRACT), ("en", ARABIC_ABSTRACT)], (ARABIC_ABSTRACT, "")),
        (["120 p.", "Made available in DSpace on 2020-01-01", "رسالة ماجستير", ARABIC_ABSTRACT], (ARABIC_ABSTRACT, "")),
        ([f"{ENGLISH_ABSTRACT}\n{ARABIC_ABSTRACT}"], (ARABIC_ABSTRACT, ENGLISH_ABSTRACT)),
    ],
)
def test_abstracts(descriptions, expected):
    found = read(description=descriptions)
    assert (found.abstract, found.other_abstract) == expected


@pytest.mark.parametrize(
    ("creators", "families"),
    [
        ([("ar", "الفلاني، سالم"), ("en", "Falani, Salim"), ("en", "Sample, Sara")], ["Falani", "Sample"]),
        ([("ar", "الفلاني، سالم"), ("en", "الفلاني، سالم")], ["الفلاني"]),
        (["Al-Falani, Salem", "الفلاني، سالم", "Sample, Sara"], ["الفلاني", "Sample"]),
        (["أ.د. سالم الفلاني؛ د. هدى النموذجي"], ["الفلاني", "النموذجي"]),
    ],
)
def test_each_author_is_counted_once(creators, families):
    authors = read(creator=creators).authors
    assert [name.family for name in authors] == families and "د." not in str(authors)


DEPOSITED = ["2022-03-01T18:31:57Z", "2022-03-01T18:31:57Z"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"date": [*DEPOSITED, "2015-06"]}, {"year": 2015}),
        ({"date": DEPOSITED}, {"year": None}),
        ({"date": "2019-01-01T08:00:00Z"}, {"year": 2019}),
        ({"date": [*DEPOSITED, "1440"]}, {"year": 2019, "hijri_year": 1440}),
        ({"type": "info:eu-repo/semantics/masterThesis", "relation": "Law;3"}, {"type": "thesis", "degree": "masters", "venue": ""}),
        ({"type": ["Text", "Thèse de doctorat"]}, {"type": "thesis", "degree": "doctoral"}),
        ({"type": "info:eu-repo/semantics/bookPart"}, {"type": "chapter"}),
        ({"source": "Revue; Vol 5, No 2 (2014); 9", "publisher": "Revue"}, {"volume": "5", "issue": "2", "pages": "9", "publisher": ""}),
        ({"source": "مجلة المثال; العدد (14) (1441)"}, {"volume": "", "issue": "14", "pages": "", "hijri_year": 1441}),
        ({"source": "Journal; 2019", "date": "2019"}, {"venue": "Journal", "pages": ""}),
        ({"identifier": ["javascript:alert(1)", "1234-5678"]}, {"url": "", "doi": ""}),
        ({"relation": ["https://doi.org/10.5555/a", "https://doi.org/10.5555/b"]}, {"doi": ""}),
    ],
)  # fmt: skip
def test_loose_fields(fields, expected):
    found = read(**fields)
    assert {name: getattr(found, name) for name in expected} == expected


@pytest.mark.parametrize(
    "spoil",
    [
        lambda body: body.replace("Rock", "Ro\x02ck\x0b"),
        lambda body: body.replace("Rock", "Ro&#x1;ck&#0;&#55296;&#9999999;"),
        lambda body: body.replace("&amp; ", "&&nbsp;"),
        lambda body: body.replace("Rock &amp; roll", "<![CDATA[Rock & roll]]>"),
        lambda body: f"\ufeff\n<br /><b>Warning</b>: in oai.php\n{body}<script>late</script>",
        lambda body: body.replace("UTF-8", "windows-1256").encode("cp1256"),
    ],
)
def test_replies_that_are_not_quite_xml(spoil):
    [found] = contents(spoil(listing(record("a", dc(title="Rock & roll والظل")))))
    assert found.title == "Rock & roll والظل"


def test_a_damaged_record_costs_only_itself():
    body = listing(*(record(name, dc(title=name)) for name in ("one", "two", "three")), token="next")
    reply = Reply(body.replace("two</dc", "p < 0.05</dc").encode())
    one, two, three = reply.items()
    assert (one.content.title, two.identifier, two.content.code) == ("one", "two", "bad_xml")
    assert (three.content.title, reply.token) == ("three", "next")


def test_no_entity_is_expanded():
    body = (
        listing(record("a", dc(title="Title X")))
        .replace("X<", "&x;<")
        .replace("?><", '?><!DOCTYPE a [<!ENTITY x "y">]><')
    )
    assert contents(body)[0].title == "Title &x;"


PAGE = listing(record("a", dc(**BILINGUAL)), record("b", ""), token="t")
scraps = st.lists(st.sampled_from([*"<>&;/\x00 ع=\"'", "&#", "<record>", "</record>", "]]>", "<![CDATA[", "a:"])).map(
    "".join
)


@given(st.integers(0, len(PAGE)), st.integers(0, 60), scraps)
def test_any_damage_gives_records_or_a_refusal(at, lost, scrap):
    try:
        found = contents(PAGE[:at] + scrap + PAGE[at + lost :])
    except NotOaiPmh:
        return
    assert all(content is None or isinstance(content, Record | BadRecord) for content in found)


def test_recorded_dspace_replies(shared_data):
    folder = shared_data / "api-replies/oai-pmh"
    [found] = contents((folder / "dspace-record.xml").read_bytes())
    assert (found.year, found.type, found.doi) == (2018, "article", "10.1002/ange.201711611")
    assert (found.venue, found.volume, found.issue, found.publisher) == ("Angewandte Chemie", "130", "16", "Wiley")
    assert found.url == "https://hdl.handle.net/1721.1/140856.2" and len(found.authors) == 1
    assert contents((folder / "dspace-deleted.xml").read_bytes()) == [None]

import csv
import gzip
import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from discovery.matching import groups, reasons
from discovery.matching.groups import group
from discovery.matching.merge import merge
from discovery.matching.profiles import Profile
from discovery.matching.rules import Verdict, judge
from discovery.records.name_lists import parse_names
from discovery.records.record import Record
from tests.discovery.formats.samples import read

TITLE = "Randomised trial of shade in school yards for paediatric sunburn"
NOWHERE = {"venue": "", "volume": "", "issue": "", "pages": ""}


def work(title=TITLE, authors="Sample, Anna; Mock, Ben", **fields):
    place = {"year": 2020, "venue": "Journal of Worked Examples", "volume": "3", "issue": "2", "pages": "110-119"}
    return Record(title, authors=tuple(parse_names(authors)), **place | fields)


SAME = [
    (work(), work(TITLE.upper() + ".", "SAMPLE A; MOCK B", venue="J Work Ex", pages="110-9")),
    (work(**NOWHERE), work("Randomized trial of shade in school-yards for pediatric sunburn", **NOWHERE)),
    (work(), work(TITLE + ". [Review] [45 refs]")),
    (work(), work(TITLE + ".[Erratum appears in J Work Ex. 2021;4(1):7]")),
    (work(), work("RETRACTED: " + TITLE)),
    (work(), work(TITLE.replace("sunburn", "sunbrun"))),
    (work(), work(TITLE + ": results from three towns")),
    (work(), work(year=2019, volume="", issue="", pages="")),
    (work(), work(authors="Anna, Sample; Ben, Mock")),
    (work(authors="Müller, Anna"), work(authors="Mueller, A.")),
    (work(doi="10.5555/a"), work(authors="", year=None, doi="10.5555/a", **NOWHERE)),
    (work(), work("[Essai de l'ombre dans les cours]", "Sample, A.; Mock, B.")),
    (work("أثر القصص في الإملاء", "الفلاني، فلان", **NOWHERE), work("اثر القصـص في الاملاء", "الفلاني، فلان", **NOWHERE)),
    (work("أثر القصص في الإملاء", "عبد الله الفلاني", year=2018, hijri_year=1440), work("أَثَرُ القصص فى الإملاء", "فلاني، عبدالله", year=2019, hijri_year=1440)),
    (work("القلق و الدافعية لدى الطلاب", "الفلاني، فلان", pages="119-110", language="ar"), work("القلق والدافعية لدى الطلاب", "فلان علان الفلاني")),
    (work(authors="Al-Mithal, M.", **NOWHERE), work(authors="Almithal, Mona", **NOWHERE)),
    (work(authors="د. فلان الفلاني", year=2019, hijri_year=1440, **NOWHERE), work(authors="الفلاني، فلان", year=2018, **NOWHERE)),
    (work("Reading", year=None, **NOWHERE), work("Reading", **NOWHERE)),
    (Record("Reading", source_id="7"), Record("Reading", year=2019, source_id="7")),
]  # fmt: skip
APART = [
    (work("القراءة الحرة في رؤية 2030"), work("تدريب المعلمين في رؤية 2030")),
    (work("أثر القصص في الإملاء لدى طلاب الصف الرابع"), work("أثر القصص في الإملاء لدى طلاب الصف الخامس")),
    (work("أثر القصص في الإملاء لدى الطلاب"), work("أثر القصص في الإملاء لدى الطالبات")),
    (work("أثر القصص في الإملاء", "الفلاني، محمد"), work("أثر القصص في الإملاء", "الفلاني، مريم", pages="")),
    (work("Shade in school yards", doi="10.5555/suppl.1"), work("Salt in canteen meals", doi="10.5555/suppl.1")),
    (work("Survey Basics", "Sample, A.", year=2001, **NOWHERE), work("Survey Basics", year=2015, **NOWHERE)),
    (work(TITLE + ". Part I"), work(TITLE + ". Part II")),
    (work(TITLE + " in men"), work(TITLE + " in women")),
    (work(TITLE + " and hypertension"), work(TITLE + " and hypotension")),
    (work("Teaching with C++ in first courses"), work("Teaching with C# in first courses")),
    (work("Treating small cell cancer of the lung"), work("Treating non-small cell cancer of the lung")),
    (work(), work("Erratum: " + TITLE)),
    (work(), work(TITLE + " - Reply")),
    (work(), work(TITLE + ": study protocol")),
    (work(**NOWHERE), work(TITLE + ": a follow-up", **NOWHERE)),
    (work(doi="10.5555/a"), work(doi="10.5555/b")),
    (work(), work(authors="Other, Carl")),
    (work(), work(pages="300-310")),
    (work(), work(venue="Proceedings of Something Else", volume="", issue="", pages="")),
    (work(type="article"), work(type="thesis", **NOWHERE)),
    (work("Editorial", issue="", pages="", source_id="1"), work("Editorial", issue="", pages="", source_id="2")),
    (work("A letter from the editor in chief", issue="", pages=""), work("A letter from the editor in chief", pages="")),
    (work("Editorial", pages="1-2"), work("Editorial", issue="3", pages="1-2")),
    (work(), work("Salt in canteen meals", "Sample, A.; Mock, B.", issue="1")),
    (Record("Whales", "a1 b1 c1 d1 e1 f1 g1 h1 i1 j1"), Record("Whales", "a1 b1 c1 d1 e1 f1 g1 h1 i1 j1 k1 l1 m1")),
    *(
        (work("أثر القصص في تنمية الإملاء", one, **NOWHERE), work("أثر القصص في تنمية الإملاء", other, **NOWHERE))
        for one, other in [
            ("وزارة الأمثلة", "وزارة التجارب"),
            ("World Example Organization", "World Example Bank"),
            ("محمد عبدالله الفلاني", "خالد عبدالله الفلاني"),
            ("أحمد محمد فلان", "سارة فلان علان"),
            ("الفلاني، سارة", "الفيلاني، خالد"),
            ("الفلاني، علي (مشرف); التجريبي، سارة", "الفلاني، علي (مشرف); النموذجي، نورة"),
        ]
    ),
    (work(publisher="University of Sampleton", **NOWHERE), work(publisher="University of Mockford", **NOWHERE)),
    (work(pages="1-15"), work(TITLE.replace("shade", "fans"), "Sample, A.; Mock, B.", pages="1-15")),
    (work("أبنية الأفعال ودلالاتها في سورة النحل دراسة صرفية دلالية تطبيقية"), work("أبنية الأفعال ودلالاتها في سورة النمل دراسة صرفية دلالية تطبيقية")),
    (work("Vitamin A deficiency in school children", pages="S45"), work("Vitamin D deficiency in school children", pages="S45")),
    (work(pages="", doi="10.5555/s"), work(TITLE.replace("in school", "in rural school"), pages="", doi="10.5555/s")),
    (work("School leadership", type="book", doi="10.5555/b", **NOWHERE), work("School leadership: a case", type="chapter", doi="10.5555/b")),
    (work("Survey Basics", year=2001, doi="10.5555/b", **NOWHERE), work("Survey Basics", year=2015, doi="10.5555/b", **NOWHERE)),
    (work(TITLE + " [1]", **NOWHERE), work(TITLE + " [2]", **NOWHERE)),
    (work(TITLE + " at 1.5 m", **NOWHERE), work(TITLE + " at 15 m", **NOWHERE)),
    (work(), work(type="thesis", **NOWHERE)),
    (work(volume="I", pages=""), work(volume="II", pages="")),
    (work(issue="الأول", pages=""), work(issue="الثاني", pages="")),
    (work(year=2025, hijri_year=1446, **NOWHERE), work(year=2025, hijri_year=1447, **NOWHERE)),
    (work(TITLE + " at age <5", **NOWHERE), work(TITLE + " at age >5", **NOWHERE)),
    (work("Introduction", venue="Handbook of Law", volume="", issue="", pages="1-10"), work("Introduction", venue="Handbook of Sea Law", volume="", issue="", pages="1-14")),
    (work("Annual report", volume="", pages="1-9"), work("Annual report", year=2021, volume="", pages="1-9")),
]  # fmt: skip


def judged(one, other):
    judgement = judge(Profile(one), Profile(other))
    assert judge(Profile(other), Profile(one)) == judgement
    assert judgement.reason in {Verdict.SAME: reasons.LINKED}.get(judgement.verdict, {"": "", **reasons.DOUBTFUL})
    return judgement


@pytest.mark.parametrize(("one", "other"), SAME)
def test_one_work(one, other):
    assert judged(one, other).verdict == Verdict.SAME
    assert group([one, other]).clusters == [[0, 1]]


@pytest.mark.parametrize(("one", "other"), APART)
def test_two_works(one, other):
    assert judged(one, other).verdict != Verdict.SAME


def test_one_doi_on_two_works_is_shown():
    pair = [Record(title, doi="10.5555/suppl.1") for title in ("Shade in school yards", "Salt in canteen meals")]
    assert group(pair).possible == [(0, 1, "shared_doi")]


def test_a_sparse_record_does_not_chain_two_works_together():
    found = group([work(**NOWHERE), work(doi="10.5555/a"), work(doi="10.5555/b")])
    assert found.clusters == [[0], [1], [2]] and {reason for *_, reason in found.possible} == {"ambiguous", "doi"}


@given(st.permutations(list(dict.fromkeys(record for pair in SAME + APART[:14] for record in pair))))
@pytest.mark.slow
def test_the_order_does_not_matter(records):
    def works(listed):
        return {frozenset(listed[at] for at in cluster) for cluster in group(listed).clusters}

    assert works(records) == works(sorted(records, key=repr))


def test_a_crowd_of_lookalikes_costs_a_bounded_number_of_comparisons(monkeypatch):
    compared = []
    monkeypatch.setattr(groups, "judge", lambda *pair: compared.append(1) or judge(*pair))
    crowd = [work("Editorial", volume=str(number), doi=f"10.5555/{number}") for number in range(1, 400)]
    assert len(group([*crowd, replace(crowd[-1], title="EDITORIAL")]).clusters) == len(crowd)
    assert len(compared) < 400 * 4 * groups.MOST_WORKS_A_KEY


def test_the_best_fields_are_merged():
    online = work(TITLE.upper(), "SAMPLE A", year=2019, abstract="Cut", citations=3, keywords=("Shade",), source_id="1", **NOWHERE | {"venue": "J Work Ex"})  # fmt: skip
    printed = work(abstract="Cut short no more", citations=0, keywords=("shade", "sun"), retracted=True, source_id="2")
    assert merge([online, printed]) == replace(printed, citations=3, keywords=("Shade", "sun"), source_id="1")


@pytest.mark.parametrize(("name", "least"), [("stroke", 0.99), ("haematology", 0.88), ("digital_work", 0.98)])
def test_labelled_reviews(shared_data, name, least):
    path = shared_data / f"duplicates/{name}.csv.gz"
    with gzip.open(path, "rt", encoding="utf-8") as file:
        truth = {row["id"]: row["cluster_id"] for row in csv.DictReader(file)}
    records = read(path.read_bytes())[1]
    random.Random(0).shuffle(records)
    clusters = group(records).clusters
    assert all(len({truth[records[at].source_id] for at in cluster}) == 1 for cluster in clusters)
    assert (len(records) - len(clusters)) / (len(truth) - len(set(truth.values()))) >= least

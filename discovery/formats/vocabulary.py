"""Recognises the names that files give to fields, kinds of work, degrees and languages."""

import re
from functools import lru_cache

from shamra import text

# A field's headings, best first: where a sheet has two of them, the first filled one is read.
_HEADINGS = {
    "title": "title, document title, article title, paper title, item title, primary title, study title, TI, "
    "thesis title, research title, titre, العنوان, عنوان البحث, عنوان الدراسة, عنوان المقال, عنوان المقالة, "
    "عنوان الرسالة, عنوان الورقة, عنوان المرجع, اسم البحث, اسم الدراسة, العنوان الرئيسي, book title, عنوان الكتاب",
    "subtitle": "subtitle, العنوان الفرعي",
    "title_markup": "title markup",
    "editors": "editors, editor, book editors, BE, المحرر, المحررون, تحرير",
    "translators": "translators, translator, المترجم, المترجمون, ترجمة",
    "cut_short": "cut short",
    "authors": "author full names, AF, authors, author, author(s), author name, author names, creator, AU, auteurs, "
    "المؤلف, المؤلفون, المؤلفين, اسم المؤلف, أسماء المؤلفين, المؤلف الرئيسي, الباحث, الباحثون, الباحثين, اسم الباحث, "
    "أسماء الباحثين, أسماء المؤلفون, اسم المؤلفين, تأليف, إعداد, الكاتب, اسم الكاتب, اسم الطالب, اسم الطالبة, الباحثة, "
    "اسم الباحثة, المؤلفة, group authors, first author",
    "year": "year, publication year, pub year, year of publication, PY, année, السنة, سنة النشر, العام, عام النشر, "
    "سنة الإصدار, عام الإصدار, سنة الصدور, سنة الطبع, سنة الطباعة, year published, published year, issue year, "
    "السنة الميلادية, سنة المناقشة, سنة الإجازة",
    "date": "التاريخ الميلادي, date, publication date, published, issued, التاريخ, تاريخ النشر, تاريخ الإصدار, "
    "تاريخ الصدور, تاريخ المناقشة, تاريخ الإجازة, date published, date of publication, date decided, date enacted, "
    "تاريخ الحكم, تاريخ القرار, PD",
    "month": "month, الشهر",
    "day": "day, اليوم",
    "original_year": "original year, original date, original publication date, سنة النشر الأصلية, سنة الأصل",
    "in_press": "in press",
    "status": "status, publication status, حالة النشر",
    "accessed": "accessed, access date, date accessed, تاريخ الاطلاع, تاريخ الزيارة",
    "venue_date": "venue date, available date, تاريخ الجريدة الرسمية",
    "edition": "edition, edition number, الطبعة, رقم الطبعة",
    "place": "place, publisher place, place of publication, place published, publisher location, publisher city, PI, "
    "مكان النشر, مدينة النشر, بلد النشر",
    "number": "number, report number, docket number, public law number, رقم التقرير, رقم القانون, "
    "رقم القرار, رقم الحكم",
    "article_number": "article number, art. no., AR",
    "eprint": "eprint, arxiv, arxiv id",
    "genre": "genre, report type, thesis type, نوع الرسالة, نوع التشريع",
    "authority": "authority, court, legislative body, المحكمة",
    "division": "division, chamber, faculty, الغرفة, الدائرة, الكلية",
    "hijri_year": "hijri year, سنة النشر الهجرية, السنة الهجرية, العام الهجري, التاريخ الهجري",
    "abstract": "abstract, abstract note, AB, summary, text, résumé, الملخص, المستخلص, الخلاصة, ملخص البحث, "
    "ملخص الدراسة",
    "other_title": "other title, translated title, العنوان المترجم, العنوان باللغة الأخرى",
    "other_abstract": "other abstract, translated abstract, الملخص المترجم, الملخص باللغة الأخرى",
    "venue": "venue, journal, source title, publication title, journal name, journal title, journal/book, SO, "
    "container title, secondary title, publication, booktitle, conference, conference name, proceedings title, revue, "
    "published in, publication name, publication venue, publication source, source name, periodical, المجلة, "
    "اسم المجلة, عنوان المجلة, المجلة العلمية, مجلة النشر, الدورية, اسم الدورية, عنوان الدورية, وعاء النشر, "
    "مصدر النشر, منشور في, المؤتمر, اسم المؤتمر, اسم المصدر, عنوان المصدر, reporter, الجريدة الرسمية, الجريدة, "
    "المصدر, source",
    "volume": "volume, vol, VL, journal volume, المجلد, رقم المجلد",
    "issue": "issue, issue number, journal issue, IS, العدد, رقم العدد, عدد المجلة, رقم الإصدار",
    "pages": "pages, page, page range, pp, page numbers, الصفحات, أرقام الصفحات, رقم الصفحة, الصفحة, نطاق الصفحات",
    "first_page": "page start, start page, first page, BP, من صفحة",
    "last_page": "page end, end page, last page, EP, إلى صفحة",
    "publisher": "publisher, PU, university, school, institution, الناشر, دار النشر, جهة النشر, جهة الإصدار, "
    "الجهة الناشرة, اسم الناشر, الجامعة, اسم الجامعة, الجهة المانحة",
    "doi": "doi, item doi, DI, doi link, doi url, digital object identifier, المعرف الرقمي, معرف الكائن الرقمي, "
    "معرف الوثيقة الرقمي",
    "url": "url, link, pdf link, article url, الرابط, رابط البحث, الرابط الإلكتروني",
    "keywords": "keywords, author keywords, key words, keyword, manual tags, DE, index keywords, IEEE terms, "
    "الكلمات المفتاحية, الكلمات الدالة, الكلمات الدلالية, الكلمات الرئيسية, الواصفات, المواضيع",
    "citations": "citations, cited by, article citation count, citation count, times cited, cites, TC, "
    "times cited wos core, الاستشهادات, عدد الاستشهادات",
    "type": "document type, item type, type, publication type, content type, DT, document identifier, النوع, "
    "نوع الوثيقة, نوع المرجع, نوع المصدر, نوع المحتوى, نوع المنشور, نوع النشر",
    "degree": "degree, الدرجة العلمية, الدرجة",
    "language": "language, language of original document, lang, LA, اللغة",
    "retracted": "retracted, is retracted, مسحوب",
    "fictional": "fictional",
    "notes": "extra, note, notes, ملاحظات",
    "source_id": "source id, id, EID, UT, UT (unique WOS id), PMID, key, record id, accession number, المعرف, الرقم",
}
# Arabic headings often add what the thing belongs to: «رابط الدراسة», «لغة المقال», «سنة نشر البحث».
_OF_THE_WORK = re.compile(r" (?:ال)?(?:بحث|دراسه|مقال|مقاله|رساله|اطروحه|ورقه|مرجع|وثيقه|كتاب|منشور)$")
# The first kind with a matching word wins, so a "conference article" is a conference paper.
_TYPES = {
    "preprint": "preprint",
    "thesis": "thesis dissertation phdthesis mastersthesis thes رسالة رسائل أطروحة ماجستير ماستر دكتوراه",
    "conference": "conference conferences proceedings inproceedings conferencepaper conf cpaper مؤتمر مؤتمرات",
    "chapter": "chapter section incollection inbook inreference entry encyc encyclopedia encyclopediaarticle "
    "dictionaryentry booksection chap echap فصل",
    "newspaper": "newspaper newspaperarticle صحيفة جريدة صحفي",
    "article": "article articles journal journals journalarticle magazines review letter editorial jour ejour jfull "
    "mgzn inpr مقال مقالة مقالات مجلة دورية بحث",
    "report": "report techreport rprt تقرير",
    "book": "book books monograph ebook edbook mvbook collection mvcollection كتاب",
    "webpage": "webpage website web online www electronic elec blog blogpost weblog post موقع مدونة",
    "dataset": "dataset data بيانات",
    "statute": "statute stat legislation regulation bill treaty قانون تشريع مرسوم دستور لائحة نظام أمر ظهير "
    "اتفاقية معاهدة",
    "ruling": "ruling jurisdiction judgment judgement حكم قرار",
}
# These say another thing as a whole than their words do within a longer name.
_WHOLE_TYPES = dict.fromkeys(("case", "legal case", "court case"), "ruling") | {"news": "newspaper"}
_WHOLE_TYPES |= dict.fromkeys(("law", "act", "قرار وزاري", "قرار وزاري مشترك", "قرار اداري"), "statute")
_WHOLE_TYPES |= {
    "data paper": "article",
    "news item": "article",
    "posted content": "preprint",
    "working paper": "report",
}
_DEGREES = {"masters": r"master|\bm ?(a|sc?|ed|phil)\b|ماجستير|ماستر", "doctoral": r"doctor|\b(ph|ed) ?d|دكتورا"}
_LANGUAGES = {
    "fr": "french fre fra francais فرنسيه",
    "de": "german ger deu",
    "es": "spanish spa",
    "pt": "portuguese por",
    "it": "italian ita",
    "tr": "turkish tur",
    "ru": "russian rus",
    "zh": "chinese chi zho",
    "ja": "japanese jpn",
    "ko": "korean kor",
    "nl": "dutch dut nld",
    "pl": "polish pol",
    "id": "indonesian ind",
}


def _bare_words(written: str) -> list[str]:
    return [word.removeprefix("ال") for word in text.words(written[:200])]


_FIELD_OF = {
    "".join(_bare_words(heading)): (name, rank)
    for name, headings in _HEADINGS.items()
    for rank, heading in enumerate(headings.split(", "))
}
_NUMBERED_AUTHOR = re.compile(r"(?:author|المولف|الباحث) ?(?:\d\d?|الاول|الثاني|الثالث|الرابع)")
_IN_A_LANGUAGE = re.compile(r"\b(?:in|arabic|english|ar|en|باللغه|(?:بال|ال)(?:عربي|انجليزي|انكليزي)ه?)\b")
_TYPE_WORDS = {kind: set(_bare_words(words)) for kind, words in _TYPES.items()}
_LANGUAGE_OF = {word: code for code, words in _LANGUAGES.items() for word in words.split()}


@lru_cache(maxsize=4096)
def field_of(heading: str) -> tuple[str, int] | None:
    """The field that a heading names, and its rank. "Title (English)" and "العنوان / Title" come after "Title"."""
    if found := _FIELD_OF.get("".join(_bare_words(heading))):
        return found
    if _NUMBERED_AUTHOR.fullmatch(text.normalise(heading[:200])):
        return "further_author", 0
    plain = text.normalise(heading[:200])
    shorter = [*re.split(r"[(/\n]| - ", heading[:200])[:2], _IN_A_LANGUAGE.sub("", plain)]
    if not plain.startswith(("نوع", "عدد")):  # «نوع الدراسة» is a study's design, and «عدد» counts.
        shorter.append(_OF_THE_WORK.sub("", plain))
    parts = (_FIELD_OF.get("".join(_bare_words(part))) for part in shorter)
    return next(((found[0], 100) for found in parts if found), None)


@lru_cache(maxsize=1024)
def work_type(written: str) -> str:
    words = set(_bare_words(written))
    if kind := _WHOLE_TYPES.get(" ".join(_bare_words(written))):
        return kind
    return next((kind for kind, signs in _TYPE_WORDS.items() if words & signs), "")


def language(stated: str, title: str, abstract: str = "") -> str:
    """The work's language, judged by its script. A stated language is kept if it fits the script, as French does."""
    by_script = text.language_of(title if any(map(str.isalpha, title)) else abstract)
    word = next(iter(_bare_words(stated)), "") if stated else ""
    code = _LANGUAGE_OF.get(word, word)
    return code if by_script != "ar" and code != "ar" and re.fullmatch("[a-z]{2}", code) else by_script


def degree(written: str) -> str:
    return next((name for name, cue in _DEGREES.items() if re.search(cue, text.normalise(written[:200]))), "")

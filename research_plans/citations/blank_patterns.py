"""Works out what a [[blank]] asks for. All patterns are matched against the `identity` of its description."""

import re

from research_plans.citations import markup
from shamra import text

_SOURCE = r"(?:source|citation|reference)s?"
_ARABIC_SOURCE = r"(?:[وب]?(?:ال)?(?:مصدر|مصادر|مرجع|مراجع|توثيق|استشهاد)(?:ا|ه|ها)?)"
_ASKING = (
    r"a|an|the|its|their|your|one|and|or|with|add|insert|give|cite|provide|find|need|needs|missing|supporting|recent"
    r"|original|primary|published|scholarly|academic|official|reliable|local|full|peer|reviewed|bibliographic"
)
_CLAIM = r"(?:claim|statement|sentence|figure|statistic|percentage|definition|quotation|quote|finding|estimate|fact)s?"
_ARABIC_CLAIM = r"(?:ال)?(?:ادعاء|معلومه|عباره|جمله|رقم|ارقام|نسبه|احصاء|احصاييه|تعريف|اقتباس|قول|نظريه)"
# The word must be the thing that is asked for: not a data source, a reference standard, or «مصدر التمويل».
_ASKS_FOR_A_SOURCE = re.compile(
    rf"(?:^|\b(?:{_ASKING}) ){_SOURCE}(?:$| (?:needed|required|here|or|and|supporting|showing)\b)"
    rf"|(?<!data )(?<!funding )\b{_SOURCE} (?:for|on|to|that|about)\b(?! (?:the |your )?(?:data|funding)\b)"
    rf"|\b{_SOURCE} of (?:\w+ ){{0,2}}{_CLAIM}\b|\bcitations?$|^cite\b"
    rf"|(?<!اللغه )(?<!النص )(?<!مفتوح )(?<!مفتوحه )\b{_ARABIC_SOURCE}"
    rf"(?:$| (?:ل(?!لبيانات|لتمويل|جمع)\w+|[يت](?:دعم|وثق|ويد|ثبت|بين|وكد)\w*|عن|حول|هذ[اه]|هنا|او"
    rf"|(?:ال)?(?:مطلوب|حديث|علمي|موثوق|داعم|اصلي|رسمي|مناسب)ه?|{_ARABIC_CLAIM})\b)"
)
# Words for a kind of value, which do not say what it is a value of.
_KINDS = frozenset(
    text.terms("""
    number n no x y z xx xxx count total amount quantity figure value percent percentage proportion rate ratio size
    many much minimum maximum range score threshold level date day week month year time period duration length
    frequency age cost name place location type item detail text example word unit blank unknown tbd tbc
    insert add enter specify state give fill confirm determine determined decided exact expected approximate estimated
    عدد رقم قيمة نسبة مئوية مقدار كمية حجم معدل مجموع إجمالي حد أدنى أقصى درجة مستوى تاريخ يوم أسبوع شهر سنة عام وقت
    زمن فترة مدة عمر تكلفة مبلغ اسم مكان نوع تفاصيل نص مثال وحدة فراغ كم س ص ن أدخل أضف اذكر حدد يحدد تحدد لاحقا متوقع
    """)
)
_RECURS = re.compile(r"your own pilot|ان وجد")  # These wordings mean something different each time.
_THE_AUTHORS = re.compile(r"\byour?\b")  # "Your name" or "your time" means the same everywhere.


def identity(description: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|[<>=≤≥+%]", text.fold(markup.unescape(description))))


def asks_for_a_source(description: str) -> bool:
    return bool(_ASKS_FOR_A_SOURCE.search(identity(description)))


def is_general(description: str) -> bool:
    """Whether only its sentence tells what it stands for, as with [[number]]."""
    named = identity(description)
    return bool(_RECURS.search(named)) or (set(text.terms(named)) <= _KINDS and not _THE_AUTHORS.search(named))

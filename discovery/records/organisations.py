"""Tells an organisation's name from a person's, by its words."""

import re

WORD = re.compile(
    r"\b(organi[sz]ation|universit(y|é|ät)|institute?s?|association|society|committee|consortium|group|ministry|"
    r"council|agency|department|cent(er|re)s?|collaborat\w+|foundation|nations|bank|commission|team|network|academ(y|ies)|"
    r"bureau|office|authority|investigators|corporation|programme|federation|union|college|inc|ltd|task force|"
    r"administration|partnership|alliance|coalition|initiative|laboratory|secretariat|directorate|government|"
    r"international|national|parliament|observatory|unesco|unicef|oecd|llc|gmbh|minist[eè]re|institut)\b"
    r"|^(ال)?(منظمة|وزارة|جامعة|مركز|هيئة|معهد|جمعية|مجلس|مؤسسة|لجنة|[أا]مم|بنك|مجمع|مكتب|اتحاد|رابطة|[إا]دارة|كلية|"
    r"صندوق|وكالة|جهاز|ديوان|برنامج|شركة|قسم|فريق|مجموعة|دار|شبكة|نقابة|منتدى|مصلحة|دائرة|[أا]مانة|عمادة|[أا]كاديمية|"
    r"مديرية|سلطة|مكتبة|مدرسة|مختبر|مخبر|وحدة|شعبة|رئاسة|محكمة|مفوضية|مرصد|حكومة|غرفة|مشروع|نخبة من)\s",
    re.IGNORECASE,
)
# Words that are also family names mark a group only in a name of three words or more.
_LONGER = re.compile(
    r"^(?:[A-Z][^\s,.]+ (?:(?:and|&) )?){2,}(?:Trust|Panel|Fund|Services?|School|Hospital|Library|Museum|Company|Watch|"
    r"Project|Program|Study|Trial|Survey|Unit|Forum|Club|League|Press|Police|Statistics|Health|Research|Lab)$"
    r"|^(?:[A-Z][^\s,.]+ (?:(?:and|&) )?)+(?:of|for|on|the) (?:the )?[A-Z][^,]+$"
    r"|^(?:Public|World|European|American|British|Royal|Federal|Global|Supreme|Advisory)(?: [A-Z][a-z]+){2,}$"
    r"|(?:Advisory|Review|Standards|Editorial|Supreme|High|Constitutional) (?:Board|Court)$"
)


def is_one(written: str) -> bool:
    return bool(WORD.search(written) or _LONGER.search(written[:1000]))

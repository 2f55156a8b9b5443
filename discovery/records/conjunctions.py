"""Tells the Arabic "and", which is written joined to the next name, from a و that is the name's own first letter."""

import re

from shamra import text

# The names that begin with و. They are few enough to list, unlike the names that do not.
_NAMES_WITH_WAW = frozenset(
    text.words("""وائل وابل واثق واثقة واجد واجدة واحد وادي وارث وارد وازن واسيني واصف واصل واضح واعد وافد وافي وافية
    واقد واكد واكيم والي وانيس واهب وئام وتين وثاب وثيق وثيقة وجد وجدان وجدي وجنات وجيد وجيدة وجيه وجيهة وحش وحيد وحيدة
    وحيدي ود وداد وداعة ودود وديان وديع وديعة وراد وراق ورد وردان ورداني وردة وردي وردية ورغي ورقاء ورقة ورود وريا وريدة
    وريكات وزان وزاني وزنة وزير وزيرة وزيري وسام وسامة وسمي وسمية وسن وسناء وسيل وسيلة وسيم وسيمة وشاح وصال وصفي وصفية
    وصيف وضاء وضاح وضاحة وضحاء وضحة وضحى وطبان وطفاء وطفة وطن وعد وعود وفا وفاء وفائي وفاق وفقي وفي وفية وفيق وفيقة وقار
    وقاص وقيع وكيع وكيل ولاء ولد ولهان ولي وليام وليد وليدة وليم وميض وناس وناسة ونوس ونيس ونيسة وهاب وهابي وهاج وهب
    وهبان وهبة وهبي وهج وهدان وهران وهيب وهيبة ويس ويصا ويليام""")
)
_AMBIGUOUS = frozenset(text.words("وهبة وسمية وسناء"))  # Also "and" before هبة, سمية or سناء.
_WITH_ARTICLE = frozenset(
    text.words("""الدكتور الدكتورة الأستاذ الأستاذة الشيخ السيد الحسن الحسين الطيب الطاهر الصادق الهادي البشير الأمين
    الزهراء الزبير الفاتح المهدي المختار المعتصم المعتز النور الوليد الحبيب السعيد العربي البراء الحارث العنود
    الجوهرة""")
)


def may_join(word: str, before: str, *, family_first: bool) -> bool:
    """Whether the word reads as "and" with the start of a name. `before` is the word that it follows."""
    found = text.words(word)
    if not found or not found[0].startswith("و") or (len(found[0]) < 3 and not re.match(r"و[دأ][./]", word)):
        return False
    first = found[0]
    if first in _NAMES_WITH_WAW:
        return first in _AMBIGUOUS and before.startswith("ال")  # After a family name.
    # Otherwise it is a noun in a group's name, as in «الرصد والتقييم».
    return not first.startswith("وال") or family_first or first[1:] in _WITH_ARTICLE


def surely_joins(word: str) -> bool:
    """Whether the word's و must mean "and", because no name begins with these letters."""
    return bool(re.match("و(?:$|[وأإآ]|عبد|محم|د[./])", word))


def without_it(written: str) -> str:
    """Removes the leading و, and any vowel mark on it."""
    return re.sub("^و[\u064b-\u0652]?", "", written)

"""Reads dates, Gregorian and Hijri, as files and people write them."""

import re

from shamra import text

HIJRI_YEARS = range(1200, 1500)  # Nothing in a research library was printed in these Gregorian years.
IN_PRESS = re.compile(r"in.?press|forthcoming|to appear|sous presse|قيد ال(?:نشر|طبع)|تحت الطبع|مقبول للنشر", re.I)
UNDATED = re.compile(r"n\.? ?d\.?|submitted|د\.? ?ت\.?|بدون تاريخ", re.I)
# Each month in English, French, and the Arabic of Egypt and the Gulf, the Levant, Algeria and Tunisia, and Morocco.
_MONTHS = """january jan janvier, يناير, كانون الثاني, جانفي; february feb fevrier, فبراير, شباط, فيفري;
    march mar mars, مارس, آذار; april apr avril, أبريل, نيسان, أفريل; may mai, مايو, أيار, ماي;
    june jun juin, يونيو, يونيه, حزيران, جوان; july jul juillet, يوليو, يوليه, تموز, جويلية, يوليوز;
    august aug aout, أغسطس, آب, أوت, غشت; september sep sept septembre, سبتمبر, أيلول, شتنبر;
    october oct octobre, أكتوبر, تشرين الأول; november nov novembre, نوفمبر, تشرين الثاني, نونبر;
    december dec decembre, ديسمبر, كانون الأول, دجنبر"""
_HIJRI_MONTHS = """محرم; صفر; ربيع الأول; ربيع الآخر, ربيع الثاني; جمادى الأولى, جمادى الأول;
    جمادى الآخرة, جمادى الثانية, جمادى الثاني; رجب; شعبان; رمضان; شوال; ذو القعدة, ذي القعدة; ذو الحجة, ذي الحجة"""


def _numbered(months: str) -> dict[str, int]:
    return {
        text.normalise(name): number
        for number, month in enumerate(months.split(";"), start=1)
        for names in month.split(",")
        for name in ([names] if text.is_arabic(names) else names.split())
    }


_NUMBERS = {False: _numbered(_MONTHS), True: _numbered(_HIJRI_MONTHS)}
_NAMED = {
    hijri: re.compile(rf"(?:\b(\d\d?)(?:st|nd|rd|th|er)? )?\b({'|'.join(names)})\b(?: (\d\d?)(?:st|nd|rd|th)?\b)?")
    for hijri, names in _NUMBERS.items()
}


def years(written: str) -> tuple[int | None, int | None]:
    """The Gregorian year, and the Hijri one if that is what was written."""
    # A year may also be written 2,019, as a spreadsheet shows it, or within a date such as 20190304.
    digits = re.sub(r"\b([12])[,٬. \u202f\xa0](\d{3})\b", r"\1\2", text.western_digits(written))
    found = [int(year) for year in re.findall(r"(?<!\d)([12]\d{3})(?:[01]\d[0-3]\d)?(?!\d)", digits)]
    hijri = next((year for year in found if year in HIJRI_YEARS), None)
    gregorian = next((year for year in found if HIJRI_YEARS.stop <= year <= 2100), None)
    if hijri and not gregorian:
        gregorian = int(hijri * 0.970224 + 622.06)  # The year in which the middle of the Hijri one falls.
    return gregorian, hijri


def gregorian_span(hijri: int) -> tuple[int, int]:
    """The years in which a Hijri year starts and ends."""
    return int(hijri * 0.970224 + 621.5774), int((hijri + 1) * 0.970224 + 621.5774)


def month_and_day(written: str, year: int | None, *, day_first: bool = False) -> tuple[int | None, int | None]:
    """Of the date in that year. 03/04/2020 gives neither, unless the day is known to come first, as in Arabic."""
    written = text.western_digits(written[:200]).replace("\u200f", "")
    month: int | None = None
    day: int | None = None
    if not year or len(written) <= 4 or years(written)[year in HIJRI_YEARS] not in (None, year):
        return None, None
    if found := re.search(rf"(?<!\d){year}(?:[-/.](\d\d?)(?:[-/.](\d\d?))?|(\d\d)(\d\d))(?!\d)", written):
        month, day = (int(part) if part else None for part in (found[1] or found[3], found[2] or found[4]))
        if re.fullmatch(rf"{year}/{year % 100 + 1:02}", written.strip()):  # An academic year.
            month = None
    elif found := re.search(rf"(?<!\d)(\d\d?)[-/.](\d\d?)[-/.]{year}(?!\d)", written):
        one, other = int(found[1]), int(found[2])
        if day_first or one == other or max(one, other) > 12:
            day, month = (other, one) if other > 12 else (one, other)
    elif found := _NAMED[year in HIJRI_YEARS].search(text.normalise(written)):
        month, day = _NUMBERS[year in HIJRI_YEARS][found[2]], int(found[1] or found[3] or 0)
    if not month or month > 12:
        return None, None
    return month, day if day and day <= 31 else None


def is_a_month(written: str) -> bool:
    return text.normalise(written) in _NUMBERS[False]


def iso(year: int | None, month: int | None = None, day: int | None = None) -> str:
    """2000, 2000-03 or 2000-03-08."""
    return "-".join([str(year), *(f"{part:02}" for part in (month, day) if part)]) if year else ""


def as_iso(written: str, *, day_first: bool = False) -> str:
    """In the calendar that it was written in, or "" if it holds no year."""
    year, hijri = years(written)
    return iso(hijri or year, *month_and_day(written, hijri or year, day_first=day_first))

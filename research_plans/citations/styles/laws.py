"""Arabic statutes and court rulings. They are worded so in every style, since CSL's styles know only Western law."""

import re
from collections.abc import Iterable

from discovery.values import HIJRI_YEARS, LEGAL_TYPES, Record
from research_plans.citations.styles import parts
from research_plans.citations.styles.parts import ARABIC, ARABIC_WORDS, Span, listed
from shamra import text

WORDS = ARABIC_WORDS["notes"]
_RANKS = {text.normalise(kind): at for at, kinds in enumerate(WORDS["ranks"]) for kind in kinds.split(", ")}
_SUBJECT = re.compile(
    r"(?:ال)?(?:متعلق|متضمن|محدد|معدل|خاص|قاضي|منظم)ة? |[يت](?:تعلق|تضمن|حدد|عدل|نظم) |بشأن |في شأن |بإصدار |بتنفيذ "
)


def is_arabic_law(record: Record) -> bool:
    return record.language == "ar" and record.type in LEGAL_TYPES


def sentence(pieces: Iterable[str | list[Span]]) -> list[Span]:
    """Joins the pieces that are not empty with Arabic commas."""
    spans: list[Span] = []
    for piece in pieces:
        own = [Span(piece)] if isinstance(piece, str) else piece
        spans += [Span(ARABIC.comma * bool(spans)), *own] if parts.plain(own) else []
    return parts.joined(spans)


def with_stop(spans: list[Span]) -> list[Span]:
    return parts.joined([*spans, Span("" if parts.plain(spans).endswith((".", "؟", "!")) else ".")])


def day_of(year: int | None, month: int | None = None, day: int | None = None) -> str:
    if not year:
        return ""
    names, era = (WORDS["hijri_months"], ARABIC.hijri) if year in HIJRI_YEARS else (WORDS["months"], "")
    return listed(" ", str(day or ""), names[month - 1] if month else "", f"{year}{era}")


def day_in(iso: str) -> str:
    return day_of(*map(int, iso.split("-"))) if iso else ""


def labelled(word: str, value: str) -> str:
    return value and f"{WORDS[word]} {value}"


def address(record: Record) -> list[Span]:
    return [Span(f"{WORDS['available']}: "), Span(record.link, link=record.link)] if record.link else []


def entry(record: Record) -> list[Span]:
    return with_stop(in_full(record))


def in_full(record: Record, page: str = "") -> list[Span]:
    """Without `page`, the pages are the work's own."""
    year, pages = record.hijri_year or record.year, page or labelled("page", record.pages.replace("-", "–"))
    numbering = labelled("volume", record.volume), labelled("issue", record.issue)
    if record.type == "ruling":
        date = labelled("decided" if record.month else "enacted_in_year", day_of(year, record.month, record.day))
        decision = listed(" ", record.genre or WORDS["ruling"], labelled("number", record.number), date)
        named = "" if _only_repeats_the_number(record) else f"«{record.title}»"
        report = sentence([[Span(record.venue, italic=True)], *numbering, day_in(record.venue_date), pages])
        return sentence([record.authority, record.division, decision, named, report, address(record)])
    name, subject = _name_and_subject(record)
    enacted = WORDS["enacted"][_is_feminine(name)] if record.month else WORDS["enacted_in_year"]
    is_dated = not year or (str(year) in text.western_digits(name) and not record.month)
    date = "" if is_dated else f"{enacted} {day_of(year, record.month, record.day)}"
    issued = labelled("issued", day_in(record.venue_date)) if "-" in record.venue_date else day_in(record.venue_date)
    source = record.venue, *numbering, issued
    return sentence([listed(" ", name, date), subject, record.authority, *source, pages, address(record)])


def short_name(record: Record) -> str:
    if record.type == "statute":
        return _name_and_subject(record)[0]
    decision = listed(" ", record.genre or WORDS["ruling"], labelled("number", record.number))
    return listed(ARABIC.comma, record.authority, decision if record.number else record.title)


def distinct_name(record: Record, others: Iterable[Record]) -> str:
    """Many countries number their laws anew each year."""
    name = short_name(record)
    is_shared = any(is_arabic_law(other) and short_name(other) == name for other in others)
    return listed(" ", name, labelled("enacted_in_year", day_of(record.hijri_year or record.year)) * is_shared)


def _only_repeats_the_number(record: Record) -> bool:
    known = text.vocabulary(f"{record.genre} {record.number} {record.authority} {record.year} قرار حكم قانون رقم")
    return bool(record.number) and text.vocabulary(record.title) <= known


def _name_and_subject(record: Record) -> tuple[str, str]:
    """A statute's title may be its whole name, a name without its number, or only its subject."""
    title, number = record.title.rstrip("."), labelled("number", record.number)
    if not number or (record.number in text.western_digits(title) and not _only_repeats_the_number(record)):
        name, _gap, subject = re.sub(rf"(?<=\d)،? (?={_SUBJECT.pattern})", "\n", title, count=1).partition("\n")
        return name, subject
    kind = _definite(record.genre or WORDS["statute"])
    if _only_repeats_the_number(record):
        return f"{kind} {number}", ""
    if _SUBJECT.match(title):
        return f"{kind} {number}", title
    if _rank(title) is not None:
        return f"{title} {number}", ""
    return f"{kind} {number}", WORDS["concerning"][_is_feminine(kind)].rstrip("ـ") + title


def _definite(kind: str) -> str:
    """مرسوم تنفيذي becomes المرسوم التنفيذي. A noun that is bound to the next, as in قرار مجلس الوزراء, stays."""
    words = kind.split()
    if any(word.startswith("ال") for word in words):
        return kind
    return " ".join(
        f"ال{word}" if not at or re.search("ية?$|^(?:شريف|مشترك)$", word) else word for at, word in enumerate(words)
    )


def _is_feminine(name: str) -> bool:
    return name.partition(" ")[0].endswith("ة")


def _rank(name: str) -> int | None:
    words = [word.removeprefix("ال") for word in text.words(name)[:2]]
    return next((_RANKS[start] for start in (" ".join(words), "".join(words[:1])) if start in _RANKS), None)


def order(record: Record) -> tuple[int, int, int, int]:
    """Legislation from the constitution down, and then by date. Rulings by date."""
    ranks = (_rank(name) for name in (record.genre, record.title) if record.type == "statute")
    rank = next((rank for rank in ranks if rank is not None), _RANKS[WORDS["statute"]])
    return rank, record.year or 0, record.month or 0, record.day or 0

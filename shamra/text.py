"""Arabic and English text: cleaning, folding, stemming and splitting.

The embedded index stores these stems, so a change to `terms` needs a migration like discovery's 0004.
"""

import re
import threading
import unicodedata
from functools import lru_cache
from itertools import chain

import Stemmer

ARABIC_LETTERS = "\u0621-\u063f\u0641-\u064a\u0671-\u06d3"
WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f\u064b-\u065f\u0670])*")
FORMULA = re.compile(r"'*[=+\-@＝＋－＠\t\r]")  # What a spreadsheet would run.

_ARABIC = re.compile(f"[{ARABIC_LETTERS}\ufb50-\ufdff\ufe70-\ufefc]")
# Colour codes, controls, lone surrogates, direction overrides and private use. Joiners and marks carry meaning.
_UNPRINTABLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u00ad\u200b\u202a-\u202e\u2066-\u2069"
    "\ud800-\udfff\ue000-\uf8ff\ufeff\ufffe\uffff]"
)
_LINE_BREAK = re.compile("\r\n|[\r\x0b\x0c\x1c-\x1f\x85\u2028\u2029]")
_MARKS = re.compile("[\u0300-\u036f\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed]")
_DIGITS = str.maketrans("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹０１２３４５６７８９", "0123456789" * 3)
# The letters of Persian and Urdu keyboards, Latin letters that have no decomposition, and romanised hamza and ayn.
_LETTERS = str.maketrans("ٱةىیکہھۃەےڪںøłđðħıŧ", "اهييكههههيكنolddhit", "ʿʾʻʽ") | str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th", "ʼ": "'"}
)
_BESIDE_A_DIGIT = re.compile(r"(?<=\d)(?=[²³¹⁰⁴-⁹₀-₉¼-¾⅐-⅞])")  # Folding must not make 105 of 10⁵.
# As in Qur'an and Shari'a, and not in teacher's, l'école or qu'il.
_ROMANISED_STOP = re.compile(r"(?<=[a-z]{2})(?<!qu)(?<!ll)['’‘`](?=[a-z])(?!(?:s|t|re|ve|ll|d|m)\b)")
# Compound names are written both joined and apart, so they are always read apart: عبد الرحمن, أبو بكر, نور الدين.
_JOINED_NAME = re.compile(
    r"(?<=عبد)(?=ال\w\w)|(?<=\bابو)(?=\w{3})|(?<=\w{3})(?<!الو)(?=ال(?:دين|له)\b)|(?<=\bعز)(?=ال)"
)

_CLITICS = ("وبال", "وكال", "فبال", "ولل", "فلل", "وال", "بال", "كال", "فال", "لل", "ال")
_PREPOSITIONS = {"ب": 3, "ل": 3, "ك": 4}  # Each is taken only from a stem that is longer than this.
_SUFFIXES = ("هما", "ها", "هم", "ان", "ات", "ون", "ين", "يه", "ه", "ي", "ا")

# The splitter is our own: pysbd takes one language at a time, and cuts mixed text at titles such as «د.».
_SENTENCE_END = re.compile(
    rf"""(?<![.!?؟])[.!?؟]++["”»')\]]*+\s+ | \n+
    | (?<=[a-z]{{3}})\.(?=[A-Z][a-z]) | (?<=[{ARABIC_LETTERS}]{{3}})\.(?=[{ARABIC_LETTERS}]{{2}})""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(
    rf"(?:^|[\s(.])(?:[A-Z]|[{ARABIC_LETTERS}]|al|e\.g|i\.e|vs|cf|ca|pp?|[Ff]ig|[Nn]o|Dr|Prof|St|spp?|approx)$"
)

_english = Stemmer.Stemmer("english")
_english_lock = threading.Lock()  # A Stemmer keeps state between calls.
# In right-to-left text a range would read backwards, and a percentage would lose its sign to the other side.
FIGURES = re.compile(r"(?<![\w.,])\d[\d.,]*(?:(?:[-–]\d[\d.,]*(?<=\d))+%?|%)")


def clean(text: str) -> str:
    """The text without characters that cannot be shown or stored, and with plain line ends."""
    return printable(text).strip()


def printable(text: str) -> str:
    return text if text.isprintable() else _UNPRINTABLE.sub("", _LINE_BREAK.sub("\n", text))


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def western_digits(text: str) -> str:
    return text if text.isascii() else text.translate(_DIGITS)


def fold(text: str) -> str:
    """One spelling for matching: no case, accents, diacritics, tatweel or hamza seats."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", _BESIDE_A_DIGIT.sub(" ", text)).casefold())
    return western_digits(_MARKS.sub("", decomposed)).translate(_LETTERS)


def words(text: str) -> list[str]:
    """The folded words of a text."""
    folded = fold(text)
    if not folded.isascii():
        folded = _ROMANISED_STOP.sub("", _JOINED_NAME.sub(" ", folded))
    elif "'" in folded or "`" in folded:
        folded = _ROMANISED_STOP.sub("", folded)
    return WORD.findall(folded)


def normalise(text: str) -> str:
    return " ".join(words(text))


STOP_WORDS = frozenset(
    words("""
    a about above after again all also am among an and any are as at be because been before being below between both
    but by can could did do does doing during each few for from further had has have having he her here hers him his
    how however i if in into is it its itself may me might more most much must my no nor not of on once only onto or
    other our out over own s same shall she should so some such t than that the their them then there therefore these
    they this those through thus to too toward towards under until up upon us versus very via vs was we were what when
    where whereas whether which while who whom whose why will with within without would yet you your
    في من إلى على عن مع بين لدى عند حول نحو ضد دون خلال عبر ضمن منذ حتى قبل بعد فوق تحت أمام وفق حسب تجاه و أو أم ثم بل
    لكن أن أنه أنها لأن بأن إذا إذ لو لا لم لن ما ماذا لماذا هل كيف أين متى أي قد لقد كما مما بما لما فيما حيث كل بعض
    غير هو هي هم هن هما نحن أنا هذا هذه ذلك تلك هؤلاء هذين هاتين بهذا لهذا لهذه بهذه لذلك بذلك كذلك هنا هناك الذي التي
    الذين اللذين اللتين كان كانت يكون تكون ليس ليست تم يتم له لها لهم به بها فيه فيها منه منها عليه عليها إليه إليها
    عنه عنها أيضا فقط جدا أكثر ذات ذو سوف كذا لذا أما إما إلا بينما عندما سواء أجل مثل
    """)
)


def is_stop_word(word: str) -> bool:
    """Whether a folded word carries no subject, also behind the Arabic conjunctions."""
    return word in STOP_WORDS or (word[0] in "وف" and word[1:] in STOP_WORDS and word != "فهم")


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """The stem of a folded word."""
    if _ARABIC.match(word):
        return _arabic_stem(word)
    with _english_lock:
        return str(_english.stemWord(word))


def _arabic_stem(word: str) -> str:
    for clitic in _CLITICS:
        if word.startswith(clitic) and len(word) - len(clitic) >= 2:
            word = word.removeprefix(clitic)
            break
    # Nothing tells the ب of بمكتبات from that of برنامج. So a word's own letter goes too, also after the article,
    # and برنامج, البرنامج and لبرنامج get one stem.
    while (word.startswith("و") and len(word) > 3) or len(_without_suffixes(word)) > _PREPOSITIONS.get(word[0], 99):
        word = word[1:]
    return _without_suffixes(word)


def _without_suffixes(word: str) -> str:
    for suffix in _SUFFIXES:
        if word.endswith(suffix) and len(word) - len(suffix) >= (2 if suffix in ("ه", "ات") else 3):
            word = word.removesuffix(suffix)
    return word


def terms(text: str) -> list[str]:
    """The stems that a text is indexed and searched by."""
    return list(chain.from_iterable(map(_token_terms, text.split())))


@lru_cache(maxsize=200_000)
def _token_terms(token: str) -> tuple[str, ...]:
    return tuple(stem(word) for word in words(token) if not is_stop_word(word))


@lru_cache(maxsize=2048)
def vocabulary(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def is_arabic(word: str) -> bool:
    return bool(_ARABIC.search(word))


def arabic_share(text: str) -> float:
    if text.isascii():
        return 0.0
    found = [word for word in WORD.findall(text) if not word.isdigit()]
    return sum(map(is_arabic, found)) / len(found) if found else 0.0


def language_of(text: str) -> str:
    """`ar` or `en`, by script. Arabic needs no majority, since it often carries Latin terms."""
    return "ar" if arabic_share(text) >= 0.35 else "en"


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, so that a passage can be quoted exactly."""
    cuts = [0]
    for end in _SENTENCE_END.finditer(text):
        abbreviated = end[0][0] == "." and _ABBREVIATION.search(text, max(0, end.start() - 8), end.start())
        if "\n" in end[0] or not (abbreviated or text[end.end() : end.end() + 1].islower()):
            cuts.append(end.end())
    spans = []
    for start, stop in zip(cuts, [*cuts[1:], len(text)], strict=True):
        piece = text[start:stop]
        if piece.strip():
            spans.append((stop - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def count_words(text: str) -> int:
    return sum(1 for token in text.split() if WORD.search(token))


def shorten(text: str, length: int) -> str:
    """At most `length` characters, cut between words."""
    return text if len(text) <= length else text[: length - 1].rsplit(" ", 1)[0] + "…"


def as_cell(value: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell. Importing takes it off again."""
    return f"'{value}" if FORMULA.match(value) else value

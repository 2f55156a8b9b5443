"""The size limits of a record's fields. Whatever is cut ends in an ellipsis, so that readers see the cut."""

from dataclasses import replace
from typing import Any

from discovery.records.names import LONGEST_NAME, Name
from discovery.records.record import ROLES, Record
from shamra import text

# In characters. The largest collaborations list about 15,000 authors.
LONGEST = {"title": 2000, "abstract": 50_000, "authors": 400_000, "keywords": 20_000, "venue": 1000, "publisher": 1000}
LONGEST |= {"volume": 300, "issue": 300, "pages": 300, "source_id": 1000, "doi": 300, "url": 4000}
LONGEST |= {"other_title": LONGEST["title"], "other_abstract": LONGEST["abstract"]}
LONGEST |= {"editors": LONGEST["authors"], "translators": LONGEST["authors"], "title_markup": 4 * LONGEST["title"]}
LONGEST |= dict.fromkeys(("edition", "place", "number", "article_number", "genre", "authority", "division"), 300)
MOST_AUTHORS = 20_000
WHOLE_OR_NOTHING = ("doi", "url", "title_markup")  # These are dropped, not cut: a cut link leads somewhere else.
ELLIPSIS = "…"


def held(record: Record) -> tuple[Record, list[str]]:
    """Returns the record cut to the limits, and the names of the fields that were over them."""
    fitted = {name: _fitted(name, getattr(record, name)) for name in LONGEST if getattr(record, name)}
    cut = {name: value for name, value in fitted.items() if value != getattr(record, name)}
    return replace(record, **cut) if cut else record, list(cut)


def _fitted(name: str, value: Any) -> Any:
    if name in ROLES:
        return _authors(value)
    if name == "keywords":
        return keywords(value)
    return "" if name in WHOLE_OR_NOTHING and len(value) > LONGEST[name] else text.shorten(value, LONGEST[name])


def keywords(words: tuple[str, ...]) -> tuple[str, ...]:
    sizes = list(map(len, words))
    if sum(sizes) <= LONGEST["keywords"]:
        return words
    return (*words[: _how_many_fit(sizes, LONGEST["keywords"] - 1)], ELLIPSIS)


def _authors(names: tuple[Name, ...]) -> tuple[Name, ...]:
    """The last author stays, since citation styles name them after an ellipsis."""
    names = tuple(map(_name, names))
    sizes = [len(name.family) + len(name.given) for name in names]
    if len(names) <= MOST_AUTHORS and sum(sizes) <= LONGEST["authors"]:
        return names
    kept = _how_many_fit(sizes[: MOST_AUTHORS - 2], LONGEST["authors"] - sizes[-1] - 1)
    return (*names[:kept], Name(ELLIPSIS), names[-1])


def _name(name: Name) -> Name:
    if len(name.family) + len(name.given) <= LONGEST_NAME:
        return name
    return Name(text.shorten(name.family, LONGEST_NAME), text.shorten(name.given, LONGEST_NAME), name.suffix)


def _how_many_fit(sizes: list[int], room: int) -> int:
    for count, size in enumerate(sizes):
        if (room := room - size) < 0:
            return count
    return len(sizes)


def size_of(record: Record) -> int:
    """A record's rough size in characters. An author counts as 50, since names are slow to process."""
    listed = 50 * len(record.authors + record.editors + record.translators) + sum(map(len, record.keywords))
    texts = (record.title, record.abstract, record.other_title, record.other_abstract, record.venue)
    return sum(map(len, texts)) + listed

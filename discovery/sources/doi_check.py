"""Asks doi.org whether DOIs exist, and compares the papers with what Crossref and OpenAlex hold under them."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date

from django.db import connection

from discovery.matching.pairs import same_work
from discovery.records.record import DoiCheck, Record
from discovery.sources import doi_org, lookup
from discovery.sources.protocol import SourceError
from shamra import text

PATIENCE = 8  # Seconds for a plan that is waiting to be finished. What has not answered by then is unchecked.


def is_possible() -> bool:
    return lookup.is_possible() or doi_org.is_enabled()


def check(records: Mapping[str, Record], patience: float = PATIENCE) -> dict[str, DoiCheck]:
    answers: dict[str, dict[str, Record | None]] = {key: {} for key in records}
    registered: dict[str, bool] = {}
    deadline = time.monotonic() + patience

    def until_deadline() -> Iterator[tuple[str, str]]:
        return ((key, record.doi) for key, record in records.items() if time.monotonic() < deadline)

    def ask_doi_org() -> None:
        with suppress(SourceError):
            for key, doi in until_deadline():
                registered[key] = doi_org.is_registered(doi)
        connection.close()

    def ask(label: str) -> None:
        lookups = lookup.Lookups()
        for key, doi in until_deadline():
            answers[key].update(lookups.in_source(label, doi))
        connection.close()

    threads = [threading.Thread(target=ask_doi_org, daemon=True)] if doi_org.is_enabled() else []
    threads += [threading.Thread(target=ask, args=[label], daemon=True) for label in lookup.labels()]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(deadline - time.monotonic())
    return {key: judge(records[key], registered.get(key), dict(answers[key]), len(threads)) for key in records}


def judge(record: Record, registered: bool | None, answers: Mapping[str, Record | None], asked: int) -> DoiCheck:
    """`registered` is doi.org's answer, if it gave one. `asked` is the number of services that were asked.

    `answers` has None from a source that does not know the DOI, and nothing from one that failed.
    """
    answered = [doi_org.LABEL] * (registered is not None) + sorted(answers)
    found = [(theirs, _describes(record, theirs)) for theirs in answers.values() if theirs]
    same, other = [theirs for theirs, fits in found if fits], [theirs for theirs, fits in found if fits is False]
    status, detail = "unchecked", ""
    if any(theirs.retracted for theirs in same):
        status = "retracted"
    elif registered is False and not answers.get("Crossref"):  # OpenAlex also holds DOIs that were never registered.
        status, answered = "not_found", [doi_org.LABEL]
    elif same:
        status = "confirmed"
    elif other:
        named = [*(author.family for author in other[0].creators[:1]), other[0].year, other[0].title]
        status, detail = "mismatch", text.shorten(", ".join(str(part) for part in named if part), 300)
    elif len(answered) == asked:
        status = "registered" if registered or found else "not_found"
    return DoiCheck(status, answered, detail, date.today().isoformat())


def _describes(ours: Record, theirs: Record) -> bool | None:
    """Whether the registry's record is of our paper, or None if that cannot be told."""
    # Online and print dates differ by a year or two, and OpenAlex's dates can be far out.
    years_agree = abs(ours.year - theirs.year) <= 2 if ours.year and theirs.year else None
    if years_agree is False:
        if theirs.source != "openalex":
            return False
        years_agree = None
    if text.language_of(ours.title) != text.language_of(theirs.title):  # Arabic journals often register in English.
        return years_agree
    mine, other = text.vocabulary(ours.title), text.vocabulary(theirs.title)
    names = [{word for name in r.creators for word in text.words(str(name)) if len(word) > 2} for r in (ours, theirs)]
    comparable = all(names) and len({text.is_arabic(next(iter(words))) for words in names}) == 1
    if comparable and not names[0] & names[1]:
        return False
    return same_work(ours, theirs) or len(mine & other) >= 0.8 * max(1, min(len(mine), len(other)))

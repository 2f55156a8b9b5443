"""Compares cited papers with what Crossref and OpenAlex hold under their DOIs."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import date, timedelta

from django.db import connection

from discovery.dedupe import same_work
from discovery.records import Record
from discovery.sources import lookup
from research_plans.models import Evidence, Project
from research_plans.values import DoiCheck, Study
from shamra import text

PATIENCE = 8  # Seconds for a plan that is waiting to be finished. What has not answered by then is unchecked.
FRESH_FOR = timedelta(days=1)


def due(project: Project, cited: Sequence[str]) -> list[Study]:
    def is_due(evidence: Evidence) -> bool:
        if evidence.doi_status == "no_doi" or evidence.record["fictional"]:
            return False
        checked = date.fromisoformat(evidence.doi_check["date"]) if evidence.doi_check else date.min
        return evidence.doi_status == "unchecked" or date.today() - checked >= FRESH_FOR

    return [e.study for e in project.evidence.filter(key__in=cited) if is_due(e)] if lookup.is_possible() else []


def check(studies: Sequence[Study], patience: float = PATIENCE) -> dict[str, DoiCheck]:
    answers: dict[str, dict[str, Record | None]] = {study.key: {} for study in studies}
    given_up = threading.Event()

    def ask(label: str) -> None:
        lookups = lookup.Lookups()
        for study in studies:
            if not given_up.is_set():
                answers[study.key].update(lookups.in_source(label, study.record.doi))
        connection.close()

    threads = [threading.Thread(target=ask, args=[label], daemon=True) for label in lookup.labels()]
    timer = threading.Timer(patience, given_up.set)
    timer.daemon = True
    for thread in (*threads, timer):
        thread.start()
    for thread in threads:
        while thread.is_alive() and not given_up.is_set():
            thread.join(0.05)
    timer.cancel()
    return {study.key: judge(study.record, dict(answers[study.key]), len(threads)) for study in studies}


def judge(record: Record, answers: Mapping[str, Record | None], asked: int) -> DoiCheck:
    """`answers` has None from a source that does not know the DOI, and nothing from one that failed."""
    found = [theirs for theirs in answers.values() if theirs]
    same = [theirs for theirs in found if _describes(record, theirs)]
    status, detail = "not_found" if len(answers) == asked else "unchecked", ""
    if same:
        status = "retracted" if any(theirs.retracted for theirs in same) else "confirmed"
    elif found:
        named = [*(author.family for author in found[0].authors[:1]), found[0].year, found[0].title]
        status, detail = "mismatch", text.shorten(", ".join(str(part) for part in named if part), 300)
    return DoiCheck(status, sorted(answers), detail, date.today().isoformat())


def _describes(ours: Record, theirs: Record) -> bool:
    """Online and print dates differ by a year or two, and an Arabic journal often registers an English title."""
    if ours.year and theirs.year and abs(ours.year - theirs.year) > 2:
        return False
    if text.language_of(ours.title) != text.language_of(theirs.title):
        return bool(ours.year and theirs.year)
    mine, other = text.vocabulary(ours.title), text.vocabulary(theirs.title)
    names = [
        {word for author in r.authors for word in text.words(str(author)) if len(word) > 2} for r in (ours, theirs)
    ]
    comparable = all(names) and len({text.is_arabic(next(iter(words))) for words in names}) == 1
    if comparable and not names[0] & names[1]:
        return False
    return same_work(ours, theirs) or len(mine & other) >= 0.8 * max(1, min(len(mine), len(other)))


def store(project: Project, results: Mapping[str, DoiCheck]) -> None:
    for key, result in results.items():
        evidence = project.evidence.filter(key=key)
        # An outage does not undo what was learnt before it.
        (evidence.filter(doi_check__isnull=True) if result.status == "unchecked" else evidence).update(
            doi_check=asdict(result)
        )
    project.touch()

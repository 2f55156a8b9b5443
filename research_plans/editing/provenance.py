"""Who first wrote each sentence and each run of three words in a plan.

Each version is read once, and the hashes of what was new in it are stored. Call none of this inside a transaction.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from numpy.typing import NDArray

from research_plans import limits
from research_plans.citations import markup
from research_plans.models import Project, Provenance, Section, SectionVersion
from shamra import text
from shamra.batches import in_groups
from shamra.database import locks

Writer = SectionVersion.Writer
Hashes = NDArray[np.int64]
_SIEVE = 2**20


def new_sentences(section: Section, sentences: Sequence[str]) -> list[str]:
    """The sentences that no version of the section has."""
    known = _among(_hashes(sentences), _read(_rows(section.project).filter(section=section), "sentences"))
    return [sentence for sentence, is_known in zip(sentences, known, strict=True) if not is_known]


def typed_sentences(project: Project, sentences: Sequence[str]) -> list[str]:
    """The sentences that a person once typed, anywhere in the plan."""
    if not _was_typed_in(project):
        return []
    typed = _among(_hashes(sentences), _read(_rows(project).filter(written_by=Writer.PERSON), "sentences"))
    return [sentence for sentence, is_typed in zip(sentences, typed, strict=True) if is_typed]


def typed_lately(project: Project) -> list[str]:
    """The latest sentences and instructions that people typed, up to a section's length. Oldest first."""
    if not _was_typed_in(project):
        return []
    chosen, length = [], 0
    for pk, more in _rows(project).filter(typed_length__gt=0).order_by("-pk").values_list("pk", "typed_length"):
        if length < limits.LONGEST_SECTION:
            chosen.append(pk)
            length += more
    rows = SectionVersion.objects.filter(pk__in=chosen).values_list("own_sentences", "instruction")
    return [line for own, instruction in rows for line in (*own, instruction) if line]


def words_by_writer(project: Project, version_ids: Iterable[int]) -> Counter[str]:
    return sum(map(Counter, _rows(project).filter(pk__in=version_ids).values_list("words", flat=True)), Counter())


def versions_of(project: Project) -> QuerySet[SectionVersion]:
    """The plan's versions, annotated with `typed`: whether a person wrote a sentence in it."""
    typed = _rows(project).filter(pk=OuterRef("pk"), written_by=Writer.PERSON, typed_length__gt=0)
    return SectionVersion.objects.filter(section__project=project).annotate(typed=Exists(typed))


def _was_typed_in(project: Project) -> bool:
    """Whether anyone has typed in the plan. Until then, its run need not compute any provenance."""
    versions = SectionVersion.objects.filter(section__project=project)
    return versions.exclude(instruction="", written_by__in=[Writer.MODEL, Writer.CODE]).exists()


def _rows(project: Project) -> QuerySet[Provenance]:
    """The plan's provenance rows, after computing those that are missing."""
    rows = Provenance.objects.filter(section__project=project)
    unread = SectionVersion.objects.filter(section__project=project, provenance=None)
    if ids := list(unread.values_list("pk", flat=True)):
        runs = {writer: _read(rows.filter(written_by=writer), "runs") for writer in Writer.values}
        # Not `iterator`: under a half-read query, SQLite refuses a write once anyone else has written.
        batches = (SectionVersion.objects.filter(pk__in=some) for some in in_groups(ids, 10))
        for version in chain.from_iterable(batches):
            row = _of(version, runs, _read(rows.filter(section=version.section_id, pk__lt=version.pk), "sentences"))
            with transaction.atomic():
                if locks.rows(Project.objects.filter(pk=project.pk)).values_list("pk"):
                    Provenance.objects.bulk_create([row], ignore_conflicts=True)
    return rows


def _of(version: SectionVersion, earlier_runs: dict[str, Hashes], earlier_sentences: Hashes) -> Provenance:
    """A word is credited to whoever first wrote it in a run of three, and to the model if that could be either.

    Adds the version's new runs to `earlier_runs`.
    """
    words, writer = text.words(markup.without_markers(version.markdown)), version.written_by
    runs = _hashes(" ".join(words[at : at + 3]) for at in range(max(1, len(words) - 2) if words else 0))
    first_by = {name: _among(runs, earlier_runs[name]) for name in Writer.values}
    is_new = ~np.logical_or.reduce(list(first_by.values()))
    first_by[writer] |= is_new
    counts, credited = {}, np.zeros(len(words), dtype=bool)
    for name in Writer.values if words else ():
        reached = np.convolve(first_by[name], [1, 1, 1])[: len(words)] > 0
        counts[name] = int((reached & ~credited).sum())
        credited |= reached
    new_runs = np.unique(runs[is_new])
    earlier_runs[writer] = np.concatenate([earlier_runs[writer], new_runs])
    sentences = _hashes(markup.sentences(version.markdown))
    return Provenance(
        version_id=version.pk,
        section_id=version.section_id,
        written_by=writer,
        typed_length=sum(map(len, [*version.own_sentences, version.instruction])),
        words=counts,
        sentences=sentences[~_among(sentences, earlier_sentences)].tobytes(),
        runs=new_runs.tobytes(),
    )


def _hashes(pieces: Iterable[str]) -> Hashes:
    return np.frombuffer(b"".join(hashlib.blake2b(piece.encode(), digest_size=8).digest() for piece in pieces), "<i8")


def _read(rows: QuerySet[Provenance], column: str) -> Hashes:
    return np.frombuffer(b"".join(rows.values_list(column, flat=True)), "<i8")


def _among(wanted: Hashes, known: Hashes) -> NDArray[np.bool_]:
    """Which of `wanted` are in `known`. That may hold millions, so a bit filter first leaves few enough to sort."""
    sieve = np.zeros(_SIEVE, dtype=bool)
    sieve[wanted & (_SIEVE - 1)] = True
    return np.isin(wanted, known[sieve[known & (_SIEVE - 1)]])

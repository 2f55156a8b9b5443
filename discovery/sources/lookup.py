"""Finds the record of a DOI, in the sources that this installation may call."""

from dataclasses import replace

from django.conf import settings

from discovery.formats.errors import BadFile, BadRecord
from discovery.matching.pairs import same_work
from discovery.records.record import Record
from discovery.sources.crossref import Crossref
from discovery.sources.openalex import OpenAlex
from discovery.sources.protocol import SourceError

SOURCES: dict[str, type[Crossref | OpenAlex]] = {"Crossref": Crossref, "OpenAlex": OpenAlex}


def labels() -> list[str]:
    return [label for label, source in SOURCES.items() if source.name in settings.SHAMRA_SOURCES]


def is_possible() -> bool:
    return bool(labels())


def require_a_source() -> None:
    if not is_possible():
        raise BadFile("no_lookup")


class Lookups:
    """Looks up the DOIs of one list. A source that is down is skipped for the rest of the list."""

    def __init__(self) -> None:
        self.down: set[str] = set()

    def in_source(self, label: str, doi: str) -> dict[str, Record | None]:
        """The source's answer under its label, which is None for an unknown DOI. Empty if it failed."""
        if label in self.down:
            return {}
        try:
            return {label: SOURCES[label]().look_up(doi)}
        except SourceError as error:
            self.down |= set() if error.code in ("rejected", "bad_reply") else {label}
            return {}

    def __call__(self, doi: str) -> Record:
        """Crossref has the publisher's own record. OpenAlex adds abstracts, and DOIs that are registered elsewhere."""
        require_a_source()
        found: Record | None = None
        failed = []
        for label in labels():
            if found and found.abstract:
                break
            if not (answer := self.in_source(label, doi)):
                failed.append(label)
            elif (record := answer[label]) and (not found or same_work(found, record)):
                found = found.filled_from(record) if found else record
        if found:
            return replace(found, source="library", source_id=doi, paper_id="", doi=found.doi or doi)
        if failed:
            raise BadRecord("lookup_failed", doi=doi, source=" / ".join(failed))
        raise BadRecord("doi_unknown", doi=doi)

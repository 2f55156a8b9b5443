"""The report of one file's import: its counts, its errors and how far it has come."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypedDict

from django.utils.translation import gettext as _

from discovery.formats import errors
from shamra import text

MOST_PROBLEMS = 10_000  # The report is stored whole, so further problems are only counted.
MOST_COLUMNS = 1000


class ImportProblem(TypedDict):
    line: int | None
    message: str
    code: str | None


class ImportedFile(TypedDict):
    """An `ImportReport` as the API and the commands give it."""

    file: str
    format: str | None
    read: int
    added: int
    duplicates: int
    ignored_columns: list[str]
    problems: list[ImportProblem]


@dataclass
class ImportReport:
    file: str
    format: str | None = None
    read: int = 0
    added: int = 0
    duplicates: int = 0
    problems: list[dict[str, Any]] = field(default_factory=list)  # `line`, `message`, `code` and `details`.
    possible_duplicates: int = 0
    unlisted_problems: int = 0
    position: int = 0  # How many items have been read, good or bad, out of about `total`.
    total: int = 0
    ignored_columns: list[str] = field(default_factory=list)

    def note_ignored(self, headings: Iterable[str]) -> None:
        shown = (text.shorten(text.one_line(heading[:1000]), 120) for heading in dict.fromkeys(headings))
        self.ignored_columns = list(dict.fromkeys([*self.ignored_columns, *shown]))[:MOST_COLUMNS]

    def note(self, line: int | None, fault: errors.BadRecord | errors.BadFile) -> None:
        if len(self.problems) < MOST_PROBLEMS or line is None:
            self.problems.append({"line": line, "message": str(fault), "code": fault.code, "details": fault.details})
        else:
            self.unlisted_problems += 1

    @property
    def explained(self) -> list[ImportProblem]:
        """The problems in the language of whoever views the report, which may differ from the importer's."""
        listed: list[ImportProblem] = [
            {"line": problem["line"], "message": _message(problem), "code": problem.get("code")}
            for problem in self.problems
        ]
        if self.unlisted_problems:
            more = _("Further problems, not listed: %(count)s") % {"count": self.unlisted_problems}
            listed.append({"line": None, "message": more, "code": "more_problems"})
        return listed

    def as_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ImportedFile.__annotations__} | {"problems": self.explained}


def _message(problem: dict[str, Any]) -> str:
    known = problem.get("code") in errors.MESSAGES
    return errors.explain(problem["code"], problem["details"]) if known else str(problem["message"])

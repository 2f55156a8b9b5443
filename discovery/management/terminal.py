"""What the library's commands share."""

import io
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.utils.translation import gettext as _

from discovery.formats.files import LARGEST_FILE
from discovery.formats.import_report import ImportReport
from discovery.indexes import search, upkeep, vectors
from shamra.commands import ShamraCommand
from shamra.errors import Problem
from shamra.runs.dispatcher import workers_are_alive
from shamra.runs.execution import wait_for

PROBLEMS_SHOWN = 20
PROGRESS_SECONDS = 2


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """A pipe is read into memory, since the readers go through a file more than once."""
    with path.open("rb") as file:
        yield file if file.seekable() else io.BytesIO(file.read(LARGEST_FILE + 1))


class LibraryCommand(ShamraCommand):
    last_progress = 0.0

    def say_progress(self, message: str) -> None:
        self.last_progress = self.last_progress or time.monotonic()
        if time.monotonic() - self.last_progress > PROGRESS_SECONDS:
            self.last_progress = time.monotonic()
            self.say(message)

    def say_problems(self, report: ImportReport) -> None:
        problems = sorted(report.explained, key=lambda problem: problem["line"] is not None)
        for problem in problems[:PROBLEMS_SHOWN]:
            self.say(":".join(str(part) for part in (report.file, problem["line"]) if part) + f": {problem['message']}")
        if (more := len(problems) - PROBLEMS_SHOWN) > 0:
            self.say(_("More problems, listed by --json: %(count)s") % {"count": more})

    def make_searchable(self) -> None:
        """The papers are stored by now, so a failure here is only a warning."""
        try:
            if upkeep.unsent() and (cluster := upkeep.cluster()):
                cluster.catch_up(upkeep.BRIEF_SECONDS)
            if not workers_are_alive():
                self.embed_waiting_papers()
        except Problem as problem:
            self.say(str(problem))

    def embed_waiting_papers(self) -> None:
        """Uses the same run as the workers, so that no paper is paid for twice."""
        while waiting := vectors.waiting().count():
            self.say(_("Papers to embed: %(count)s. If you stop, the work resumes later.") % {"count": waiting})
            if run := upkeep.queue("embed", at_once=True):
                wait_for(run.pk, float("inf"))
            if failure := upkeep.last_failure("embed"):
                code, message = failure.partition(":")[0], search.explain("meaning_stalled", failure)
                raise Problem(code, message, _("Check the SHAMRA_EMBEDDING settings."))

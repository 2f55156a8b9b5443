import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.core.management.base import CommandParser
from django.db import DatabaseError, connection
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from discovery.harvesting import failures, reports, services
from discovery.management.terminal import PROGRESS_SECONDS, LibraryCommand
from discovery.models import Harvest
from shamra.accounts.services import owner
from shamra.database.connections import drop_interrupted_query
from shamra.runs.execution import execute_here, wait_for
from shamra.runs.failures import explained


class Command(LibraryCommand):
    summary = gettext_lazy("Fill the shared library from a journal or a repository, by OAI-PMH.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("url", metavar="URL")
        parser.add_argument("--set", default="", metavar="SET", help=_("only this set, such as one journal of a site"))
        parser.add_argument(
            "--full", action="store_true", help=_("read every record again, and remove those that are no longer listed")
        )
        parser.add_argument("--json", action="store_true", help=_("print the result as JSON"))

    def handle(self, *args: Any, **options: Any) -> None:
        harvest = self.carry_out(services.start(owner(), options["url"], options["set"], full=options["full"]))
        report = reports.as_json(harvest)
        summary = _(
            "%(url)s: read %(read)s, added %(added)s, updated %(updated)s, already there %(duplicates)s, "
            "deleted %(deleted)s, left out %(skipped)s."
        )
        if problem := failures.problem_of(harvest):
            if report["read"]:
                self.say(summary % report)
            elif not (harvest.name or harvest.finished_at or harvest.not_before or harvest.records.exists()):
                services.remove(harvest)  # A mistyped address should not stay on the administrators' page.
            raise problem
        if options["json"]:
            self.print_json(report)
        else:
            self.stdout.write(summary % report)
        for line in (*(f"{one['identifier']}: {one['message']}" for one in report["problems"]), *report["notices"]):
            self.say(line)
        if doubtful := report["possible_duplicates"]:
            self.say(_("Possible duplicates to review on the Library page: %(count)s") % {"count": doubtful})
        self.make_searchable()

    def carry_out(self, harvest: Harvest) -> Harvest:
        """A worker may have the run, and may pass the work on to another."""
        rows = Harvest.objects.filter(pk=harvest.pk).select_related("run")
        try:
            with self.showing_progress(harvest.pk):
                while (current := rows.first()) and current.run and current.is_busy:
                    execute_here(current.run.pk)
                    wait_for(current.run.pk, float("inf"))
        except KeyboardInterrupt:
            drop_interrupted_query()
            services.stop(harvest)
            self.say(_("Stopped. Run the command again to go on from here."))
            raise
        if not (current and current.run):
            raise explained("cancelled")
        return current

    @contextmanager
    def showing_progress(self, harvest_id: int) -> Iterator[None]:
        ended, language = threading.Event(), translation.get_language()

        def watch() -> None:
            said = ""
            with translation.override(language), suppress(DatabaseError, Harvest.DoesNotExist):
                while not ended.wait(PROGRESS_SECONDS):
                    harvest = Harvest.objects.get(pk=harvest_id)
                    line = _("Records read: %(count)s") % {"count": harvest.progress.read}
                    if harvest.is_resting:
                        line = _("The repository has asked for a pause. The harvest will go on by itself.")
                    if line != said and (harvest.progress.read or harvest.is_resting):
                        self.say(said := line)
            connection.close()

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            ended.set()

import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from discovery import demo
from discovery.formats.files import lines_of
from discovery.forms import requests
from discovery.management.terminal import opened
from discovery.models import Search
from discovery.reports import downloads, replies
from discovery.reports.gaps import GapView
from discovery.searches import notices, protocol, services
from discovery.searches.suggestions import suggestions_for
from shamra import text
from shamra.accounts.services import acting_user
from shamra.commands import ShamraCommand, explaining, save
from shamra.database.connections import drop_interrupted_query
from shamra.errors import BadInput
from shamra.runs.execution import execute_here, wait_for
from shamra.runs.failures import problem_of

SHOWN = 20


class Command(ShamraCommand):
    summary = gettext_lazy("Search the literature, rank it and report its gaps.")

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("query", metavar="QUERY")
        add("--years", metavar="2020-2026")
        add(
            "--limit", metavar="N", help=_("the most results (default: 100), or with --preregister the most per source")
        )
        add("--venue", metavar="journal|conference|all")
        add("--sources", metavar="A,B")
        add("--citation-network", action="store_true", default=None, help=_("also follow the citations of the top 10"))
        add("--refine-from", metavar="last|ID", help=_("take the other options from an earlier search"))
        add("--preregister", action="store_true", help=_("a systematic search, with a Boolean query and a protocol"))
        add("--protocol", type=Path, metavar="FILE", help=_("read the protocol from this file, instead of asking"))
        add("--file", type=Path, action="append", default=[], help=_("count this export as a source"))
        add("--out", type=Path, metavar="FOLDER", help=_("save the results and reports here"))
        add("--json", action="store_true", help=_("print the result as JSON"))
        add("--user", metavar="NAME", help=_("act as this user, not the owner"))
        add("--demo", action="store_true", help=_("use fictional records, in a data folder of their own"))

    def handle(self, *args: Any, **options: Any) -> None:
        user = acting_user(options["user"])
        names = ("query", "years", "limit", "venue", "citation_network", "refine_from")
        given = {name: options[name] for name in names}
        if options["sources"] is not None:
            given["sources"] = [name.strip().lower() for name in options["sources"].split(",") if name.strip()]
        if options["protocol"] and not options["preregister"]:
            raise BadInput("invalid_input", _("--protocol needs --preregister."))
        requests.checked(given, systematic=options["preregister"])  # Before anyone types a protocol.
        with explaining():
            stated = self.read_protocol(options["protocol"]) if options["preregister"] else None
            files = [read_source(path) for path in options["file"]]
            if options["out"]:
                options["out"].mkdir(parents=True, exist_ok=True)
        if options["demo"]:
            demo.load()
        search = self.carry_out(requests.start(user, given, stated, files))
        for name in downloads.downloads_of(search) if options["out"] else ():
            save(options["out"] / name, [downloads.DOWNLOADS[name](search).encode()])
        if options["json"]:
            self.print_json(replies.whole(search))
        else:
            self.summarise(search)
        if not search.source_queries.exclude(status="failed", retrieved=0).exists():
            self.say(_("No source could be searched."))
            raise SystemExit(1)

    def read_protocol(self, path: Path | None) -> dict[str, str]:
        if path:
            with opened(path) as file:
                return protocol.from_text("".join(lines_of(file)))
        self.say(_("The protocol is frozen before the search. Separate criteria with semicolons."))
        answers = {}
        for name in protocol.ESSENTIAL:
            self.stderr.write(f"{protocol.FIELDS[name]}: ", style_func=str, ending="")
            self.stderr.flush()
            answer = sys.stdin.readline().strip()
            answers[name] = answer.replace("؛", ";").split(";") if name.endswith("clusion") else [answer]
        return protocol.from_values(answers)

    def carry_out(self, search: Search) -> Search:
        assert search.run_id
        self.say(_("Searching…"))
        try:
            execute_here(search.run_id)
            wait_for(search.run_id, float("inf"))
        except KeyboardInterrupt:
            drop_interrupted_query()
            services.cancel(search)
            raise
        search = Search.objects.get(pk=search.pk)
        for row in search.source_queries.all():
            self.say(" ".join([f"{notices.label(row)}:", notices.outcome(row), *notices.warnings(row)]))
        if search.run and (failure := problem_of(search.run)):
            raise failure
        return search

    def summarise(self, search: Search) -> None:
        self.stdout.write(_("Search %(id)s. Results: %(count)s.") % {"id": search.pk, "count": search.results.count()})
        for hit in search.results[:SHOWN]:
            record = hit.record
            retracted = _("Retracted") if record.retracted else ""
            rank = f"{hit.rank:>3}. {hit.scores['total']:.2f}"
            facts = [rank, record.year, text.shorten(record.title, 100), record.doi, retracted]
            self.stdout.write("  ".join(str(fact) for fact in facts if fact))
            if reason := hit.relevance_reason:
                self.stdout.write(f"{' ' * len(rank)}  {reason}")
        view = GapView(search)
        for title, empty, gaps in view.sections:
            self.stdout.write(f"\n{title}: " + ("; ".join(gap.title for gap in gaps) or empty))
        self.stdout.write("\n".join(["", *view.cautions, *(suggestion.text for suggestion in suggestions_for(search))]))


def read_source(path: Path) -> services.FileSource:
    with opened(path) as file:
        return services.read_source(path.name, file)

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from discovery.formats.errors import BadFile
from discovery.formats.import_report import ImportReport
from discovery.formats.readers import open_file
from discovery.formats.writers import EXPORTS, as_lines
from discovery.management.terminal import LibraryCommand, opened
from discovery.matching.groups import Groups, group
from discovery.matching.merge import merge
from discovery.matching.reasons import DOUBTFUL
from discovery.records.record import Record
from shamra import text
from shamra.commands import explaining, save
from shamra.errors import BadInput

WRITERS = {f".{export.extension}": export.write for export in EXPORTS.values()} | {".jsonl": as_lines}


class Command(LibraryCommand):
    summary = gettext_lazy("Find the duplicates in some files, without touching the library.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--out", type=Path, metavar="FILE", help=_("write one merged record for each work"))
        parser.add_argument("--json", action="store_true", help=_("print the result as JSON"))

    def handle(self, *args: Any, **options: Any) -> None:
        if out := options["out"]:
            check_output(out, options["files"])
        reports = [ImportReport(text.clean(str(path))) for path in options["files"]]
        found = [item for path, report in zip(options["files"], reports, strict=True) for item in read(path, report)]
        for report in reports:
            self.say_problems(report)
        records, places = [record for record, _place in found], [place for _record, place in found]
        names = [record.source_id or place for record, place in found]
        groups = group(records)
        if out:
            merged = (merge([records[at] for at in cluster]) for cluster in groups.clusters)
            save(out, (piece.encode() for piece in WRITERS[out.suffix.lower()](merged)))
        if options["json"]:
            self.print_json(published(groups, names, places, reports))
        else:
            self.summarise(groups, records, names if len(set(names)) == len(names) else places)

    def summarise(self, groups: Groups, records: list[Record], names: list[str]) -> None:
        counts = {"read": len(records), "works": len(groups.clusters), "copies": len(records) - len(groups.clusters)}
        self.stdout.write(_("Records: %(read)s. Distinct works: %(works)s. Duplicates: %(copies)s.") % counts)
        for cluster in (cluster for cluster in groups.clusters if len(cluster) > 1):
            title = text.shorten(records[cluster[0]].title, 80)
            self.stdout.write(f"  {' = '.join(names[at] for at in cluster)}  {title}")
        if groups.possible:
            self.stdout.write(_("Doubtful pairs, which were kept apart: %(count)s") % {"count": len(groups.possible)})
        for one, other, reason in groups.possible:
            self.stdout.write(f"  {names[one]} ? {names[other]}  {text.shorten(records[one].title, 80)}")
            self.stdout.write(f"    {DOUBTFUL[reason]}")


def check_output(out: Path, inputs: list[Path]) -> None:
    if out.suffix.lower() not in WRITERS:
        raise BadInput("invalid_input", _("--out must end in one of: %(endings)s") % {"endings": " ".join(WRITERS)})
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise BadInput("invalid_input", _("--out would overwrite one of the files being read."))


def read(path: Path, report: ImportReport) -> Iterator[tuple[Record, str]]:
    """Yields each record with its file and line. A file without records is an error, as the counts would be wrong."""
    try:
        with explaining(Path(report.file)), opened(path) as file:
            reading = open_file(file)
            report.format = reading.format
            for item in reading.items(0):
                for fault in item.faults:
                    report.note(item.line, fault)
                if item.record:
                    report.read += 1
                    yield item.record, f"{report.file}:{item.line}"
        if not report.read:
            first = f" {report.explained[0]['message']}" if report.problems else ""
            raise BadInput("file_empty", f"{report.file}: {BadFile('file_empty')}{first}")
    except BadFile as fault:
        raise BadInput(fault.code, f"{report.file}: {fault}") from None


def published(groups: Groups, names: list[str], places: list[str], reports: list[ImportReport]) -> dict[str, Any]:
    clusters = [cluster for cluster in groups.clusters if len(cluster) > 1]
    return {
        "clusters": [[names[at] for at in cluster] for cluster in clusters],
        "possible": [[names[one], names[other]] for one, other, _reason in groups.possible],
        "cluster_places": [[places[at] for at in cluster] for cluster in clusters],
        "possible_places": [[places[one], places[other]] for one, other, _reason in groups.possible],
        "cluster_reasons": [
            sorted({groups.reasons[at] for at in cluster if at in groups.reasons}) for cluster in clusters
        ],
        "possible_reasons": [reason for _one, _other, reason in groups.possible],
        "files": [
            {name: report.as_json()[name] for name in ("file", "format", "read", "problems")} for report in reports
        ],
    }

import json
import signal
import threading
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import connection, transaction
from django.http import Http404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from discovery.services import demo
from research_plans import access, services
from research_plans.api.replies import plans as replies
from research_plans.document import notices
from research_plans.exports import formats
from research_plans.exports.extras import Extras
from research_plans.forms.plan_request import GenerateSerializer
from research_plans.models import Project
from research_plans.pipeline import progress
from research_plans.values import Notice
from shamra.accounts.services import acting_user
from shamra.api.errors import invalid_input
from shamra.commands import ShamraCommand, file_problem, save
from shamra.database.connections import drop_interrupted_query
from shamra.errors import BadInput, Problem
from shamra.files import read_text
from shamra.runs import execution, leases


class Command(ShamraCommand):
    summary = gettext_lazy("Write a research plan on a topic.")

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("title", nargs="?", metavar="TITLE", help=_("the research topic"))
        add("--description", metavar="TEXT", help=_("more about the topic"))
        add(
            "--answers",
            type=Path,
            metavar="FILE",
            help=_("a JSON object with any of: population, method, setting, data, duration"),
        )
        add("--language", metavar="ar|en", help=_("the plan's language (default: the title's)"))
        add(
            "--mode",
            metavar="agents|quick|evidence",
            help=_("how to write it (default: agents, or evidence if no model is connected)"),
        )
        add("--template", metavar="standard|arabic-thesis|…")
        add("--optional-sections", metavar="A,B", help=_("which of the template's optional sections to include"))
        add("--style", metavar="NAME", help=_("apa, ieee, vancouver, footnotes, harvard, chicago, mla, or a CSL style"))
        add("--researcher", metavar="male|female", help=_("how an Arabic plan refers to you"))
        add("--cover", action="append", default=[], metavar="FIELD=VALUE", help=_("a field of the cover page"))
        add("--words", metavar="N", help=_("800 to 10,000, without the references (default: the template's)"))
        add("--papers", metavar="N", help=_("5 to 100 papers to rest on (default: 15 for 2,500 words, more if longer)"))
        add("--sources", metavar="A,B", help=_("where to search (default: every enabled source)"))
        add(
            "--out",
            type=Path,
            action="append",
            default=[],
            metavar="FILE",
            help=_("write a .md, .docx, .pdf, .tex, .bib or .ris file"),
        )
        add("--with-statement", action="store_true", help=_("add the statement of AI use to the files"))
        add("--with-claims", action="store_true", help=_("add an appendix of the claims and their passages"))
        add("--fields", choices=["zotero"], help=_("make a Word file's citations Zotero fields"))
        add("--json", action="store_true", help=_("print the result as JSON"))
        add("--retry", type=int, metavar="ID", help=_("finish a failed or cancelled plan, or its failed checks"))
        add("--user", metavar="NAME", help=_("act as this user, not the owner"))
        add("--demo", action="store_true", help=_("use fictional records, in a data folder of their own"))

    def handle(self, *args: Any, **options: Any) -> None:
        for path in options["out"]:
            check_output(path)
        if settings.SHAMRA_DEMO:
            demo.load()
        # Reserved as it is made, or a running server's workers would take it, with their own settings.
        with transaction.atomic():
            project = start(options)
            token = leases.reserve(project.run_id or 0, holder="command")
        project = self.work_on(project, token or "")
        plan = replies.plan(project)
        for warning in plan["warnings"]:
            self.say(_("Warning: %(message)s") % warning)
        if options["json"]:
            self.print_json(plan)
        if plan["status"] != "done":
            self.say(f"{plan.get('message', '')} {plan.get('remediation', '')}")
            self.say(_("What was finished is kept. To go on: shamra plan --retry %(id)s") % plan)
            raise SystemExit(1)
        if plan["unchecked"]:
            self.say(_("To finish the check: shamra plan --retry %(id)s") % plan)
        # A .bib that is there already may be the user's own.
        beside = (path.with_suffix(".bib") for path in options["out"] if path.suffix.lower() == ".tex")
        extras = Extras(options["with_statement"], options["with_claims"], bool(options["fields"]))
        for path in dict.fromkeys([*options["out"], *(path for path in beside if not path.exists())]):
            self.write_file(path, formats.content(project, path.suffix.lower()[1:], extras))
        if not options["json"] and not options["out"]:
            self.stdout.write(plan["research_plan"])

    def work_on(self, project: Project, token: str) -> Project:
        failures: list[Exception] = []

        def work() -> None:
            try:
                execution.execute(project.run_id or 0, token)
                execution.wait_for(project.run_id or 0, float("inf"))  # In case a server's worker took over.
            except Exception as error:  # Such as a disk too full to record that the run failed.
                failures.append(error)
            finally:
                connection.close()

        if threading.current_thread() is threading.main_thread():
            # Cancel on SIGTERM too, or a server would later take the run over and pay for it.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        worker = threading.Thread(target=work, daemon=True)
        worker.start()
        shown: set[str] = set()
        try:
            while True:
                worker.join(0.2)
                finished = not worker.is_alive()
                if failures:
                    raise failures[0]
                current = Project.objects.select_related("run").get(pk=project.pk)
                self.show_progress(current, shown)
                if finished:
                    return current
        except KeyboardInterrupt:
            drop_interrupted_query()
            services.cancel(project)
            return Project.objects.get(pk=project.pk)
        except Project.DoesNotExist:
            raise Problem("not_found", _("The plan was deleted.")) from None

    def show_progress(self, project: Project, shown: set[str]) -> None:
        sections = list(project.sections.all())
        lines = [
            f"{s.agent}: {s.task}…" for s in progress.stages_of(project, sections) if s.state in ("active", "done")
        ]
        lines += (
            [str(notices.MESSAGES["model_slowed"])] if project.is_busy and project.run and project.run.slowed else []
        )
        if project.is_busy and project.gap_test and project.gap_test.verdict == "answered":
            lines.append(notices.caution(Notice("already_studied", project.gap_test.nearest)).message)
        for line in [*lines, *(f"  ✓ {section.title}" for section in sections if section.current_id)]:
            if line not in shown:
                shown.add(line)
                self.say(line)

    def write_file(self, path: Path, content: bytes) -> None:
        try:
            save(path, [content])
        except Problem as problem:
            advice = _("The plan is kept, and can be downloaded from My plans.")
            raise Problem("cannot_write", problem.message, advice) from None
        self.say(_("Saved to %(path)s") % {"path": path})


def start(options: dict[str, Any]) -> Project:
    user = acting_user(options["user"])
    if options["retry"] is not None:
        try:
            return services.retry(access.plan_for(user, options["retry"]))
        except Http404:
            raise BadInput("not_found", _("This user has no plan with that id.")) from None
    names = ("title", "description", "language", "mode", "template", "style", "words", "papers", "researcher")
    data = {name: options[name] for name in names if options[name] is not None}
    if options["sources"] is not None:
        data["sources"] = [name.strip().lower() for name in options["sources"].split(",") if name.strip()]
    if options["optional_sections"]:
        data["optional_sections"] = [name.strip() for name in options["optional_sections"].split(",") if name.strip()]
    if options["cover"]:
        data["cover"] = dict(field.partition("=")[::2] for field in options["cover"])
    if options["answers"]:
        data["clarifications"] = read_answers(options["answers"])
    given = GenerateSerializer(data=data)
    if not given.is_valid():
        raise invalid_input(given.errors)
    return services.generate(user, given.plan_request, Project.Origin.COMMAND)


def read_answers(path: Path) -> Any:
    """A list of {"id", "answer"} as in the API, or an object of answers by id."""
    try:
        answers = json.loads(read_text(path))
    except OSError as error:
        raise BadInput("invalid_input", f"{path}: {file_problem(error)}") from None
    except (ValueError, RecursionError):
        example = '{"q1": "…", "q2": "…"}'
        advice = _("Save it as UTF-8, in the form %(example)s.") % {"example": example}
        raise BadInput("invalid_input", f"{path}: " + _("The answers are not valid JSON."), advice) from None
    if not isinstance(answers, dict):
        return answers
    return answers.get("clarifications") or [{"id": name, "answer": answer} for name, answer in answers.items()]


def check_output(path: Path) -> None:
    """Before the work, not after it is paid for."""
    if path.suffix.lower()[1:] not in formats.FORMATS:
        endings = ", ".join(f".{extension}" for extension in formats.FORMATS)
        raise BadInput(
            "invalid_input", f"{path}: " + _("The name must end with one of: %(endings)s.") % {"endings": endings}
        )
    if path.is_dir() or not path.parent.is_dir():
        raise BadInput(
            "invalid_input", f"{path}: {file_problem(IsADirectoryError() if path.is_dir() else FileNotFoundError())}"
        )

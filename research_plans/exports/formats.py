"""The formats that a plan is exported in."""

from collections.abc import Callable
from dataclasses import dataclass

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from discovery.services import EXPORTS
from research_plans.document.plan import Document
from research_plans.exports import layout, markdown
from research_plans.exports.extras import Extras
from research_plans.exports.typeset import latex, pdf
from research_plans.exports.typeset.word.body import render as render_word
from research_plans.models import Project
from shamra import text
from shamra.errors import BadInput


@dataclass(frozen=True)
class Format:
    label: str
    content_type: str
    render: Callable[[Document, Extras], str | bytes]


def _word(document: Document, extras: Extras) -> bytes:
    laid_out = layout.of(document, extras)
    return render_word(laid_out, pdf.heading_pages(laid_out))


def _pdf(document: Document, extras: Extras) -> bytes:
    return pdf.render(layout.of(document, extras), _warning_in(document))


def _warning_in(document: Document) -> str:
    with document.in_own_language():
        return _(
            "No font on the server has these characters, so they show as boxes: %(characters)s. "
            "Download the Word file, or ask for a font that has them."
        )


def _latex(document: Document, extras: Extras) -> str:
    return latex.render(layout.of(document, extras))


def _references(name: str) -> Format:
    export = EXPORTS[name]
    kind = f"{export.content_type}; charset=utf-8"
    return Format(
        export.label, kind, lambda document, _extras: "".join(export.write(document.bibliography.records.values()))
    )


FORMATS = {
    "docx": Format("Word", "application/vnd.openxmlformats-officedocument.wordprocessingml.document", _word),
    "pdf": Format("PDF", "application/pdf", _pdf),
    "tex": Format("LaTeX", "application/x-tex; charset=utf-8", _latex),
    "md": Format("Markdown", "text/markdown; charset=utf-8", markdown.render),
    "bib": _references("bibtex"),
    "ris": _references("ris"),
}


def content(project: Project, extension: str, extras: Extras) -> bytes:
    written = FORMATS[extension].render(Document(project, for_a_file=True), extras)
    return written if isinstance(written, bytes) else written.encode()


def response(request: HttpRequest, project: Project, extension: str) -> HttpResponse:
    if extension not in FORMATS:
        raise Http404
    asked = {name: request.GET.get(name, "").lower() in ("1", "true", "yes", "on") for name in ("statement", "claims")}
    if (fields := request.GET.get("fields", "")) not in ("", "zotero"):
        raise BadInput("bad_fields", _("“fields” can only be zotero."))
    asked["fields"] = bool(fields)
    name = text.shorten(" ".join(text.WORD.findall(project.final_title)[:10]), 80).rstrip("…").replace(" ", "-")
    reply = HttpResponse(content(project, extension, Extras(**asked)), content_type=FORMATS[extension].content_type)
    reply["Content-Disposition"] = str(content_disposition_header(True, f"{name or 'plan'}.{extension}"))
    return reply

"""A plan as a Markdown file."""

from django.utils.translation import gettext as _

from research_plans.citations import markup
from research_plans.document.markdown import content, spelled_out
from research_plans.document.plan import Document
from research_plans.exports.extras import Extras


def render(document: Document, extras: Extras | None = None) -> str:
    blocks = [f"# {markup.escape(document.project.final_title)}", *(f"> {label}" for label in document.labels)]
    with document.in_own_language():
        for part in document.parts:
            blocks.append(f"## {markup.escape(part.section.title)}")
            blocks.append(content(document, part) or "[{}]".format(_("Not written yet")))
        for title, stored in extras.of(document) if extras else ():
            blocks += [f"## {title}", spelled_out(stored, document.bibliography)]
    return "\n\n".join(blocks) + "\n"

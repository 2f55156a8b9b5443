import re

from django.utils.translation import gettext as _

from research_plans.citations import markup
from research_plans.citations.apa import Bibliography, Reference
from research_plans.document import Document, Part
from shamra import text


def render(document: Document) -> str:
    blocks = [f"# {markup.escape(document.project.final_title)}", *(f"> {label}" for label in document.labels)]
    for part in document.parts:
        with document.in_own_language():
            blocks += [
                f"## {markup.escape(part.section.title)}",
                content(document, part) or "[{}]".format(_("Not written yet")),
            ]
    return "\n\n".join(blocks) + "\n"


def content(document: Document, part: Part) -> str:
    with document.in_own_language():
        if part.section.form != "references":
            return spelled_out(part.markdown, document.bibliography)
        listed = "\n\n".join(map(reference, document.bibliography.references))
        return listed or (_("This plan cites no sources.") if part.state == "done" else "")


def spelled_out(stored: str, bibliography: Bibliography) -> str:
    """With its citations and blanks as a reader sees them."""

    def spell_out(found: re.Match[str]) -> str:
        if found["blank"]:
            return "[{}: {}]".format(_("To be completed"), found["blank"])
        keys = markup.keys_of(found)
        if found["narrative"]:
            citation = bibliography.narrative(keys[0], found.string[: found.start()])
        else:
            citation = f"({''.join(separator + label for separator, label, _key in bibliography.parenthetical(keys))})"
        return markup.escape(citation).replace("|", "\\|")

    return markup.MARKER_OR_BLANK.sub(spell_out, stored)


def reference(entry: Reference) -> str:
    spans = [
        f"*{markup.escape(span.text)}*"
        if span.italic
        else span.text.replace(span.text.strip(), markup.escape(span.text))
        for span in entry.spans
    ]
    return f"{''.join(spans)} {entry.study.record.link}".strip()


def words(document: Document, part: Part) -> int:
    return text.count_words(content(document, part))


def total_words(document: Document) -> int:
    return sum(words(document, part) for part in document.parts if part.section.form != "references")

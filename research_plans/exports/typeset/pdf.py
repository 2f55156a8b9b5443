"""PDF, by typst. The text reaches a fixed template as JSON, so none of it can become a command or read a file."""

import json
import tempfile
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import typst

from research_plans.exports.typeset import coverage, directions
from research_plans.exports.typeset.blocks import Block, Gantt, Layout, Listing, Paragraph, Run, Table
from shamra.maths import Node


def render(layout: Layout, warning: str = "%(characters)s") -> bytes:
    """A template's font is used if `fonts/` in the data folder has it. The system's serve only for what those lack.

    If characters are still missing, the text starts with `warning`, which names them.
    """
    fonts = coverage.available(system=False)
    signs = coverage.unusual(run.formula.letters if run.formula else run.text for run in layout.runs)
    if coverage.missing(signs, fonts, 1):
        own = {name: "Libertinus Serif" if name == "font_en" else "Amiri" for name in ("font_en", "font_ar")}
        unused: dict[str, Any] = {
            name: font for name, font in own.items() if getattr(layout.page, name) not in fonts.families()
        }
        layout, fonts = replace(layout, page=replace(layout.page, **unused)), coverage.available(system=True)
        if missing := coverage.missing(signs, fonts):
            names = ", ".join(f"U+{ord(sign):04X} {unicodedata.name(sign, '')}".strip() for sign in missing)
            note = directions.plain(warning % {"characters": names}, layout.rtl, "note")
            layout = replace(layout, blocks=[note, *layout.blocks])
    return bytes(_typeset(typst.compile, layout, fonts))


def heading_pages(layout: Layout) -> list[int]:
    query = partial(typst.query, selector="<heading-pages>", field="value", one=True)
    return json.loads(_typeset(query, layout, coverage.available(system=False)))


def _typeset(command: Callable[..., Any], layout: Layout, fonts: Any) -> Any:
    data = {
        **vars(layout),
        "fields": None,
        "page": vars(layout.page) | {"paper": {"letter": "us-letter"}.get(layout.page.paper, "a4")},
        "margins": layout.margins,
        "cover": {place: [[*map(_data, lines)] for lines in fields] for place, fields in layout.cover.items()},
        "blocks": list(map(_data, layout.blocks)),
    }
    with tempfile.TemporaryDirectory() as empty:  # Otherwise typst could read the working directory.
        return command(
            Path(__file__).with_name("plan.typ").read_bytes(),
            root=empty,
            font_paths=fonts,
            sys_inputs={"plan": json.dumps(data)},
        )


def _data(block: Block) -> dict[str, Any]:
    match block:
        case Paragraph():
            return vars(block) | {"kind": block.role, "runs": list(map(_run, directions.with_marks(block)))}
        case Listing():
            return {"kind": "list", "start": block.start, "items": [[*map(_data, item)] for item in block.items]}
        case Table():
            cells = [[*map(_data, row)] for row in block.rows]
            return {"kind": "table", "widths": block.widths, "short": block.is_short, "rows": cells}
        case Gantt():
            rows = [{"name": _data(name), "bar": bar} for name, bar in block.rows]
            chart = {"corner": _data(block.corner), "columns": block.columns, "share": block.NAME_SHARE}
            return {"kind": "gantt", "rows": rows, **chart}


def _run(run: Run) -> dict[str, Any]:
    return vars(run) | {"note": run.note and _data(run.note), "formula": run.formula and _formula(run.formula)}


def _formula(node: Node) -> dict[str, Any]:
    parts = [Node("mrow", parts=cells) for cells in node.rows] if node.kind == "mtable" else node.parts
    return {"kind": node.kind, "text": node.text, "accent": node.accent, "parts": list(map(_formula, parts))}

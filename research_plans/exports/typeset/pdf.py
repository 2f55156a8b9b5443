"""PDF, by typst. The text reaches a fixed template as JSON, so none of it can become a command or read a file."""

import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import typst
from django.conf import settings

from research_plans.exports.typeset import FONTS, directions
from research_plans.exports.typeset.blocks import Block, Gantt, Layout, Listing, Paragraph, Table


def render(layout: Layout) -> bytes:
    """A template's font is used if `fonts/` in the data folder has it. System fonts are not searched."""
    return bytes(_typeset(typst.compile, layout))


def heading_pages(layout: Layout) -> list[int]:
    return json.loads(_typeset(partial(typst.query, selector="<heading-pages>", field="value", one=True), layout))


def _typeset(command: Callable[..., Any], layout: Layout) -> Any:
    data = {
        **vars(layout),
        "page": vars(layout.page) | {"paper": {"letter": "us-letter"}.get(layout.page.paper, "a4")},
        "margins": layout.margins,
        "cover": {place: [[*map(_data, lines)] for lines in fields] for place, fields in layout.cover.items()},
        "blocks": list(map(_data, layout.blocks)),
    }
    with tempfile.TemporaryDirectory() as empty:  # Otherwise typst could read the working directory.
        return command(
            Path(__file__).with_name("plan.typ").read_bytes(),
            root=empty,
            font_paths=[str(folder) for folder in (FONTS, settings.SHAMRA_HOME / "fonts") if folder.is_dir()],
            ignore_system_fonts=True,
            sys_inputs={"plan": json.dumps(data)},
        )


def _data(block: Block) -> dict[str, Any]:
    match block:
        case Paragraph():
            return vars(block) | {"kind": block.role, "runs": list(map(vars, directions.with_marks(block)))}
        case Listing():
            return {"kind": "list", "start": block.start, "items": [[*map(_data, item)] for item in block.items]}
        case Table():
            cells = [[*map(_data, row)] for row in block.rows]
            return {"kind": "table", "widths": block.widths, "short": block.is_short, "rows": cells}
        case Gantt():
            rows = [{"name": _data(name), "bar": bar} for name, bar in block.rows]
            chart = {"corner": _data(block.corner), "columns": block.columns, "share": block.NAME_SHARE}
            return {"kind": "gantt", "rows": rows, **chart}

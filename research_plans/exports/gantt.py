"""The timeline's table as a chart. It is read from the text, so that it follows the author's edits."""

import math
import re
from dataclasses import replace

from research_plans.exports.typeset.blocks import Gantt, Table
from shamra import text

MOST_COLUMNS = 18
_MONTHS = re.compile(r"\D{0,12}?(\d{1,2})(?:\D{1,12}?(\d{1,2}))?\D{0,12}")


def of(table: Table) -> Gantt | None:
    """Returns None unless every row ends with a month or a range of months."""
    head, *rows = table.rows
    spans = []
    for row in rows:
        if not (found := _MONTHS.fullmatch(text.western_digits(row[-1].text))) or not int(found[1]):
            return None
        spans.append(sorted((int(found[1]), int(found[2] or found[1]))))
    if not spans or len(head) < 2:
        return None
    months = max(last for _first, last in spans)
    step = math.ceil(months / MOST_COLUMNS)
    starts = range(1, months + 1, step)
    bars = [[first < start + step and start <= last for start in starts] for first, last in spans]
    # The table has the citations already, and a footnote must not come twice.
    corner, *names = (
        replace(row[0], runs=[run for run in row[0].runs if not (run.note or run.citation)]) for row in table.rows
    )
    return Gantt(corner, list(map(str, starts)), list(zip(names, bars, strict=True)))

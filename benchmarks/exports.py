"""The time of each export and of the page, for a plan of about 3,000 words: python -m benchmarks.exports"""

import statistics
import time
from collections.abc import Callable
from functools import partial

from benchmarks import corpora


def timed(work: Callable[[], object], times: int = 1) -> list[float]:
    seconds = []
    for _ in range(times):
        started = time.monotonic()
        work()
        seconds.append(time.monotonic() - started)
    return seconds


def main() -> None:
    corpora.load()
    from research_plans import services
    from research_plans.citations.styles import engine
    from research_plans.editing import presentation
    from research_plans.exports import formats
    from research_plans.exports.extras import Extras
    from research_plans.models import Project, Typesetting
    from research_plans.views import page_cache
    from shamra.accounts.services import owner
    from shamra.runs.execution import execute_here

    def forget() -> None:
        Typesetting.objects.all().delete()
        engine._pandoc.cache_clear()

    print(f"| Plan | Style | Switching | Page | Word, nothing stored | {' | '.join(formats.FORMATS)} |")
    for language, topic in corpora.TOPICS.items():
        request = services.PlanRequest(topic, template="arabic-thesis", words=3000)
        project = services.generate(owner(), request, Project.Origin.COMMAND)
        execute_here(project.run_id or 0)
        for style in ("apa", "footnotes", "chicago"):
            forget()
            row = timed(partial(presentation.change, project, style))
            project.refresh_from_db()
            row.append(statistics.median(timed(partial(page_cache.render_plan, project), 21)))
            exports = {
                name: partial(formats.content, project, name, Extras(True, True, True)) for name in formats.FORMATS
            }
            forget()
            row += [*timed(exports["docx"]), *(max(timed(export, 5)) for export in exports.values())]
            print(f"| {language} | {style} | {' | '.join(f'{seconds:.3f}' for seconds in row)} |")


if __name__ == "__main__":
    main()

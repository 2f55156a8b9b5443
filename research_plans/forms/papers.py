from collections.abc import Collection

from django.http import QueryDict

from research_plans.models import Evidence, Project


class PaperTicks:
    """A plan's papers as tick boxes, beside the questions and on the outline.

    `listed` says what the page showed. A search or another tab may have changed the papers since, so only the ticks
    that differ from it count.
    """

    def __init__(self, project: Project, data: QueryDict | None = None, added: Collection[str] = ()) -> None:
        self.evidence, self.added = list(project.evidence.all()), added
        stored = {paper.key: paper.included for paper in self.evidence}
        self.shown: dict[str, bool] = {}
        if data and "listed" in data:
            self.shown = {name.removeprefix("-"): name[0] != "-" for name in str(data["listed"]).split()}
        elif data and "papers" in data:
            self.shown = stored
        ticked = set(data.getlist("papers") if data else ())
        self.shown = {key: was for key, was in self.shown.items() if key in stored}
        self.changes = {key: not was for key, was in self.shown.items() if was != (key in ticked) and key not in added}

    @property
    def listed(self) -> str:
        return " ".join(paper.key if paper.included else f"-{paper.key}" for paper in self.evidence)

    @property
    def rows(self) -> list[tuple[Evidence, bool]]:
        return [(paper, self.changes.get(paper.key, paper.included)) for paper in self.evidence]

"""Saving and viewing a section of 300 citations, with 20 versions behind it and with 200. Each has a new text."""

import random
import statistics
import tracemalloc
from collections.abc import Callable
from itertools import count
from typing import Any

from django.contrib.auth.models import User
from django.test import Client

from benchmarks.stalls.timer import Timing, timed
from discovery.records.record import Record
from research_plans import limits, services
from research_plans.editing import blank_answers, blanks, design, presentation, sections
from research_plans.models import Project, Section, SectionVersion
from research_plans.values import StudyDesign
from shamra.runs.execution import wait_for

SIZES, PAPERS, REPEATS = (20, 200), 15, 3
_random = random.Random(1)
_WORDS = ["".join(_random.choices("aeioubcdfglmnprst", k=7)) for _ in range(3000)]


def _sentence(words: int = 13) -> str:
    return " ".join(_random.choices(_WORDS, k=words)).capitalize()


def _text() -> str:
    cited = (f"{_sentence()} [@p{at % PAPERS}]." for at in range(limits.MOST_CITATIONS))
    return " ".join([*cited, "We record at [[the harbour]]."])


class Bench:
    """An evidence outline that two people edit by turns, and a third watches."""

    def __init__(self) -> None:
        self.owner, self.editor, self.reader = (User.objects.create(username=f"saving-{n}") for n in range(3))
        request = services.PlanRequest("Whale song and shipping noise", mode=Project.Mode.EVIDENCE)
        self.project = services.generate(self.owner, request, Project.Origin.COMMAND)
        wait_for(self.project.run_id or 0, 60)
        for at in range(PAPERS):
            record = Record(_sentence(), abstract=". ".join(_sentence(20) for _ in range(10)), year=2000 + at)
            self.project.evidence.create(key=f"p{at}", record=record)
        for user in (self.editor, self.reader):
            self.project.members.create(user=user, role="editor")
        self.project.visits.create(user=self.reader)
        self.client, self.turns = Client(headers={"host": "localhost"}), count()
        self.client.force_login(self.reader)

    @property
    def section(self) -> Section:
        return Section.objects.select_related("current", "project").get(project=self.project, slug="introduction")

    def save(self) -> None:
        section = self.section
        sections.edit((self.owner, self.editor)[next(self.turns) % 2], section, _text(), section.current_id)

    def restore(self) -> None:
        edited = self.section.versions.filter(action=SectionVersion.Action.EDITED)
        sections.restore(self.owner, edited[next(self.turns) % 10])

    def fill(self) -> None:
        [blank] = blanks.in_sections([self.section])
        blank_answers.fill(self.owner, self.project, {blank.id: _sentence(2)})

    def redesign(self) -> None:
        design.change(self.section.project, StudyDesign(_sentence(), setting="[[the harbour]]"), self.editor)

    def correct(self) -> None:
        presentation.correct(self.project.evidence.get(key="p0"), {"year": 1990 + next(self.turns) % 30})

    def confirm(self) -> None:
        sections.confirm_citation(self.owner, self.section.versions.latest("pk").citations.all()[0], confirmed=True)

    def view(self, address: str) -> Callable[[], None]:
        def get() -> None:
            reply = self.client.get(address.format(self.project.pk))
            assert reply.status_code == 200, (address, reply.status_code)

        return get

    def measure(self) -> dict[str, Timing]:
        page, api = "/plans/{}/", "/api/v1/plans/{}/"
        work: dict[str, Callable[[], Any]] = {
            "save": self.save,
            "restore": self.restore,
            "change the design": self.redesign,
            "fill a blank": self.fill,
            "correct a reference": self.correct,
            "confirm a citation": self.confirm,
            "plan page": self.view(page),
            "versions page": self.view(f"{page}sections/introduction/versions/"),
            "What changed": self.view(f"{page}changes/"),
            "statement page": self.view(f"{page}ai-use/"),
            "API plan": self.view(api),
            "API versions": self.view(f"{api}versions/"),
            "API changes": self.view(f"{api}changes/"),
        }
        taken: dict[str, list[Timing]] = {name: [] for name in work}
        for _repeat in range(REPEATS):
            for name, do in work.items():
                with timed() as timing:
                    do()
                taken[name].append(timing)
        return {
            name: Timing(statistics.median(t.seconds for t in some), max(t.longest_transaction for t in some))
            for name, some in taken.items()
        }


def main() -> None:
    bench, found = Bench(), []
    for size in SIZES:
        while bench.section.versions.count() < size:
            bench.save()
        found.append(bench.measure())
        tracemalloc.start()
        bench.save()
        print(
            f"{size} versions: a save takes {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB at its peak", flush=True
        )
        tracemalloc.stop()
    few, many = found
    for name in few:
        ratio = many[name].seconds / few[name].seconds
        print(f"{name:20} {SIZES[0]}: {few[name]} | {SIZES[1]}: {many[name]} | {ratio:.1f} times")

"""A plan with 50 and with 500 quoted comments, and the agents' work on a section of the largest size."""

import io
import json
import random
import sys
import threading
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any
from unittest.mock import patch

from django.contrib.auth.models import User
from django.test import Client, override_settings

from benchmarks import paced_model
from benchmarks.stalls.timer import timed
from discovery.library.services import import_file
from research_plans import limits, services
from research_plans.citations import markup
from research_plans.collaboration import comments, members
from research_plans.editing import jobs, proposals, sections
from research_plans.models import Comment, Job, Project, Section
from shamra.llm.config import ModelConfig
from shamra.runs.execution import execute_here
from shamra.runs.models import Run

RUNS = 9
WORDS = "whales sing less when cargo ships pass near deep harbours during winter nights and noise masks their calls"
draw = random.Random(1)


def sentence() -> str:
    return " ".join(draw.sample(WORDS.split(), 15)).capitalize()


def work_off() -> None:
    for run in Run.objects.filter(status=Run.Status.WAITING):
        execute_here(run.pk)
        run.refresh_from_db()
        if run.status != Run.Status.DONE:
            sys.exit(f"A run failed: {run.error_code} {run.error_detail}")


def written_plan(user: User) -> Project:
    project = services.generate(user, services.PlanRequest("Whales sing less when ships pass"), Project.Origin.API)
    work_off()
    return Project.objects.get(pk=project.pk)


def viewing(student: User, supervisor: User, count: int) -> dict[str, float]:
    """The comments are new to the reader. One in five quotes a passage that is gone, and has a reply."""
    project = written_plan(student)
    members.share(project, supervisor.get_username(), "commenter")
    written = list(project.sections.exclude(current=None).select_related("current"))
    for number in range(count):
        section, is_outdated = written[number % len(written)], number % 5 == 0
        quote = sentence() if is_outdated else markup.plain(draw.choice(section.markdown.split(". ")))
        first = Comment.objects.create(section=section, author=supervisor, text=sentence(), quote=quote)
        if is_outdated:
            Comment.objects.create(section=section, parent=first, author=supervisor, text=sentence())
    (browser := Client(headers={"Host": "localhost"})).force_login(student)
    page, api = project.get_absolute_url(), f"/api/v1{project.get_absolute_url()}comments/"
    address, passage = f"{page}sections/{written[0].slug}/comment/", markup.plain(written[0].markdown)[:60]
    requests: dict[str, Callable[[], Any]] = {
        "The plan": partial(browser.get, page),
        "The comments page": partial(browser.get, f"{page}comments/"),
        "What changed": partial(browser.get, f"{page}changes/"),
        "The API's list": partial(browser.get, api),
        "Posting": lambda: browser.post(address, {"text": sentence(), "quote": passage}, headers={"HX-Request": "1"}),
    }

    def seconds(request: Callable[[], Any]) -> float:
        with timed() as timing:
            assert request().status_code == 200
        return timing.seconds

    return {name: median(seconds(request) for _ in range(RUNS)) for name, request in requests.items()}


def revising(student: User) -> None:
    project = written_plan(student)
    keys = [study.key for study in project.studies()]
    claims = [f"{sentence()} [@{draw.choice(keys)}]." for _ in range(limits.MOST_CITATIONS)]

    def section() -> Section:
        return project.sections.select_related("current").get(slug="introduction")

    def report(name: str, work: Callable[[], object]) -> None:
        with timed() as timing:
            work()
        print(f"{name}: {timing}")

    sections.edit(student, section(), " ".join(claims), section().current_id)
    report(f"Checking {len(claims)} citations in {len(section().markdown):,} characters", work_off)
    jobs.review(student, project)
    report("Reviewing the plan", work_off)
    comments.request_revision(student, project, comments.start(student, section(), "Use plainer words."))
    report("Rewriting for a comment", work_off)

    # The stand-in rewrites every sentence, so these two, which change one each, are stored by hand.
    job, before = Job.objects.filter(project=project).latest("id"), section().markdown
    stored = {"section": section(), "code": "rewrite_for_comment", "before": before, "model": "stand-in"}
    two = [job.proposals.create(**stored, after=before.replace(claims[at][:60], sentence())) for at in (0, -1)]
    report("Accepting a rewrite", partial(proposals.accept, student, two[0]))
    report("Merging a second one", partial(proposals.accept, student, two[1]))
    work_off()
    jobs.rewrite(student, section(), "Use plainer words.")
    report("Rewriting from an instruction", work_off)


def main() -> None:
    student, supervisor = (User.objects.create_user(f"commenting-{name}") for name in ("student", "supervisor"))
    papers = (
        {"title": sentence(), "abstract": f"{sentence()}. {sentence()}.", "authors": [f"Sample{n}, A."], "year": 2020}
        for n in range(15)
    )
    import_file(io.BytesIO("\n".join(map(json.dumps, papers)).encode()), "papers.jsonl", student.pk)
    with paced_model.Server(("127.0.0.1", 0), paced_model.Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        model = ModelConfig("stand-in", f"http://127.0.0.1:{server.server_port}/v1", "none")
        with override_settings(SHAMRA_MODEL=model), patch.multiple(paced_model, FIRST_TOKEN=0.05, RATE=5000):
            few, many = (viewing(student, supervisor, count) for count in (50, 500))
            print(f"Median of {RUNS} | 50 comments | 500 comments | Ratio")
            for name, seconds in few.items():
                print(f"{name} | {seconds:.3f} s | {many[name]:.3f} s | {many[name] / seconds:.1f}")
            revising(student)
        server.shutdown()

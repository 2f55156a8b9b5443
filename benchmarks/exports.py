"""The time of each export, for a plan of about 3,000 words: python -m benchmarks.exports"""

import time

from benchmarks import corpora


def main() -> None:
    corpora.load()
    from research_plans import services
    from research_plans.api.replies import plans as replies
    from research_plans.exports import formats
    from research_plans.exports.extras import Extras
    from research_plans.models import Project
    from shamra.accounts.services import owner
    from shamra.runs.execution import execute_here

    print(f"| Plan | Words | {' | '.join(formats.FORMATS)} |")
    for language, topic in corpora.TOPICS.items():
        request = services.PlanRequest(topic, template="arabic-thesis", words=3000)
        project = services.generate(owner(), request, Project.Origin.COMMAND)
        execute_here(project.run_id or 0)
        project.refresh_from_db()
        row = [language, f"{replies.plan(project)['metadata']['total_words']:,}"]
        for extension in formats.FORMATS:
            seconds = []
            for _ in range(5):
                started = time.monotonic()
                formats.content(project, extension, Extras(True, True))
                seconds.append(time.monotonic() - started)
            row.append(f"{max(seconds):.2f}")
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()

"""One plan in each mode that the environment allows: python -m benchmarks.plans en|ar"""

import sys
import time

from benchmarks import corpora

TOPICS = {
    "en": "Machine learning for the early diagnosis of chronic disease in primary care",
    "ar": "دور التشريعات في حماية البيئة وتحقيق التنمية المستدامة",
}


def main(language: str) -> None:
    corpora.load()
    from django.conf import settings

    from research_plans import services
    from research_plans.exports import published
    from research_plans.models import Project
    from shamra.accounts.services import owner
    from shamra.runs.execution import execute_here
    from shamra.runs.models import UsageLog

    print("| Topic | Mode | Sections | Words | References | Warnings | Calls | Tokens in / out | Seconds |")
    for mode in ("evidence", "quick", "agents") if settings.SHAMRA_MODEL else ("evidence",):
        started = time.monotonic()
        project = services.generate(owner(), services.PlanRequest(TOPICS[language], mode=mode), Project.Origin.COMMAND)
        execute_here(project.run_id or 0)
        seconds = time.monotonic() - started
        plan = published.plan(Project.objects.get(pk=project.pk))
        if not plan["success"]:
            sys.exit(plan["message"])
        calls = UsageLog.objects.filter(project_id=project.pk)
        tokens = f"{sum(c.tokens_input or 0 for c in calls):,} / {sum(c.tokens_output or 0 for c in calls):,}"
        sizes = [len(plan["sections"]), f"{plan['metadata']['total_words']:,}", len(plan["references"])]
        row = [language, mode, *sizes, len(plan["warnings"]), len(calls), tokens, f"{seconds:.1f}"]
        print(f"| {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    main(sys.argv[1])

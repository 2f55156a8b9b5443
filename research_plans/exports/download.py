from django.http import HttpResponse
from django.utils.http import content_disposition_header

from research_plans.document import Document
from research_plans.exports import markdown
from research_plans.models import Project
from shamra import text


def as_markdown(project: Project) -> HttpResponse:
    name = "-".join(text.WORD.findall(project.final_title)[:10])[:80] or "plan"
    response = HttpResponse(markdown.render(Document(project)), content_type="text/markdown; charset=utf-8")
    response["Content-Disposition"] = str(content_disposition_header(as_attachment=True, filename=f"{name}.md"))
    return response

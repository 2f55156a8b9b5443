from django.db.models import QuerySet
from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header

from discovery.formats.writers import EXPORTS
from discovery.models import Paper
from discovery.sources.library import records_of


def as_file(papers: QuerySet[Paper], extension: str) -> StreamingHttpResponse:
    if not (export := next((export for export in EXPORTS.values() if export.extension == extension), None)):
        raise Http404
    return StreamingHttpResponse(
        export.write(records_of(papers)),
        content_type=f"{export.content_type}; charset=utf-8",
        headers={"Content-Disposition": str(content_disposition_header(True, f"shamra-library.{extension}"))},
    )

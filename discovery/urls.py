from django.urls import include, path

from discovery.api import acquisitions as queue_api
from discovery.api import duplicates as duplicates_api
from discovery.api import imports as imports_api
from discovery.api import papers as papers_api
from discovery.api import searches as searches_api
from discovery.views import duplicates, harvests, imports, library, papers, reports, screening, searches

search_pages = [
    path("", searches.results, name="search"),
    path("live/", searches.live, name="search-live"),
    path("act/", searches.act, name="search-act"),
    path("delete/", searches.delete, name="delete-search"),
    path("gaps/", reports.gaps, name="search-gaps"),
    path("prisma/", reports.prisma, name="search-prisma"),
    path("screen/", screening.screen, name="screen"),
    path("<slug:name>.<slug:extension>", searches.download),
]
search_api = [
    path("", searches_api.SearchDetail.as_view(), name="api-search"),
    path("rerun/", searches_api.Rerun.as_view()),
    path("retry/", searches_api.Retry.as_view()),
    path("cancel/", searches_api.Cancel.as_view()),
    path("chain/", searches_api.Chain.as_view()),
    path("queue/", queue_api.Enqueue.as_view()),
    path("gaps/<int:gap>/test/", searches_api.GapTest.as_view()),
    path("hits/", searches_api.HitList.as_view(), name="api-search-hits"),
    path("hits/<int:hit_id>/decision/", searches_api.Screening.as_view()),
    path("<slug:name>.<slug:extension>", searches_api.SearchDownload.as_view()),
]
urlpatterns = [
    path("searches/", searches.searches, name="searches"),
    path("searches/systematic/", searches.systematic, name="systematic"),
    path("searches/queue/", screening.queue, name="queue"),
    path("searches/queue/export.<slug:extension>", screening.export_queue, name="export-queue"),
    path("searches/<int:pk>/", include(search_pages)),
    path("api/v1/searches/", searches_api.SearchList.as_view()),
    path("api/v1/searches/<int:pk>/", include(search_api)),
    path("api/v1/acquisitions/", queue_api.AcquisitionList.as_view()),
    path("api/v1/acquisitions/<int:pk>/", queue_api.AcquisitionDetail.as_view()),
    path("api/v1/acquisitions/export.<slug:extension>", queue_api.AcquisitionExport.as_view()),
    path("library/", library.library, name="library"),
    path("library/export/", library.export, name="export-papers"),
    path("library/delete/", library.delete, name="delete-papers"),
    path("library/papers/new/", papers.new, name="new-paper"),
    path("library/papers/<int:pk>/", papers.paper, name="paper"),
    path("library/papers/<int:pk>/edit/", papers.edit, name="edit-paper"),
    path("library/imports/", imports.history, name="imports"),
    path("library/imports/<int:pk>/", imports.report, name="import"),
    path("library/imports/<int:pk>/progress/", imports.progress, name="import-progress"),
    path("library/harvests/", harvests.harvests, name="harvests"),
    path("library/harvests/<int:pk>/", harvests.harvest, name="harvest"),
    path("library/harvests/<int:pk>/remove/", harvests.remove, name="remove-harvest"),
    path("library/duplicates/", duplicates.review, name="duplicates"),
    path("library/duplicates/<int:pk>/", duplicates.decide, name="decide-duplicate"),
    path("library/copies/<int:pk>/unlink/", duplicates.unlink, name="unlink-copy"),
    path("api/v1/papers/", papers_api.PaperList.as_view(), name="api-papers"),
    path("api/v1/papers/export.<str:extension>", papers_api.PaperExport.as_view()),
    path("api/v1/papers/<int:pk>/", papers_api.PaperDetail.as_view(), name="api-paper"),
    path("api/v1/papers/<int:pk>/copies/<int:copy_id>/unlink/", duplicates_api.Unlink.as_view()),
    path("api/v1/duplicates/", duplicates_api.PairList.as_view()),
    path("api/v1/duplicates/<int:pk>/", duplicates_api.Decision.as_view()),
    path("api/v1/imports/", imports_api.ImportList.as_view()),
    path("api/v1/imports/<int:pk>/", imports_api.ImportDetail.as_view(), name="api-import"),
    path("api/v1/imports/<int:pk>/retry/", imports_api.ImportRetry.as_view()),
]

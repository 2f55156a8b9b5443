from django.urls import path

from discovery.api import duplicates as duplicates_api
from discovery.api import imports as imports_api
from discovery.api import papers as papers_api
from discovery.views import browsing, duplicates, importing, papers

urlpatterns = [
    path("library/", browsing.library, name="library"),
    path("library/export/", browsing.export, name="export-papers"),
    path("library/delete/", browsing.delete, name="delete-papers"),
    path("library/papers/new/", papers.new, name="new-paper"),
    path("library/papers/<int:pk>/", papers.paper, name="paper"),
    path("library/papers/<int:pk>/edit/", papers.edit, name="edit-paper"),
    path("library/imports/", importing.history, name="imports"),
    path("library/imports/<int:pk>/", importing.report, name="import"),
    path("library/imports/<int:pk>/progress/", importing.progress, name="import-progress"),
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

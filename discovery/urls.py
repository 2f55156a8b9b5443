from django.urls import path

from discovery import api, views

urlpatterns = [
    path("library/", views.library, name="library"),
    path("api/v1/papers/", api.PaperList.as_view(), name="api-papers"),
]

from django.urls import include, path

from research_plans.api import plans as api
from research_plans.api import playground
from research_plans.views import plans, preparing, reading

plan_pages = [
    path("", reading.plan, name="plan"),
    path("live/", reading.live, name="live"),
    path("sources/<slug:key>/", reading.source, name="source"),
    path("topic/", preparing.topic, name="topic"),
    path("questions/", preparing.questions, name="questions"),
    path("outline/", preparing.outline, name="outline"),
    path("cancel/", plans.cancel, name="cancel"),
    path("retry/", plans.retry, name="retry"),
    path("delete/", plans.delete, name="delete"),
    path("export.md", plans.markdown, name="markdown"),
]
plan_api = [
    path("", api.PlanDetail.as_view(), name="api-plan"),
    path("sections/", api.PlanSections.as_view()),
    path("export.md", api.PlanMarkdown.as_view()),
    path("cancel/", api.PlanCancel.as_view()),
    path("retry/", api.PlanRetry.as_view()),
]
urlpatterns = [
    path("", plans.plans, name="plans"),
    path("plans/new/", preparing.topic, name="new-plan"),
    path("plans/<int:id>/", include(plan_pages)),
    path("api/playground/research-plan/initiate", playground.Initiate.as_view()),
    path("api/v1/searches/<int:id>/plan/", playground.InitiateFromSearch.as_view()),
    path("api/playground/research-plan/generate", playground.Generate.as_view()),
    path("api/v1/plans/", api.PlanList.as_view()),
    path("api/v1/plans/<int:id>/", include(plan_api)),
]

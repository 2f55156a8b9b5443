from django.contrib import admin
from django.urls import include, path
from django.utils.translation import gettext_lazy as _
from django.views.i18n import set_language
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.negotiation import DefaultContentNegotiation

from shamra import views
from shamra.accounts.forms import AdminSignInForm
from shamra.api.usage import UsageList
from shamra.setup import views as setup

admin.site.site_header = admin.site.site_title = _("Shamra administration")
admin.site.login_form = AdminSignInForm

urlpatterns = [
    path("", include("research_plans.urls")),
    path("", include("discovery.urls")),
    path("", include("shamra.accounts.urls")),
    path("language/", set_language, name="set-language"),
    path("connect-a-model/", setup.page, name="connect-model"),
    path("healthz", views.healthz, name="healthz"),
    path("admin/", admin.site.urls),
    path("api/v1/usage/", UsageList.as_view(), name="api-usage"),
    path(
        "api/v1/schema/",
        SpectacularAPIView.as_view(content_negotiation_class=DefaultContentNegotiation),
        name="api-schema",
    ),
    path(
        "api/v1/docs/",
        SpectacularSwaggerSplitView.as_view(url_name="api-schema", template_name="api_docs.html"),
        name="api-docs",
    ),
]

handler400 = views.bad_request
handler404 = views.not_found
handler500 = views.server_error

"""Django's settings. What an operator may change comes from the environment: see docs/configuration.md."""

import gc
import re
from pathlib import Path
from urllib.parse import urlsplit

from shamra import __version__
from shamra.accounts.config import mail_config, public_url
from shamra.database.config import database_and_key
from shamra.database.search_cluster import cluster_config
from shamra.environment import Environment
from shamra.llm.config import embedding_config, model_config, model_tuning

# At Python's default of 700, a quarter of a large import goes on looking for cycles that are not there.
gc.set_threshold(50_000)

env = Environment()
PACKAGE = Path(__file__).resolve().parent
# A wheel has the templates and static files inside the package, where Django finds them as an app's.
ASSET_ROOTS = [] if (PACKAGE / "templates").is_dir() else [PACKAGE.parent]

SHAMRA_DEMO = env.text("SHAMRA_DEMO") == "1"
SHAMRA_HOME = env.home / "demo" if SHAMRA_DEMO else env.home
# These override the set-up page. shamra/providers/current.py combines the two.
SHAMRA_MODEL = model_config(env)
SHAMRA_MODEL_NAME = env.text("SHAMRA_MODEL")
SHAMRA_MODEL_TUNING = model_tuning(env)
SHAMRA_OLLAMA_URL = env.url("SHAMRA_OLLAMA_URL", "http://localhost:11434/v1")
SHAMRA_MODEL_CONCURRENCY = int(env.number("SHAMRA_MODEL_CONCURRENCY", minimum=1) or 0) or None
SHAMRA_TOTAL_CONCURRENCY = int(env.number("SHAMRA_TOTAL_CONCURRENCY", minimum=1) or 64)
SHAMRA_CURRENCY = env.text("SHAMRA_CURRENCY", "USD")
SHAMRA_EMBEDDER = embedding_config(env, SHAMRA_MODEL)
SHAMRA_EMBEDDING_CUTOFF = env.number("SHAMRA_EMBEDDING_CUTOFF", minimum=0.01) or 0.5
# The demo's papers must not enter the real library's indexes.
SHAMRA_CLUSTER = None if SHAMRA_DEMO else cluster_config(env)

KNOWN_SOURCES = ["library", "openalex", "semantic_scholar", "arxiv", "crossref", "pubmed", "google_scholar", "doi"]
# The demo's fictional records are never mixed with real ones.
SHAMRA_SOURCES = ["library"] if SHAMRA_DEMO else env.items("SHAMRA_SOURCES", KNOWN_SOURCES) or KNOWN_SOURCES
SHAMRA_OPENALEX_URL = env.url("SHAMRA_OPENALEX_URL", "https://api.openalex.org")
SHAMRA_DOI_URL = env.url("SHAMRA_DOI_URL", "https://doi.org")
SHAMRA_CROSSREF_URL = env.url("SHAMRA_CROSSREF_URL", "https://api.crossref.org")
SHAMRA_SEMANTIC_SCHOLAR_URL = env.url("SHAMRA_SEMANTIC_SCHOLAR_URL", "https://api.semanticscholar.org/graph/v1")
SHAMRA_ARXIV_URL = env.url("SHAMRA_ARXIV_URL", "https://export.arxiv.org/api")
SHAMRA_PUBMED_URL = env.url("SHAMRA_PUBMED_URL", "https://eutils.ncbi.nlm.nih.gov/entrez/eutils")
SHAMRA_GOOGLE_SCHOLAR_URL = env.url("SHAMRA_GOOGLE_SCHOLAR_URL", "https://serpapi.com")
SEMANTIC_SCHOLAR_API_KEY = env.text("SEMANTIC_SCHOLAR_API_KEY")
NCBI_API_KEY = env.text("NCBI_API_KEY")
SERPAPI_API_KEY = env.text("SERPAPI_API_KEY")
OPENALEX_API_KEY = env.text("OPENALEX_API_KEY")
SHAMRA_CONTACT_EMAIL = env.text("SHAMRA_CONTACT_EMAIL")

SHAMRA_RANKING_WEIGHTS = env.weights(
    "SHAMRA_RANKING_WEIGHTS", {"relevance": 0.4, "citations": 0.3, "venue_tier": 0.2, "recency": 0.1}
)

SHAMRA_API_RATE = env.text("SHAMRA_API_RATE", "600/min")
if not re.fullmatch(r"[1-9][0-9]*/[smhd][a-z]*", SHAMRA_API_RATE):
    env.problems.append(("SHAMRA_API_RATE", "rate", ""))

# API callers that wait for a plan each hold a thread. They get a share of their own, so pages always have theirs.
SHAMRA_WAITING_THREADS = 128
SHAMRA_PAGE_THREADS = 16
# This package imports neither app, so the settings below name what it calls in them.
SHAMRA_RUN_HANDLERS = {
    "plan": "research_plans.pipeline.scheduler.advance",
    "plan_job": "research_plans.pipeline.job_steps.advance",
    "import": "discovery.library.uploads.advance",
    "harvest": "discovery.harvesting.passes.advance",
    "search": "discovery.searches.steps.advance",
    "index": "discovery.indexes.upkeep.send_changes",
    "embed": "discovery.indexes.upkeep.embed",
}
SHAMRA_CHORES = ["discovery.indexes.upkeep.request"]  # The supervisor calls each every few seconds.
# Every command calls this once the database is migrated. Migrations import no live code, so they cannot do its work.
SHAMRA_AFTER_MIGRATING = "discovery.apps.rebuild_missing_keys"
SHAMRA_DEMO_LOADER = "discovery.demo.load"
# A backup holds no search index. A restore calls the first inside its transaction, and the second after it.
SHAMRA_INDEX_BUILDERS = ["discovery.indexes.upkeep.rebuild_embedded", "discovery.indexes.upkeep.rebuild_cluster"]
# Called before a user is deleted. A plain cascade would leave index entries, and delete others' suggestions.
SHAMRA_ACCOUNT_CLEANUPS = [
    "discovery.library.services.delete_library",
    "discovery.searches.storage.remove_all",
    "research_plans.collaboration.members.transfer_jobs",
]
# Rows that give access (see backups/grants.py). For each: the fields that identify it, and those that hold its terms.
SHAMRA_GRANTS = {
    "auth.User": (["id", "date_joined"], ["password", "email", "last_login", "is_active", "is_staff", "is_superuser"]),
    "auth.User_groups": (["user", "user__date_joined", "group"], []),
    "auth.User_user_permissions": (["user", "user__date_joined", "permission__codename"], []),
    "auth.Group_permissions": (["group", "permission__codename"], []),
    "accounts.ApiToken": (["digest"], []),
    "accounts.Invitation": (["digest"], ["places", "expires_at"]),
    "research_plans.Link": (["token"], ["role", "expires_at", "barred"]),
    "research_plans.Membership": (["project", "project__created_at", "user"], ["role"]),
}
# The rows that a restore counts, to show what it will replace.
SHAMRA_COUNTED = {
    "accounts": ("auth.User", {}),
    "plans": ("research_plans.Project", {}),
    "papers": ("discovery.Paper", {}),
    "searches": ("discovery.Search", {"for_plan": False}),
}
SHAMRA_SETTING_PROBLEMS = env.problems
SHAMRA_SETTINGS_PASSED_OVER = env.passed_over

SHAMRA_PUBLIC_URL = "" if SHAMRA_DEMO else public_url(env)
SHAMRA_ALLOWED_HOSTS = env.items("SHAMRA_ALLOWED_HOSTS") + list(filter(None, [urlsplit(SHAMRA_PUBLIC_URL).hostname]))
SHAMRA_TRUSTED_PROXY = env.text("SHAMRA_TRUSTED_PROXY", "127.0.0.1" if SHAMRA_PUBLIC_URL else "")
SHAMRA_SIGN_UP_IS_OPEN = env.items("SHAMRA_SIGN_UP", ["closed", "open"]) == ["open"]
SHAMRA_MAIL = mail_config(env)
globals().update(SHAMRA_MAIL)

SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = SHAMRA_PUBLIC_URL.startswith("https:")
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
CSRF_TRUSTED_ORIGINS = [SHAMRA_PUBLIC_URL] if SHAMRA_PUBLIC_URL else []

_database, SECRET_KEY = database_and_key(env, SHAMRA_HOME, "" if SHAMRA_DEMO else env.text("DATABASE_URL"))
SHAMRA_KEY_IS_IN_DATABASE = not SECRET_KEY  # A command then loads it as it starts: see cli.py.
DATABASES = {"default": _database}
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *SHAMRA_ALLOWED_HOSTS]
ROOT_URLCONF = "shamra.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "shamra",
    "django_q",  # Before shamra.runs, whose admin replaces its pages.
    "shamra.runs",
    "shamra.providers",
    "discovery",
    "research_plans",
    "django.contrib.admin",
    "django.contrib.auth",
    "shamra.accounts",  # After django.contrib.auth, whose admin it extends.
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "shamra.middleware.content_security_policy",
    "shamra.middleware.blank_null_characters",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "shamra.middleware.forbid_caching",
    "research_plans.middleware.throttle_polls",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "shamra.middleware.confirm_saving",
    "shamra.middleware.reload_when_access_ends",
    "shamra.middleware.ExplainProblems",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [root / "templates" for root in ASSET_ROOTS],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "shamra.views.installation",
            ],
            "builtins": ["django.templatetags.i18n", "django.templatetags.static"],
        },
    }
]

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "plans"
CSRF_FAILURE_VIEW = "shamra.accounts.views.sign_in.form_expired"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ar", "العربية")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LOCALE_PATHS = [PACKAGE / "locale"]
DATETIME_FORMAT = "j F Y، H:i"  # Only Arabic falls back on this: Django has no such format for it.
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATICFILES_DIRS = [root / "static" for root in ASSET_ROOTS]
WHITENOISE_USE_FINDERS = True

# Leases decide what runs again (shamra/runs/leases.py), so django-q2's own time-outs are set too long to matter.
Q_CLUSTER = {
    "name": "shamra",
    "orm": "default",
    "max_attempts": 1,
    "ack_failures": True,
    "queue_limit": 1,
    "timeout": 24 * 3600,
    "retry": 25 * 3600,
    "poll": 0.1,
    "save_limit": -1,
    "scheduler": False,
    "log_level": "WARNING",
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "shamra.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["shamra.api.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "shamra.api.parsers.OneFormatPerRoute",
    "DEFAULT_PAGINATION_CLASS": "shamra.api.pagination.Pagination",
    "DEFAULT_THROTTLE_CLASSES": ["shamra.accounts.rate_limits.ApiThrottle"],
    "DEFAULT_THROTTLE_RATES": {"user": SHAMRA_API_RATE},
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "shamra.api.errors.handle",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Shamra",
    "DESCRIPTION": "From a research topic to a cited research plan, in Arabic or English.",
    "VERSION": __version__,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "AcquisitionStatusEnum": "discovery.models.Acquisition.STATUSES",
        "RoleEnum": ["viewer", "commenter", "editor"],
        "StatusEnum": ["waiting", "running", "done", "failed", "cancelled"],
    },
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}

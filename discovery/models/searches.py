from collections.abc import Collection
from dataclasses import replace

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext as _

from discovery.gaps.report import GapReport
from discovery.models.retractions import Holders
from discovery.queries import boolean
from discovery.queries.query import Query
from discovery.ranking import reasons
from discovery.records.record import OUTSIDE_SOURCES, Found, Record
from shamra.database.fields import typed_json
from shamra.database.models import Numbered, Row
from shamra.runs.models import Run


class Search(Numbered):
    """A literature search. Its request never changes once it is stored, so a review's protocol stays frozen."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    query = models.TextField()
    year_from = models.PositiveSmallIntegerField(null=True, blank=True)
    year_to = models.PositiveSmallIntegerField(null=True, blank=True)
    limit = models.PositiveIntegerField()
    venue = models.CharField(max_length=12, default="all")
    sources = models.JSONField(default=list)  # Empty for the default ones, with their fallback.
    citation_network = models.BooleanField(default=False)
    protocol = models.JSONField(null=True, blank=True)  # Set for a systematic search.
    language = models.CharField(max_length=8, default="en")  # A model writes about the search in this language.
    weights = models.JSONField()
    parent = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    relation = models.CharField(max_length=10, blank=True)  # To its parent: `refine`, `rerun` or `gap`.
    gap_topics = models.JSONField(default=list)  # The topics of the gap that this search tests.
    for_plan = models.BooleanField(default=False)  # A plan's search opens from the plan, and is not listed.
    wordings = models.JSONField(default=list)  # Statements of that plan's topic, against which relevance is judged.
    focus = models.JSONField(default=list)  # Statements that narrow it: the student's answers, and the design.
    submission = models.CharField(max_length=64, blank=True)  # A digest of the form that asked for it.
    created_at = models.DateTimeField(auto_now_add=True)

    run = models.ForeignKey(Run, models.SET_NULL, null=True, blank=True, related_name="+")
    newest_paper = models.BigIntegerField(default=0)  # The highest id of a paper when the search began.
    seeds = models.JSONField(default=list)  # Ids of the hits whose citations are yet to be followed.
    asking_again = models.BooleanField(default=False)  # Failed sources are being retried, with results in view.
    ranked_at = models.DateTimeField(null=True, blank=True)  # Null also while new ranks are being written.
    doubtful_pairs = models.PositiveIntegerField(default=0)
    gaps: GapReport | None = typed_json(null=True, blank=True)
    # Set while `storing` or `deleting` its hits. A `summary` has no hits, and only records a plan's source queries.
    hidden = models.CharField(max_length=8, blank=True)
    hidden_at = models.DateTimeField(null=True, blank=True, db_index=True)  # When that work last made progress.

    class Meta:
        ordering = ["-id"]

    def get_absolute_url(self) -> str:
        return reverse("search", args=[self.pk])

    @property
    def is_systematic(self) -> bool:
        return self.protocol is not None

    @property
    def is_busy(self) -> bool:
        return bool(self.run and self.run.is_active)

    @property
    def is_ranked(self) -> bool:
        """Whether the results are final: ranked, with no citations to follow and no source to ask again."""
        return bool(self.ranked_at and not self.seeds and not self.asking_again)

    @property
    def is_stopping(self) -> bool:
        """After Stop, one more run ranks what had arrived."""
        return bool(self.run and self.run.is_active and self.run.arguments.get("stopped"))

    @property
    def status(self) -> str:
        status = self.run.status if self.run else "done" if self.ranked_at else "failed"
        return "waiting" if status == Run.Status.QUEUED else status

    @property
    def years(self) -> str:
        return f"{self.year_from or ''}-{self.year_to or ''}" if self.year_from or self.year_to else ""

    @property
    def asked(self) -> Query:
        expression = boolean.parse_frozen(self.query) if self.is_systematic else None
        fresh = self.is_systematic or self.relation == "rerun"
        limits = self.limit, self.year_from, self.year_to, self.venue
        return Query(self.query, *limits, expression, fresh, tuple(self.wordings), tuple(self.focus))

    @property
    def results(self) -> "models.QuerySet[Hit]":
        return self.hits.filter(rank__isnull=False).order_by("rank")

    @property
    def shown_results(self) -> "models.QuerySet[Hit]":
        """The results, or nothing while their ranks are being written."""
        return self.results if self.ranked_at else self.results.none()

    def chosen(self, hit_ids: Collection[int]) -> "models.QuerySet[Hit]":
        """The results with these ids. A hit that has since been merged is replaced by the one it was merged into."""
        works = Hit.objects.filter(pk__in=hit_ids).values_list("search", "pk", "duplicate_of")
        return self.results.filter(pk__in=[first or pk for search, pk, first in works if search == self.pk])


class SourceQuery(Row):
    """One query to one source, exactly as it was sent, and its outcome."""

    search = models.ForeignKey(Search, models.CASCADE, related_name="source_queries")
    source = models.CharField(max_length=200)  # A source's name, or a file's.
    # Or `meaning`, `fallback`, `file`, `citations`; or `earlier`, for a query whose records were not kept.
    role = models.CharField(max_length=10, default="database")
    round = models.PositiveSmallIntegerField(default=1)  # The queries of a round are sent before any of the next.
    asked = models.TextField(blank=True, default="")  # One of a plan's queries, in plain words.
    query = models.TextField(blank=True)  # In the source's own syntax.
    limits = models.TextField(blank=True)
    translation = models.TextField(blank=True)
    status = models.CharField(max_length=10, default="running")
    reported = models.BigIntegerField(null=True, blank=True)
    retrieved = models.PositiveIntegerField(default=0)
    repeated = models.PositiveIntegerField(default=0)  # Records that an earlier query to this source had found.
    error = models.CharField(max_length=30, blank=True)
    detail = models.TextField(blank=True)
    warnings = models.JSONField(default=list)  # Codes and details.
    searched_at = models.DateTimeField(auto_now_add=True)


class Hit(Numbered):
    """A record as one source gave it. One of a work's hits carries its merged record, scores and decisions."""

    search = models.ForeignKey(Search, models.CASCADE, related_name="hits")
    source_query = models.ForeignKey(SourceQuery, models.CASCADE, related_name="+")
    received: Found = typed_json()
    duplicate_of = models.BigIntegerField(null=True, blank=True)
    merged: Found | None = typed_json(null=True, blank=True)
    found_in = models.JSONField(default=list)
    only_by_chaining = models.BooleanField(default=False)
    filtered_out = models.BooleanField(default=False)  # By year or venue type.
    is_new = models.BooleanField(null=True, blank=True)  # Whether the parent search lacked it.
    rank = models.PositiveIntegerField(null=True, blank=True)  # Null for what is not among the results.
    on_topic = models.BooleanField(default=False)
    scores = models.JSONField(default=dict)
    tier = models.CharField(max_length=4, blank=True)
    grade = models.PositiveSmallIntegerField(null=True, blank=True)  # By a model: see ranking/grades.py.
    why = models.TextField(blank=True, default="")  # The model's few words on its grade.

    screening = models.CharField(max_length=14, blank=True)  # On title and abstract: `include` or `exclude`.
    full_text = models.CharField(max_length=14, blank=True)  # Then `include`, `exclude` or `not_retrieved`.
    reason = models.TextField(blank=True)  # Why it was excluded, at either stage.
    study = models.CharField(max_length=200, blank=True)  # Shared by the reports of one study.
    decided_at = models.DateTimeField(null=True, blank=True)

    retracted_since = False  # Whether the library now marks it as retracted. This is not stored.

    objects = Holders.as_manager()

    class Meta:
        ordering = ["id"]
        indexes = [models.Index("search", "rank", name="ranked_hits")]

    @property
    def found(self) -> Found:
        found = self.merged or self.received
        return replace(found, record=replace(found.record, retracted=True)) if self.retracted_since else found

    def held(self) -> tuple[int, Record]:
        return self.search.owner_id, self.record

    def mark_retracted(self) -> None:
        self.retracted_since = True

    @property
    def record(self) -> Record:
        return self.found.record

    @property
    def relevance_reason(self) -> str:
        if self.why or not self.on_topic:
            return self.why
        search = self.search
        wordings = [" ".join(search.asked.words)] if search.is_systematic else search.wordings or [search.query]
        return reasons.in_words(self.record, [*wordings, *search.focus], by_meaning=bool(self.found.nearness))

    @property
    def origins(self) -> list[str]:
        return [_("Library") if name == "library" else OUTSIDE_SOURCES.get(name, name) for name in self.found_in]


class Acquisition(Row):
    """A paper whose full text a user means to get. It outlives the search that found it."""

    STATUSES = ("queued", "acquired", "unavailable")

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    found: Found = typed_json()
    status = models.CharField(max_length=12, default="queued")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Holders.as_manager()

    @property
    def record(self) -> Record:
        return self.found.record

    def held(self) -> tuple[int, Record]:
        return self.owner_id, self.record

    def mark_retracted(self) -> None:
        self.found = replace(self.found, record=replace(self.record, retracted=True))

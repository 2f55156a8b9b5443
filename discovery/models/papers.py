from dataclasses import fields

from django.conf import settings
from django.db import models
from django.urls import reverse

from discovery.records.names import Name
from discovery.records.record import Record
from shamra.database.fields import typed_json
from shamra.database.models import Numbered, Row

RECORD_FIELDS = [field.name for field in fields(Record) if field.name != "paper_id"]


class Paper(Numbered):
    """A work in one user's library, or in the shared one when it has no owner.

    Its fields are the best of every record linked to it, under its owner's corrections.
    """

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True)
    source = models.CharField(max_length=30, default="library")
    source_id = models.TextField(blank=True)
    repository = models.TextField(blank=True, default="")
    title = models.TextField()
    abstract = models.TextField(blank=True)
    other_title = models.TextField(blank=True, default="")
    other_abstract = models.TextField(blank=True, default="")
    authors: tuple[Name, ...] = typed_json(default=list)
    year = models.PositiveSmallIntegerField(null=True, blank=True)
    hijri_year = models.PositiveSmallIntegerField(null=True, blank=True)
    type = models.CharField(max_length=20, blank=True)
    degree = models.CharField(max_length=10, blank=True, default="")
    venue = models.TextField(blank=True)
    volume = models.TextField(blank=True)
    issue = models.TextField(blank=True)
    pages = models.TextField(blank=True)
    publisher = models.TextField(blank=True)
    doi = models.TextField(blank=True, db_index=True)
    url = models.TextField(blank=True)
    language = models.CharField(max_length=8)
    keywords: tuple[str, ...] = typed_json(default=list)
    citations = models.PositiveIntegerField(null=True, blank=True)
    retracted = models.BooleanField(default=False)
    fictional = models.BooleanField(default=False)
    title_markup = models.TextField(blank=True, default="")
    editors: tuple[Name, ...] = typed_json(default=list)
    translators: tuple[Name, ...] = typed_json(default=list)
    cut_short: tuple[str, ...] = typed_json(default=list)
    edition = models.TextField(blank=True, default="")
    place = models.TextField(blank=True, default="")
    month = models.PositiveSmallIntegerField(null=True, blank=True)
    day = models.PositiveSmallIntegerField(null=True, blank=True)
    original_year = models.PositiveSmallIntegerField(null=True, blank=True)
    in_press = models.BooleanField(default=False)
    number = models.TextField(blank=True, default="")
    article_number = models.TextField(blank=True, default="")
    eprint = models.TextField(blank=True, default="")
    genre = models.TextField(blank=True, default="")
    authority = models.TextField(blank=True, default="")
    division = models.TextField(blank=True, default="")
    venue_date = models.TextField(blank=True, default="")
    accessed = models.TextField(blank=True, default="")
    created_at = models.DateTimeField(auto_now_add=True)
    original: Record | None = typed_json(null=True, blank=True)  # The first record, once the fields differ from it.
    corrections = models.JSONField(null=True, blank=True)  # The fields that were typed over.
    imported_by = models.ForeignKey("discovery.Import", models.SET_NULL, null=True, blank=True, related_name="papers")

    class Meta:
        ordering = ["id"]
        indexes = [
            # It holds all that a search filters by, so that no row has to be read.
            models.Index("id", "owner", "language", "type", "year", "imported_by", name="paper_filters"),
            models.Index("id", condition=models.Q(retracted=True), name="retracted_papers"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("paper", args=[self.pk])

    @property
    def received(self) -> Record:
        return self.original or Record(**{name: getattr(self, name) for name in RECORD_FIELDS})

    @property
    def record(self) -> Record:
        return Record(**{name: getattr(self, name) for name in RECORD_FIELDS}, paper_id=str(self.pk))

    @property
    def embedded_text(self) -> str:
        return f"{self.title}\n{self.abstract}".strip()

    def describe(self, record: Record) -> None:
        for name in RECORD_FIELDS:
            setattr(self, name, getattr(record, name))


class Copy(Row):
    """A further record of a paper, kept as it was received so that it can be unlinked."""

    paper = models.ForeignKey(Paper, models.CASCADE, related_name="copies")
    original: Record = typed_json()
    corrections = models.JSONField(null=True, blank=True)  # Made while it was a paper of its own.
    reason = models.CharField(max_length=20)

    @property
    def received(self) -> Record:
        return self.original

    @property
    def record(self) -> Record:
        return self.original.corrected(self.corrections)


class Pair(Numbered):
    """Two papers that may be one work, the older first. Once a person says that they are not, they never merge."""

    first = models.ForeignKey(Paper, models.CASCADE, related_name="+")
    second = models.ForeignKey(Paper, models.CASCADE, related_name="+")
    reason = models.CharField(max_length=20)
    kept_apart = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="one_row_a_pair")]


class MatchKey(Numbered):
    """A hash under which an import finds the papers worth comparing with a record."""

    key = models.BigIntegerField(db_index=True)
    paper = models.ForeignKey(Paper, models.CASCADE, related_name="+")

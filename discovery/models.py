from dataclasses import fields

from django.conf import settings
from django.db import models

from discovery.dedupe import title_key
from discovery.records import Record

RECORD_FIELDS = [field.name for field in fields(Record) if field.name != "paper_id"]


class Paper(models.Model):
    """A work in one user's library, or in the shared one when it has no owner."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True)
    source = models.CharField(max_length=30, default="library")
    source_id = models.TextField(blank=True)
    title = models.TextField()
    title_key = models.CharField(max_length=32, db_index=True)
    abstract = models.TextField(blank=True)
    authors = models.JSONField(default=list)  # [{"family", "given"}]
    year = models.PositiveSmallIntegerField(null=True, blank=True)
    hijri_year = models.PositiveSmallIntegerField(null=True, blank=True)
    type = models.CharField(max_length=20, blank=True)
    venue = models.TextField(blank=True)
    volume = models.TextField(blank=True)
    issue = models.TextField(blank=True)
    pages = models.TextField(blank=True)
    publisher = models.TextField(blank=True)
    doi = models.TextField(blank=True, db_index=True)
    url = models.TextField(blank=True)
    language = models.CharField(max_length=8)
    keywords = models.JSONField(default=list)
    citations = models.PositiveIntegerField(null=True, blank=True)
    retracted = models.BooleanField(default=False)
    fictional = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"#{self.pk}"  # No title: the admin lists these before it deletes an account.

    @property
    def record(self) -> Record:
        return Record.from_stored({name: getattr(self, name) for name in RECORD_FIELDS} | {"paper_id": str(self.pk)})

    def describe(self, record: Record) -> None:
        stored = record.to_stored()
        for name in RECORD_FIELDS:
            setattr(self, name, stored[name])
        self.title_key = title_key(record.title)

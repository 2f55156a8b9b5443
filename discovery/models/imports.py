from django.conf import settings
from django.db import models
from django.urls import reverse

from discovery.formats.import_report import ImportReport
from shamra.database.fields import typed_json
from shamra.database.models import Numbered, Row
from shamra.runs.models import Run


class Import(Numbered):
    """Files sent together, which a worker reads into the sender's library or the shared one."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    shared = models.BooleanField(default=False)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.pk])

    @property
    def owner_id(self) -> int | None:
        return None if self.shared else self.user_id

    @property
    def is_busy(self) -> bool:
        return bool(self.run and self.run.is_active)

    @property
    def reports(self) -> list[ImportReport]:
        return [file.progress for file in self.files.all()]

    @property
    def status(self) -> str:
        if self.run and self.run.is_active:
            return "running" if self.run.status == Run.Status.RUNNING else "waiting"
        if all(file.finished for file in self.files.all()):
            return "done" if any(report.read for report in self.reports) else "failed"
        return "cancelled" if self.run and self.run.status == Run.Status.CANCELLED else "failed"

    @property
    def can_resume(self) -> bool:
        # If there is no run, the server stopped before the whole upload was stored.
        return bool(self.run) and not self.is_busy and not all(file.finished for file in self.files.all())

    @property
    def percent(self) -> int:
        shares = [
            1 if file.finished else min(0.99, file.progress.position / (file.progress.total or 1))
            for file in self.files.all()
        ]
        return int(100 * sum(shares) / (len(shares) or 1))


class ImportFile(Row):
    upload = models.ForeignKey(Import, models.CASCADE, related_name="files")
    pasted_dois = models.BooleanField(default=False)
    progress: ImportReport = typed_json()  # Saved with each batch so that the work resumes after it.
    finished = models.BooleanField(default=False)


class UploadChunk(Numbered):
    """Part of a file that is yet to be read. It is in the database, where any worker can reach it."""

    file = models.ForeignKey(ImportFile, models.CASCADE, related_name="chunks")
    content = models.BinaryField()

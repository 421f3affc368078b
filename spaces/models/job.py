from uuid import uuid4

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from spaces.lib import acting
from spaces.models.privacy import Shareable
from spaces.models.space import Space, Thread
from spaces.models.text import Record

IS_ACTIVE = models.Q(status__in=["queued", "running"])


class Job(Shareable):
    """Slow work, run by whichever process is up."""

    class Kind(models.TextChoices):
        COMPILE = "compile", _("Compilation")
        CONFLICTS = "conflicts", _("Check for conflicts")
        SUMMARY = "summary", _("Summary")
        REPLY = "reply", _("Reply")
        CHECK_IN = "check_in", _("Check-in")
        IMPORT = "import", _("Import")

    class Status(models.TextChoices):
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    ACTIVE = (Status.QUEUED, Status.RUNNING)

    uuid = models.UUIDField(default=uuid4, unique=True)
    space = models.ForeignKey(Space, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=20, choices=Kind)
    record = models.ForeignKey(Record, models.CASCADE, null=True, blank=True, related_name="jobs")
    thread = models.ForeignKey(Thread, models.CASCADE, null=True, blank=True, related_name="jobs")
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED, db_index=True)
    started_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        default=acting.person_id,
        related_name="+",
        db_index=False,
        help_text="It runs as this person.",
    )
    options = models.JSONField(default=dict, blank=True)
    language = models.CharField(max_length=10)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=1)
    result = models.JSONField(default=dict, blank=True)
    error = models.TextField(blank=True)
    attempt = models.PositiveIntegerField(default=0, help_text="Tells a runner that the job is no longer its own.")
    lease_until = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = _("job")
        constraints = [
            models.UniqueConstraint(fields=["kind", "record"], condition=IS_ACTIVE, name="one_active_job_per_record"),
            models.UniqueConstraint(fields=["kind", "thread"], condition=IS_ACTIVE, name="one_active_job_per_thread"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.status}"

    @property
    def is_active(self) -> bool:
        return self.status in self.ACTIVE

    @property
    def can_retry(self) -> bool:
        return self.status in (self.Status.FAILED, self.Status.CANCELLED)

    @property
    def retries(self) -> int:
        return sum(call.attempts - 1 for call in self.calls.all())

    @property
    def cut_warning(self) -> str:
        return next((call.cut_warning for call in self.calls.all() if call.is_cut), "")


class ModelCall(Shareable):
    """The tokens of one call; null where the call ended before the server reported them. It outlives its job."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="model_calls")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="calls")
    model = models.TextField()
    prompt_tokens = models.PositiveBigIntegerField(null=True)
    completion_tokens = models.PositiveBigIntegerField(null=True)
    attempts = models.PositiveSmallIntegerField(db_default=1, default=1)
    is_cut = models.BooleanField(db_default=False, default=False, help_text="The server read only part of the prompt.")
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.model

    @property
    def cut_warning(self) -> str:
        warning = _(
            "The model's server read only %(count)s tokens, and seems to have dropped the rest of the prompt. "
            "Raise the server's context size, or lower the one under Workshop, Model to match it."
        )
        return warning % {"count": f"{self.prompt_tokens:,}"} if self.is_cut else ""


class Preference(models.Model):
    """A setting of the whole installation. Secrets are kept apart, in `spaces.db.vault`."""

    name = models.CharField(max_length=40, unique=True)
    value = models.JSONField()

    def __str__(self) -> str:
        return self.name

from datetime import datetime

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from spaces.lib.spans import Span
from spaces.models import Record, Space, Status, Version
from spaces.models.privacy import Guarded, in_sight

# A change to any part of one of these takes all of it out of recall, and gives the rest itself.
RETIRED_WHOLE = (Record.Kind.MEMORY, Record.Kind.SUMMARY_ITEM)


class Change(Guarded):
    """The owner's word that a statement no longer stands. Its record holds the new statement."""

    class Kind(models.TextChoices):
        CORRECTION = "correction", _("It was wrong")
        CHANGE = "change", _("It has changed")
        CONFLICT = "conflict", _("It is disputed")

    class State(models.TextChoices):
        PENDING = "pending", _("Pending")
        SCHEDULED = "scheduled", _("Scheduled")
        ACTIVE = "active", _("In force")
        SUPERSEDED = "superseded", _("Superseded")
        STALE = "stale", _("Target edited since")
        DISABLED = "disabled", _("Recall off")
        UNAVAILABLE = "unavailable", _("Evidence deleted")
        ARCHIVED = "archived", _("Archived")

    private_through = ("record",)

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="change")
    space = models.ForeignKey(Space, models.CASCADE, related_name="changes", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind)
    status = models.CharField(max_length=20, choices=Status, default=Status.PENDING)
    target = models.ForeignKey(Version, models.CASCADE, related_name="targeted_by")
    # The passage of the target that no longer stands. With no end, all of it.
    start = models.PositiveIntegerField(default=0)
    end = models.PositiveIntegerField(null=True, blank=True)
    evidence = models.ForeignKey(Record, models.SET_NULL, null=True, blank=True, related_name="evidence_for")
    effective_at = models.DateTimeField()
    has_started = models.BooleanField(default=False, help_text="Its time had come, so no clock can put it off again.")
    needs_decision = models.BooleanField(default=True, help_text="Pending, or confirmed but stale or unavailable.")
    are_copies_chosen = models.BooleanField(default=False, help_text="Else confirming it covers the default ones.")
    status_before = models.CharField(max_length=20, choices=Status, default=Status.PENDING, help_text="For undo.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = pgettext_lazy("noun", "change")
        indexes = [
            models.Index(fields=["space", "created_at"]),
            models.Index(fields=["space", "created_at"], condition=Q(needs_decision=True), name="changes_to_decide"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def is_private(self) -> bool:
        """Whether it is a change to private text, which is never shared."""
        return bool(self.target.record.private_to_id)

    @property
    def awaits_sharing(self) -> bool:
        return bool(self.record.private_to_id) and not self.is_private

    @property
    def span(self) -> Span:
        return self.start, len(self.target.body) if self.end is None else self.end

    def find_current_passage(self) -> Span | None:
        """Return its passage in its target's current text, or None for all. Only its covers follow each edit."""
        if self.end is None:
            return None
        if self.target_id == self.target.record.current_id:
            return self.start, self.end
        moved = self.covers.filter(record=self.target.record_id).exclude(end=None).order_by("start").first()
        return (moved.start, moved.end) if moved and moved.end else None


class Cover(Guarded):
    """A record, or a passage of one, that a change takes out of recall while in force: its target, or a copy.

    A source is never withheld, so a cover on one only brings the change along with that passage.
    """

    change = models.ForeignKey(Change, models.CASCADE, related_name="covers")
    record = models.ForeignKey(Record, models.CASCADE, related_name="covers", db_index=False)
    start = models.PositiveIntegerField(default=0)
    end = models.PositiveIntegerField(null=True, blank=True, help_text="Empty for the whole record.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["record", "change", "start"], name="cover_passage_once")]

    def __str__(self) -> str:
        return f"{self.change_id} covers {self.record_id}"

    @classmethod
    def is_in_sight(cls) -> Q:
        """A memory that a reviewer retires is retired for all, though the change that did it be private."""
        retires_a_memory = Q(record__kind=Record.Kind.MEMORY, change__status=Status.ACCEPTED)
        return in_sight("record") & (in_sight("change__record") | retires_a_memory)


def in_force(as_of: datetime | None = None, path: str = "") -> Q:
    """The condition that a change, reached by `path`, is in force. A correction also applies to any earlier time."""
    now = timezone.now()
    is_due = Q(**{f"{path}effective_at__lte": max(now, as_of or now)})
    applies = Q(**{f"{path}status": Status.ACCEPTED}) & (Q(**{f"{path}has_started": True}) | is_due)
    if as_of and as_of < now:
        applies &= ~Q(**{f"{path}kind": Change.Kind.CHANGE, f"{path}effective_at__gt": as_of})
    return applies


def is_covered(record_path: str, as_of: datetime | None = None) -> Exists:
    """The condition that a change in force covers a memory, or any part of it."""
    return Exists(Cover.objects.filter(in_force(as_of, "change__"), record=OuterRef(record_path)))

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from spaces.lib import acting, limits
from spaces.models.actor import Actor
from spaces.models.privacy import Guarded
from spaces.models.space import Space
from spaces.models.text import Version


class Attributed(models.Model):
    """A row that says who caused it. The names are copied, so that they outlast a revoked key."""

    actor_kind = models.CharField(max_length=20, choices=Actor.Kind, blank=True, help_text="Empty if not recorded.")
    actor_name = models.CharField(max_length=limits.LABEL, blank=True)
    key_name = models.CharField(max_length=limits.LABEL, blank=True)
    user_name = models.CharField(max_length=limits.USER_NAME, blank=True, default=acting.person_name, db_default="")

    class Meta:
        abstract = True

    @property
    def actor(self) -> Actor:
        return Actor(self.actor_kind, self.actor_name, self.key_name, self.user_name)

    @actor.setter
    def actor(self, actor: Actor) -> None:
        self.actor_kind = actor.kind
        self.actor_name = actor.name
        self.key_name = actor.key_name


class Event(Attributed, Guarded):
    """A line of the timeline, which opens the version of that moment."""

    class Kind(models.TextChoices):
        SOURCE = "source", _("Source")
        MEMORY = "memory", _("Memory")
        CHANGE = "change", _("Change")
        # These own no record. Their version is a summary's last message, or the memory's.
        SUMMARY = "summary", _("Summary")
        RELATION = "relation", _("Relation")
        FLAG = "flag", _("Flagged memory")

    class Action(models.TextChoices):
        ADDED = "added", _("Added")
        PROPOSED = "proposed", _("Proposed")
        SHARED = "shared", _("Shared")
        WITHDRAWN = "withdrawn", _("Withdrawn")
        CONFIRMED = "confirmed", _("Confirmed")
        EDITED = "edited", _("Edited")
        ARCHIVED = "archived", _("Archived")
        REOPENED = "reopened", _("Returned to review")
        MERGED = "merged", _("Merged")
        STANDING = "standing", _("Made standing")
        NOT_STANDING = "not_standing", _("No longer standing")

    private_through = ("version__record",)

    space = models.ForeignKey(Space, models.CASCADE, related_name="events", db_index=False)
    version = models.ForeignKey(Version, models.CASCADE, related_name="events")
    other = models.ForeignKey(
        Version,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        db_index=False,
        help_text="A relation's target.",
    )
    kind = models.CharField(max_length=20, choices=Kind)
    action = models.CharField(max_length=20, choices=Action)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["space", "at"]),
            models.Index(fields=["space", "kind", "at"]),
            models.Index(fields=["other"], condition=models.Q(other__isnull=False), name="relation_events"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.action}"

from uuid import uuid4

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from spaces.lib import limits
from spaces.lib.acting import Person
from spaces.models import Record, Space, Version
from spaces.models.actor import Actor
from spaces.models.privacy import Personal
from spaces.people import to_person


class AgentKey(Personal):
    """A key that lets an agent into one space over HTTP, as the person who made it. It is shown once, never stored."""

    uuid = models.UUIDField(default=uuid4, unique=True)
    space = models.ForeignKey(Space, models.CASCADE, related_name="agent_keys")
    name = models.CharField(max_length=limits.LABEL, blank=True)
    key_hash = models.CharField(max_length=64, unique=True)
    token_family = models.UUIDField(
        null=True, blank=True, unique=True, help_text="Of the OAuth tokens that stand for it, if it is a connector's."
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = _("agent key")
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name or self.uuid.hex[:8]

    @property
    def actor(self) -> Actor:
        return Actor(Actor.Kind.AGENT, key_name=str(self))

    @property
    def person(self) -> Person | None:
        return to_person(self.private_to) if self.private_to else None


class Offer(Personal):
    """A proposal that was shown to the person in one session of their host, and the code that decides it there."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="offers", db_index=False)
    session_key = models.CharField(max_length=64)
    record = models.ForeignKey(Record, models.SET_NULL, null=True, blank=True, related_name="offers")
    revision = models.PositiveIntegerField()
    rival = models.ForeignKey(
        Version,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="Of a second code: the memory that it replaces by a proposal, or keeps beside a change's words.",
    )
    code = models.CharField(max_length=8, blank=True, help_text="Empty if it was shown with its link alone.")
    is_used = models.BooleanField(default=False)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["space", "session_key"])]

    def __str__(self) -> str:
        return f"offer of {self.record_id}"

"""What agents' hooks stored and were given. These rows only point to text, so deleting it erases it here too."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from spaces.lib import limits
from spaces.models.privacy import Guarded, Personal
from spaces.models.space import Space
from spaces.models.text import Record, Version


class HookEvent(Personal):
    class Kind(models.TextChoices):
        START = "start", _("Session started")
        RESUME = "resume", _("Session resumed")
        SUBAGENT = "subagent", _("Subagent started")
        PROMPT = "prompt", _("Prompt")
        ANSWER = "answer", _("Answer")
        TOOL = "tool", _("Tool call")

    class Omission(models.TextChoices):
        PAUSED = "paused", _("Not stored: paused")
        PRIVATE = "private", _("Not stored: private")
        DELETED = "deleted", _("Not stored: you deleted this conversation")
        NO_CAPTURE = "no_capture", _("Not stored: this agent is connected without capture")
        TOO_LONG = "too_long", _("Not stored: over 200,000 characters")

    space = models.ForeignKey(Space, models.CASCADE, related_name="hook_events", db_index=False)
    host = models.CharField(max_length=limits.LABEL)
    kind = models.CharField(max_length=20, choices=Kind)
    session_key = models.CharField(max_length=64, db_index=True, help_text="The key that an import of its log has.")
    subagent = models.CharField(max_length=limits.LABEL, blank=True, help_text="Its context is its own.")
    repository = models.CharField(max_length=limits.TITLE, blank=True)
    message = models.ForeignKey(Record, models.CASCADE, null=True, blank=True, related_name="hook_events")
    omission = models.CharField(max_length=20, choices=Omission, blank=True)
    has_asked_agent = models.BooleanField(default=False, db_default=False, help_text="To remember a correction.")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["space", "at"]),
            models.Index(fields=["space"], condition=models.Q(message=None), name="hook_events_without_text"),
        ]

    def __str__(self) -> str:
        return f"{self.host} {self.kind}"


class Addition(Guarded):
    """Something that a hook added to an agent's context, and why."""

    class Reason(models.TextChoices):
        STANDING = "standing", _("Standing")
        BRIEF = "brief", _("Holds here")
        TITLE = "title", _("Only its title, for lack of room")
        OWN_FILE = "own_file", _("Not given: its own rules file says it")
        CORRECTION = "correction", _("What you said next")
        RECENT = "recent", _("A recent conversation")
        MATCH = "match", _("A strong match")
        STATEMENT = "statement", _("Something lasting that you said")
        FILE = "file", _("About a file that it used")
        FAILURE = "failure", _("About an error that it met")
        TAKEN_UP = "taken_up", _("The work that you took up")
        NAMED = "named", _("A strong match, only named")
        CHANGE = "change", _("A change in force")

    private_through = ("event",)

    event = models.ForeignKey(HookEvent, models.CASCADE, related_name="additions")
    version = models.ForeignKey(Version, models.CASCADE, related_name="additions")
    start = models.PositiveIntegerField(default=0)
    end = models.PositiveIntegerField(default=0)
    reason = models.CharField(max_length=20, choices=Reason)
    words = models.CharField(max_length=limits.TITLE, blank=True, help_text="Those that it shares with the prompt.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.version_id} for {self.event_id}"

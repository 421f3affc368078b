from datetime import time, timedelta
from uuid import uuid4
from zoneinfo import ZoneInfo

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from chat.models.session import Message
from spaces.models import Space, Version
from spaces.models.privacy import PER_PERSON, Guarded, Personal


class Topic(Guarded):
    """A sentence about something ahead or unsettled. It holds no text, so it follows its message in every way."""

    class State(models.TextChoices):
        OPEN = "open", _("Still open")
        DUE = "due", _("Due")
        CLOSED = "closed", _("Closed")

    # It closes by itself this long after its day or its last mention.
    LIFE = timedelta(30)

    private_through = ("version__record",)

    uuid = models.UUIDField(default=uuid4, unique=True)
    space = models.ForeignKey(Space, models.CASCADE, related_name="topics")
    version = models.ForeignKey(Version, models.CASCADE, related_name="topics")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    day = models.DateField(null=True, blank=True)
    due_at = models.DateTimeField(null=True, blank=True)
    closes_at = models.DateTimeField()
    is_dismissed = models.BooleanField(default=False, help_text="Whether the person said that it is no topic.")
    has_checked_in = models.BooleanField(default=False, help_text="It stays set when the check-in is deleted.")
    check_in = models.OneToOneField(Message, models.SET_NULL, null=True, blank=True, related_name="checked_topic")
    is_unread = models.BooleanField(default=False)

    class Meta:
        verbose_name = _("topic")
        constraints = [models.UniqueConstraint(fields=["version", "start"], name="one_topic_per_sentence")]

    def __str__(self) -> str:
        return f"topic {self.pk}"

    @property
    def text(self) -> str:
        return self.version.body[self.start : self.end]

    @property
    def state(self) -> "Topic.State":
        now = timezone.now()
        if self.closes_at <= now:
            return self.State.CLOSED
        return self.State.DUE if self.due_at and self.due_at <= now else self.State.OPEN


class CheckInSettings(Personal):
    """What one person allows in one space, and how much of that has been used."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="check_in_settings")
    is_on = models.BooleanField(default=False)
    may_use_model = models.BooleanField(default=False)
    time_zone = models.CharField(max_length=64, default=timezone.get_default_timezone_name)
    quiet_from = models.TimeField(default=time(21))
    quiet_until = models.TimeField(default=time(9))
    daily_limit = models.PositiveSmallIntegerField(default=1)
    last_sent_at = models.DateTimeField(null=True, blank=True)
    sent_that_day = models.PositiveSmallIntegerField(default=0)

    class Meta:
        verbose_name_plural = "check-in settings"
        constraints = [models.UniqueConstraint("space", PER_PERSON, name="check_in_settings_per_person")]

    def __str__(self) -> str:
        return f"check-ins {self.pk}"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def is_quiet(self) -> bool:
        now = timezone.localtime(timezone=self.zone).time()
        if self.quiet_from <= self.quiet_until:
            return self.quiet_from <= now < self.quiet_until
        return not self.quiet_until <= now < self.quiet_from

    @property
    def sent_today(self) -> int:
        last_day = self.last_sent_at and timezone.localdate(self.last_sent_at, self.zone)
        return self.sent_that_day if last_day == timezone.localdate(timezone=self.zone) else 0

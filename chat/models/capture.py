import hashlib

from django.db import models
from django.utils import timezone

from spaces.models import Space, Thread
from spaces.models.privacy import PER_PERSON, Personal


class Pause(Personal):
    """A time in which hooks were off. It is kept, so that its turns stay out when their log is imported."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="pauses")
    start = models.DateTimeField(default=timezone.now)
    end = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint("space", PER_PERSON, condition=models.Q(end=None), name="one_open_pause")
        ]

    def __str__(self) -> str:
        return f"pause {self.pk}"


class SeenTurn(Personal):
    """A turn of an agent's session that has been dealt with. It outlives its conversation, which a fork may repeat."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="seen_turns", db_index=False)
    thread = models.ForeignKey(Thread, models.SET_NULL, null=True, blank=True, related_name="+")
    key = models.CharField(max_length=32, help_text="A hash of its text and, if a log gave it, of its id.")
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint("space", "key", "at", PER_PERSON, name="see_turn_once")]

    def __str__(self) -> str:
        return self.key

    @staticmethod
    def make_key(text: str, turn_id: str = "") -> str:
        """White space is left out, since a host's events and its log space a turn differently."""
        return hashlib.sha256(f"{turn_id}\n{''.join(text.split())}".encode()).hexdigest()[:32]

from collections.abc import Sequence
from uuid import UUID

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from chat.models.capture import SeenTurn
from spaces.lib import credentials, limits
from spaces.models import Record, Space, Thread
from spaces.models.privacy import PER_PERSON, Guarded, Personal

CHECK_IN = "check-in:"  # begins the client id of one


class Role(models.TextChoices):
    USER = "user", _("You")
    ASSISTANT = "assistant", _("Assistant")


class Session(Personal):
    thread = models.OneToOneField(Thread, models.CASCADE, primary_key=True, related_name="session")
    space = models.ForeignKey(Space, models.CASCADE, related_name="sessions", db_index=False)
    binding = models.CharField(max_length=limits.REFERENCE, blank=True)
    branch = models.CharField(max_length=limits.TITLE, blank=True, help_text="On which an agent last worked.")
    changed_files = models.TextField(blank=True, help_text="The latest paths that it changed, one a line.")
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = _("conversation")
        constraints = [
            models.UniqueConstraint(
                "space", "binding", PER_PERSON, condition=~models.Q(binding=""), name="one_session_per_binding"
            )
        ]
        indexes = [models.Index(fields=["space", "updated_at"])]

    def __str__(self) -> str:
        return str(self.thread)

    @property
    def uuid(self) -> UUID:
        return self.thread.uuid

    def note_work(self, branch: str, paths: Sequence[str]) -> bool:
        """Take in where an agent has worked, without saving. Return whether that was news."""
        before = (self.branch, self.changed_files)
        known = [*self.changed_files.splitlines(), *(" ".join(path.splitlines()) for path in paths)]
        self.branch = branch or self.branch
        self.changed_files = "\n".join(list(dict.fromkeys(known))[-limits.LIST :])
        return before != (self.branch, self.changed_files)


class Message(Guarded):
    """One turn of a conversation. Messages are read by position, whatever times they carry."""

    private_through = ("session",)

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="message")
    session = models.ForeignKey(Session, models.CASCADE, related_name="messages")
    role = models.CharField(max_length=20, choices=Role)
    client_id = models.CharField(max_length=limits.REFERENCE)
    is_deleted = models.BooleanField(default=False, help_text="Whether it only holds the place of a deleted one.")
    deleted_fingerprint = models.CharField(max_length=32, blank=True)

    class Meta:
        verbose_name = _("message")
        constraints = [models.UniqueConstraint(fields=["session", "client_id"], name="one_message_per_client_id")]

    def __str__(self) -> str:
        return f"{self.role} {self.pk}"

    @property
    def position(self) -> int:
        return self.record.position

    @property
    def body(self) -> str:
        return self.record.current.body

    @property
    def is_check_in(self) -> bool:
        return self.role == Role.ASSISTANT and self.client_id.startswith(CHECK_IN) and not self.record.is_live

    @property
    def fingerprint(self) -> str:
        """A hash of its text as a hook would have stored it."""
        return self.deleted_fingerprint if self.is_deleted else SeenTurn.make_key(credentials.mask(self.body)[0])

from uuid import uuid4

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from spaces.lib import acting, limits
from spaces.models.privacy import Personal


class Status(models.TextChoices):
    """Where a reviewable item stands. Only a person moves one to ACCEPTED."""

    PENDING = "pending", _("Pending")
    ACCEPTED = "accepted", _("Confirmed")
    ARCHIVED = "archived", _("Archived")


class SpaceManager(models.Manager["Space"]):
    def get_queryset(self) -> models.QuerySet["Space"]:
        """The spaces of the acting person. To anyone else, a space does not exist."""
        joined = Q(pk__in=Membership.objects.filter(user=acting.PERSON).values("space"))
        unowned = Q(acting.IS_NOBODY, has_members=False)
        return super().get_queryset().filter(unowned | joined | Q(acting.IS_UNRESTRICTED), is_deleted=False)


class Space(models.Model):
    class Kind(models.TextChoices):
        WORK = "work", _("Work: evidence and decisions")
        COMPANION = "companion", _("Companion: relaxed conversation")

    uuid = models.UUIDField(default=uuid4, unique=True)
    name = models.CharField(max_length=limits.SPACE_NAME)
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.WORK)
    description = models.TextField(blank=True)
    persona = models.TextField()
    chat_recall = models.BooleanField(default=True)
    chat_sources = models.BooleanField(default=True, help_text="Whether a reply is given passages of sources.")
    suggests = models.BooleanField(default=True, help_text="Whether prompts are looked at as hooks store them.")
    is_sample = models.BooleanField(default=False)
    # A large space is removed in batches, and is hidden from the first.
    is_deleted = models.BooleanField(default=False)
    has_members = models.BooleanField(default=False, db_default=False, help_text="Set for good, with its first owner.")
    created_at = models.DateTimeField(default=timezone.now)

    objects = SpaceManager()

    class Meta:
        verbose_name = _("space")
        ordering = ["is_sample", "pk"]
        # Among members' spaces a name may recur, since a refusal would tell of someone else's.
        constraints = [
            models.UniqueConstraint(
                Lower("name"), condition=Q(is_deleted=False, has_members=False), name="one_space_per_name"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_companion(self) -> bool:
        return self.kind == self.Kind.COMPANION


class Role(models.TextChoices):
    """Each can do all that those before it can."""

    READER = "reader", _("Reader")
    CONTRIBUTOR = "contributor", _("Contributor")
    REVIEWER = "reviewer", _("Reviewer")
    OWNER = "owner", _("Owner")

    def includes(self, other: "Role") -> bool:
        return Role.values.index(self) >= Role.values.index(other)


class Membership(models.Model):
    space = models.ForeignKey(Space, models.CASCADE, related_name="memberships", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = _("member")
        constraints = [models.UniqueConstraint(fields=["space", "user"], name="join_once")]

    def __str__(self) -> str:
        return f"{self.user_id} as {self.role}"


class Thread(Personal):
    """A conversation, as far as search and changes need to know it. The chat app owns the rest."""

    uuid = models.UUIDField(default=uuid4, unique=True)
    space = models.ForeignKey(Space, models.CASCADE, related_name="threads")
    title = models.CharField(max_length=limits.SESSION_TITLE, blank=True)
    is_title_derived = models.BooleanField(default=False, help_text="Set once a change has renamed it.")
    next_title = models.CharField(max_length=limits.SESSION_TITLE, blank=True)
    next_title_at = models.DateTimeField(null=True, blank=True, help_text="When a scheduled change renames it.")
    recall_enabled = models.BooleanField(default=True)
    repository = models.CharField(max_length=limits.TITLE, blank=True, help_text="Where an agent held it.")
    is_scripted = models.BooleanField(default=False, db_default=False, help_text="A program gave its prompts.")

    class Meta:
        indexes = [models.Index(fields=["space", "repository"])]

    def __str__(self) -> str:
        return self.current_title or str(_("Untitled conversation"))

    @property
    def current_title(self) -> str:
        is_renamed = self.next_title_at and self.next_title_at <= timezone.now()
        return self.next_title if is_renamed else self.title

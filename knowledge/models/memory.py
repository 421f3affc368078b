from typing import TYPE_CHECKING, Any, ClassVar, Self
from uuid import uuid4

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from changes.models import Cover
from knowledge.models.lesson import Lesson
from spaces.lib import limits, repositories
from spaces.lib.errors import AppError
from spaces.models import Citation, Record, Space, Status
from spaces.models.privacy import GuardedManager, Personal, Shareable

if TYPE_CHECKING:
    from knowledge.models.experience import Flag


class MemoryQuerySet(models.QuerySet["Memory"]):
    def of(self, space: Space) -> "MemoryQuerySet":
        return self.filter(space=space).select_related("space", "record__current")

    def accepted(self) -> "MemoryQuerySet":
        return self.filter(status=Status.ACCEPTED)


MemoryManager = GuardedManager.from_queryset(MemoryQuerySet)


class Memory(Shareable):
    class Kind(models.TextChoices):
        CONCEPT = "concept", _("Fact")
        DECISION = "decision", _("Decision")
        QUESTION = "question", _("Question")
        PREFERENCE = "preference", _("Preference")
        EXPERIENCE = "experience", _("Experience")
        AGREEMENT = "agreement", _("Agreement")
        RULE = "rule", _("Rule")
        WORKFLOW = "workflow", _("Workflow")

    class Author(models.TextChoices):
        OWNER = "owner", _("Written by you")
        AGENT = "agent", _("Proposed by an agent")
        MODEL = "model", _("Compiled by the model")
        IMPORT = "import", _("Imported")
        XINGXI = "xingxi", _("Suggested by Xingxi from your words")

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="memory")
    space = models.ForeignKey(Space, models.CASCADE, related_name="memories", db_index=False)
    # A private proposal gets its number when it is shared, or the gaps would tell of it.
    number = models.PositiveIntegerField(
        null=True, help_text="The knowledgeId. Counted per space, so it tells of no other."
    )
    kind = models.CharField(max_length=20, choices=Kind)
    status = models.CharField(max_length=20, choices=Status, default=Status.PENDING)
    author = models.CharField(max_length=20, choices=Author)
    digest = models.CharField(max_length=64, help_text="Of the wording first proposed.")
    title_key = models.TextField(help_text="The title as [[links]] match it.")
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="merged_from")
    # On a pending memory, it is a tick that a duplicate brought, and takes effect when the memory is confirmed.
    is_standing = models.BooleanField(default=False, help_text="Given to agents and replies whatever the subject.")
    standing_in = models.CharField(max_length=limits.TITLE, blank=True, help_text="A repository; empty for everywhere.")
    standing_suggested = models.BooleanField(default=False)
    updated_at = models.DateTimeField(default=timezone.now)

    objects: ClassVar["MemoryManager[Self]"] = MemoryManager()

    class Meta:
        verbose_name = _("memory")
        verbose_name_plural = "memories"
        constraints = [models.UniqueConstraint(fields=["space", "number"], name="one_memory_per_number")]
        indexes = [
            models.Index(fields=["space", "status", "updated_at"]),
            models.Index(fields=["space", "status", "kind", "updated_at"]),
            models.Index(fields=["space", "digest"]),
            models.Index(fields=["space", "title_key"]),
            models.Index(fields=["space"], condition=models.Q(is_standing=True), name="standing_memories"),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def title(self) -> str:
        return self.record.current.title

    @property
    def body(self) -> str:
        return self.record.current.body

    @property
    def revision(self) -> int:
        return self.record.current.number

    @property
    def details(self) -> dict[str, Any]:
        return dict(self.record.current.details or {})

    @property
    def lesson(self) -> Lesson:
        return Lesson.of(self.details)

    @property
    def repository(self) -> str:
        """The identity of the one repository that it holds in, or "" if it holds anywhere."""
        return self.standing_in if self.is_standing else repositories.identify(self.lesson.scope.repository)

    def check_shared(self) -> None:
        if self.private_to_id:
            raise AppError(_("“%(title)s” is still private. Share it first.") % {"title": self.title})

    @property
    def open_flag(self) -> "Flag | None":
        flag: Flag | None = getattr(self, "flag", None)
        return flag if flag and flag.is_open else None

    @property
    def survivor(self) -> "Memory":
        """This memory, or the one that it has been merged into, through any number of merges."""
        memory = self
        while memory.merged_into:
            memory = memory.merged_into
        return memory


class Draft(Personal):
    """A version of a proposal from before it was shared. Others see the shared text in its place."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="+")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="drafts", db_index=False)
    number = models.PositiveIntegerField()
    title = models.CharField(max_length=limits.TITLE)
    body = models.TextField()
    details = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "number"], name="one_draft_per_number")]

    def __str__(self) -> str:
        return self.title


class Relation(models.Model):
    class Label(models.TextChoices):
        """The built-in labels. Any other is allowed too."""

        DEPENDS_ON = "depends_on", _("depends on")
        SEMANTIC = "related_semantic", _("is related to")
        DECISION = "related_decision", _("shares a decision with")

    class Origin(models.TextChoices):
        DRAWN = "drawn", _("Drawn by you")
        LINK = "link", _("A [[link]] in the text")
        SHARED_FILES = "files", _("They name the same files")
        SIMILAR_TEXT = "text", _("Their text is alike")
        IMPORT = "import", _("Imported")

    uuid = models.UUIDField(default=uuid4, unique=True)
    space = models.ForeignKey(Space, models.CASCADE, related_name="relations", db_index=False)
    source = models.ForeignKey(Memory, models.CASCADE, related_name="outgoing", db_index=False)
    target = models.ForeignKey(Memory, models.CASCADE, related_name="incoming")
    label = models.CharField(max_length=limits.LABEL)
    origin = models.CharField(max_length=20, choices=Origin)
    status = models.CharField(max_length=20, choices=Status)
    confidence = models.FloatField(default=1.0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = _("relation")
        constraints = [
            models.UniqueConstraint(fields=["source", "target", "label", "origin"], name="relate_once"),
            models.CheckConstraint(condition=~models.Q(source=models.F("target")), name="relate_two_memories"),
        ]
        indexes = [models.Index(fields=["space", "status", "created_at"])]

    def __str__(self) -> str:
        return self.label

    @property
    def wording(self) -> str:
        if self.origin == self.Origin.LINK:
            return str(_("links to"))
        return str(dict(self.Label.choices).get(self.label, self.label))


class WikiLink(models.Model):
    """A [[title]] in a body, kept so that it becomes a relation whenever a memory takes that title."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="wiki_links")
    title_key = models.TextField(db_index=True)
    renamed = models.ForeignKey(
        Memory, models.SET_NULL, null=True, blank=True, related_name="+", help_text="The memory that had the title."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "title_key"], name="link_once")]

    def __str__(self) -> str:
        return self.title_key


class Merge(models.Model):
    """The quotes, relations, changes and standing that a duplicate gave to the memory that it was merged into."""

    duplicate = models.OneToOneField(Memory, models.CASCADE, primary_key=True, related_name="+")
    citations = models.ManyToManyField(Citation, related_name="merges")
    relations = models.ManyToManyField(Relation, related_name="merges")
    covers = models.ManyToManyField(Cover, related_name="merges")
    gave_standing = models.BooleanField(default=False, help_text="The kept memory is standing only through it.")
    gave_suggestion = models.BooleanField(default=False, help_text="The same, of the suggestion that it be standing.")

    def __str__(self) -> str:
        return f"merge of {self.pk}"


class DeletedNumber(models.Model):
    """A space's highest knowledgeId at its last deletion. An agent may hold any up to it, so none is given again."""

    space = models.OneToOneField(Space, models.CASCADE, primary_key=True, related_name="+")
    number = models.PositiveIntegerField()

    def __str__(self) -> str:
        return str(self.number)

from typing import ClassVar, Self

from django.db import models
from django.utils.translation import gettext_lazy as _

from changes.models import Change, in_force
from knowledge.models.gaps import Gap, GapKind
from spaces.lib import limits
from spaces.models import Citation, Record, Space, Thread
from spaces.models.privacy import PER_PERSON, GuardedManager, Shareable

# The kinds of file that a search can ask for, with the pattern of each one's origin.
FILE_KINDS = {
    "note": r"\.(md|markdown|txt|text|org|canvas|excalidraw)$",
    "pdf": r"\.pdf(#\d+)?$",
    "word": r"\.docx$",
    "slides": r"\.pptx$",
    "table": r"\.(xlsx|xlsm|csv|tsv)(#\d+)?$",
    "book": r"\.epub(#\d+)?$",
    "mail": r"\.eml$|#mail-[0-9a-f]+$",
    "picture": r"\.(png|jpe?g|webp|bmp|gif|tiff?)$",
    "web": r"^https?://|\.html?$",
}


class SourceQuerySet(models.QuerySet["Source"]):
    def of(self, space: Space) -> "SourceQuerySet":
        return self.filter(space=space).select_related("space", "record__current")

    def live_notes(self) -> "SourceQuerySet":
        return self.filter(is_note=True, record__is_live=True)

    def attached_to(self, mail: "Source") -> "SourceQuerySet":
        """An attachment's origin is its mail's, as if that were a folder."""
        is_file = mail.channel == Source.Channel.FILE and not mail.is_web_page
        return self.filter(origin__startswith=f"{mail.origin}/", record__is_live=True) if is_file else self.none()

    def without_text(self) -> "SourceQuerySet":
        return self.defer("record__current__body", "record__current__details")

    def stored_only_for(self, citations: models.QuerySet[Citation]) -> Self:
        """The excerpts and submissions that only these citations lead to, counting other members' too."""
        others = Citation._base_manager.filter(version__record=models.OuterRef("pk")).exclude(pk__in=citations)
        cited = self.filter(~models.Exists(others), pk__in=citations.values("version__record"))
        return cited.filter(channel__in=[Source.Channel.SUBMISSION, Source.Channel.EXCERPT])


SourceManager = GuardedManager.from_queryset(SourceQuerySet)


class Source(Shareable):
    class Channel(models.TextChoices):
        PASTE = "paste", _("Pasted")
        FILE = "file", _("File")
        AGENT = "agent", _("Added by an agent")
        SUBMISSION = "submission", _("An agent's submission")
        CONVERSATION = "conversation", _("Conversation")
        EXPLANATION = "explanation", _("Your explanation")
        ATTACHMENT = "attachment", _("Chat attachment")
        EXCERPT = "excerpt", _("Quoted from a private conversation")

    AGENT_CHANNELS = (Channel.AGENT, Channel.SUBMISSION)

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="source")
    space = models.ForeignKey(Space, models.CASCADE, related_name="sources", db_index=False)
    channel = models.CharField(max_length=20, choices=Channel)
    origin = models.CharField(max_length=limits.REFERENCE, blank=True)
    digest = models.CharField(max_length=64)
    length = models.PositiveIntegerField()
    saved_from = models.ForeignKey(Thread, models.SET_NULL, null=True, blank=True, related_name="saved_sources")
    created_at = models.DateTimeField()
    is_note = models.BooleanField(null=True, editable=False, help_text="Unknown until its names and links are indexed.")
    gaps = models.JSONField(default=list, editable=False, help_text="The parts of its file that could not be read.")

    objects: ClassVar["SourceManager[Self]"] = SourceManager()

    class Meta:
        verbose_name = _("source")
        constraints = [models.UniqueConstraint("space", "digest", PER_PERSON, name="one_source_per_text")]
        indexes = [
            models.Index(fields=["space", "created_at"]),
            models.Index(fields=["space"], condition=models.Q(is_note=None), name="sources_without_links"),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def is_by_agent(self) -> bool:
        return self.channel in self.AGENT_CHANNELS

    @property
    def is_attachment(self) -> bool:
        return self.channel == self.Channel.ATTACHMENT

    @property
    def is_recognised(self) -> bool:
        return any(gap.kind == GapKind.RECOGNISED for gap in self.unread_parts)

    @property
    def is_web_page(self) -> bool:
        return self.channel == self.Channel.FILE and self.origin.startswith(("http://", "https://"))

    @property
    def is_withdrawn(self) -> bool:
        """Whether it was typed to explain a change that is not in force."""
        is_explanation = self.channel == self.Channel.EXPLANATION
        return is_explanation and not Change.objects.filter(in_force(), evidence=self.pk).exists()

    @property
    def is_gone(self) -> bool:
        """Whether its file has left a folder that is kept in step. It is out of search, and nothing replaces it."""
        return self.channel == self.Channel.FILE and not self.record.is_live and not self.record.replaced_by_id

    @property
    def unread_parts(self) -> list[Gap]:
        return [Gap(**gap) for gap in self.gaps]

    @property
    def title(self) -> str:
        return self.record.current.title

    @property
    def body(self) -> str:
        return self.record.current.body

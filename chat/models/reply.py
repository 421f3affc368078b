from functools import cached_property

from django.db import models
from django.utils.translation import gettext_lazy as _

from chat.models.session import Message
from spaces.lib import limits
from spaces.models import Job, Version
from spaces.models.privacy import Guarded
from spaces.text.outgoing import mask_passage


class Reply(Guarded):
    """One attempt to answer a message, and the head of its reference record."""

    private_through = ("job",)

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="reply")
    question = models.ForeignKey(Message, models.CASCADE, related_name="replies")
    answer = models.OneToOneField(Message, models.CASCADE, null=True, blank=True, related_name="reply")
    draft = models.TextField(blank=True, help_text="The text so far, for pages in any process to show.")
    reference_count = models.PositiveSmallIntegerField(default=0, help_text="Tells how many were deleted since.")
    instructions = models.TextField(blank=True, help_text="The persona, date and rules that the model was given.")

    class Meta:
        verbose_name_plural = "replies"

    def __str__(self) -> str:
        return f"reply {self.pk}"


class Reference(Guarded):
    """A passage that the model was given. It holds no text, so deleting the original erases it here too."""

    class Section(models.TextChoices):
        MEMORY = "M", _("Confirmed memories")
        QUOTE = "Q", _("Things you said before")
        SUMMARY = "S", _("Summary items")
        PASSAGE = "P", _("Passages of sources, not confirmed")
        TOPIC = "T", _("Open topics")
        CHANGE = "C", _("Changes in force")
        RECENT = "R", _("Recent messages")

    private_through = ("reply__job",)

    reply = models.ForeignKey(Reply, models.CASCADE, related_name="references")
    section = models.CharField(max_length=1, choices=Section)
    number = models.PositiveSmallIntegerField()
    version = models.ForeignKey(Version, models.CASCADE, related_name="references")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    old = models.ForeignKey(
        Version, models.SET_NULL, null=True, blank=True, related_name="+", help_text="What a change replaced."
    )
    old_start = models.PositiveIntegerField(default=0)
    old_end = models.PositiveIntegerField(default=limits.CHANGE_TEXT)
    retired = models.JSONField(default=list, blank=True, help_text="The spans of a recent turn marked as changed.")
    change_labels = models.JSONField(default=list, blank=True, help_text="The changes that came with a passage.")
    day = models.DateField(null=True, blank=True, help_text="The day that a topic had.")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["reply", "section", "number"], name="one_reference_per_label")]

    def __str__(self) -> str:
        return f"[{self.section}{self.number}]"

    @cached_property
    def text(self) -> str:
        return self.version.body[self.start : self.end]

    @property
    def masked_text(self) -> str:
        """The text as the model gets it."""
        return mask_passage(self.version, self.start, self.text)

    @property
    def old_text(self) -> str:
        """What a change replaced, as the model gets it."""
        return mask_passage(self.old, self.old_start, self.old.body[self.old_start : self.old_end]) if self.old else ""

    @property
    def is_opening(self) -> bool:
        """Whether it is a recent turn of which only the start was given."""
        return self.section == self.Section.RECENT and self.end < len(self.version.body)

    @property
    def speaker(self) -> str:
        """Who spoke, for a summary item."""
        return self.version.record.summary_item.role if self.section == self.Section.SUMMARY else ""

    @property
    def is_by_agent(self) -> bool:
        return self.section == self.Section.PASSAGE and self.version.record.source.is_by_agent

    @property
    def is_attachment(self) -> bool:
        return self.section == self.Section.PASSAGE and self.version.record.source.is_attachment

    @property
    def is_edited(self) -> bool:
        """Whether it has a later version or, for a source, its file has a later text."""
        record = self.version.record
        return record.current_id != self.version_id or record.replaced_by_id is not None

    @property
    def is_archived(self) -> bool:
        record = self.version.record
        return self.section != self.Section.RECENT and not (record.is_live or record.replaced_by_id)

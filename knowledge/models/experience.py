"""What agents' use of memories leaves behind."""

from typing import Any
from uuid import uuid4

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from knowledge.models.memory import Memory
from spaces.models import Attributed, Record, Space
from spaces.models.privacy import PER_PERSON, Guarded, Personal, Shareable


class MemoryFile(models.Model):
    """A file in a memory's scope, kept apart so that memories that share one can be found."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="files")
    path = models.TextField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "path"], name="one_file_per_path")]

    def __str__(self) -> str:
        return self.path


class Usage(models.Model):
    """Running totals of a memory's recalls and feedback, which outlast the bounded log."""

    memory = models.OneToOneField(Memory, models.CASCADE, primary_key=True, related_name="usage")
    space = models.ForeignKey(Space, models.CASCADE, related_name="usages")
    recalled = models.PositiveIntegerField(default=0)
    given = models.PositiveIntegerField(default=0, db_default=0, help_text="By a hook.")
    not_followed = models.PositiveIntegerField(default=0, db_default=0, help_text="Given, and then said again.")
    used = models.PositiveIntegerField(default=0)
    helpful = models.PositiveIntegerField(default=0)
    not_helpful = models.PositiveIntegerField(default=0)
    outdated = models.PositiveIntegerField(default=0)
    wrong = models.PositiveIntegerField(default=0)
    # How much of the bad feedback no longer counts: the owner has answered it, or it was about an unrelated task.
    answered_not_helpful = models.PositiveIntegerField(default=0)
    answered_doubts = models.PositiveIntegerField(default=0, help_text="Of outdated and wrong together.")

    def __str__(self) -> str:
        return f"usage of {self.pk}"

    @property
    def merit(self) -> float:
        """How well the memory has served, from -1 to 1. It is near 0 until there is enough feedback to go by."""
        good = self.helpful + 0.3 * self.used
        bad = self.not_helpful - self.answered_not_helpful + 2 * (self.outdated + self.wrong - self.answered_doubts)
        return (good - bad) / (good + bad + 3)


class AgentRecall(Attributed, Personal):
    uuid = models.UUIDField(default=uuid4, unique=True)
    space = models.ForeignKey(Space, models.CASCADE, related_name="agent_recalls")
    tool = models.CharField(max_length=40, default="memory_recall")
    task = models.TextField()
    scope = models.JSONField(default=dict)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = _("recall")
        indexes = [models.Index(fields=["space", "tool"])]

    def __str__(self) -> str:
        return self.task[:60]


def cascade_to_recall(collector: Any, field: Any, served: Any, using: str) -> None:
    """Delete the recall that found a deleted record, since its query tells what the record said."""
    models.CASCADE(collector, field, served, using)
    collector.collect(AgentRecall._base_manager.filter(pk__in=served.values("recall")))


class ServedMemory(Guarded):
    private_through = ("recall",)

    recall = models.ForeignKey(AgentRecall, models.CASCADE, related_name="served")
    memory = models.ForeignKey(Memory, cascade_to_recall, related_name="servings")
    score = models.FloatField()
    is_strong = models.BooleanField(default=True, help_text="Whether it bore on the task, and was no mere guess.")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["recall", "memory"], name="serve_once")]

    def __str__(self) -> str:
        return f"{self.memory_id} for {self.recall_id}"


class ServedRecord(Guarded):
    """Something other than a memory that a recall returned."""

    private_through = ("recall",)

    recall = models.ForeignKey(AgentRecall, models.CASCADE, related_name="served_records")
    record = models.ForeignKey(Record, cascade_to_recall, related_name="+")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.record_id} for {self.recall_id}"


class Feedback(Shareable):
    """One person's verdict, which is as private as their recalls. `Usage` adds up everyone's."""

    class Verdict(models.TextChoices):
        USED = "used", _("Used")
        HELPFUL = "helpful", _("Helpful")
        NOT_HELPFUL = "not_helpful", _("Not helpful")
        OUTDATED = "outdated", _("Outdated")
        WRONG = "wrong", _("Wrong")

    recall = models.ForeignKey(AgentRecall, models.CASCADE, null=True, blank=True, related_name="feedback")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="feedback")
    verdict = models.CharField(max_length=20, choices=Verdict)
    comment = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["memory", "verdict", "recall"], name="one_verdict_per_recall"),
            models.UniqueConstraint(
                "memory", "verdict", PER_PERSON, condition=models.Q(recall=None), name="one_verdict_without_recall"
            ),
        ]

    def __str__(self) -> str:
        return self.verdict


class Flag(models.Model):
    """A doubt about a confirmed memory. It stays in recall while the owner decides.

    Its reason and note are those of its latest report, and its time is when it last entered the inbox.
    """

    class Reason(models.TextChoices):
        OUTDATED = "outdated", _("An agent reported it as outdated.")
        WRONG = "wrong", _("An agent reported it as wrong.")
        QUOTE_GONE = "quote_gone", _("Its file has changed, and a quote is no longer in it.")
        FILE_GONE = "file_gone", _("The file that it quotes is gone from its folder.")
        CODE_GONE = "code_gone", _("A file that it names is gone from the repository's default branch.")

    memory = models.OneToOneField(Memory, models.CASCADE, primary_key=True, related_name="flag")
    space = models.ForeignKey(Space, models.CASCADE, related_name="flags")
    reason = models.CharField(max_length=20, choices=Reason)
    note = models.TextField(blank=True)
    is_open = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.reason

    @property
    def warning(self) -> str:
        """What agents and models are told beside the memory."""
        if self.reason == self.Reason.QUOTE_GONE:
            return "May be out of date: its file has changed, and no longer has the quote. The owner has yet to look."
        if self.reason == self.Reason.FILE_GONE:
            return "May be out of date: the file that it quotes has been removed. The owner has yet to look."
        if self.reason == self.Reason.CODE_GONE:
            return f"May be out of date: {self.note} has been deleted. The owner has yet to look."
        return f"An agent reported this as {self.reason}. The owner has yet to look."


class FlagReport(Attributed):
    flag = models.ForeignKey(Flag, models.CASCADE, related_name="reports")
    reason = models.CharField(max_length=20, choices=Flag.Reason)
    note = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.reason

    @property
    def is_answered(self) -> bool:
        """Whether the owner decided on the flag after this report, and a later one opened it again."""
        return self.at < self.flag.created_at

"""Citable text. Sources, memories, messages, summary items and changes each own one record."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any
from uuid import uuid4

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from spaces.lib import limits
from spaces.models.privacy import Guarded, Shareable
from spaces.models.space import Space, Thread


class Record(Shareable):
    class Kind(models.TextChoices):
        """What owns a record. Each value is also the URL name of the page that shows one."""

        SOURCE = "source", _("Source")
        MEMORY = "memory", _("Memory")
        MESSAGE = "message", _("Your words")
        ANSWER = "answer", _("The assistant's words")
        SUMMARY_ITEM = "summary_item", _("Summary item")
        CHANGE = "change", _("Change")
        # Empty, and with no page. It takes the place of a deleted record that a change still targets.
        DELETED = "deleted", _("Deleted")

    uuid = models.UUIDField(default=uuid4, unique=True)
    space = models.ForeignKey(Space, models.CASCADE, related_name="records", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind)
    thread = models.ForeignKey(Thread, models.CASCADE, null=True, related_name="records", db_index=False)
    position = models.PositiveIntegerField(default=0, help_text="Its place in its thread, from 1. There may be gaps.")
    # A record and its first version need each other. Foreign keys are checked at commit, by when this is set.
    current = models.ForeignKey("Version", models.DO_NOTHING, default=0, related_name="+")
    is_live = models.BooleanField(default=True, help_text="Whether recall may return it.")
    replaced_by = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="replaces",
        db_index=False,
        help_text="The latest source from its file.",
    )
    aliases = models.TextField(blank=True, help_text="Further words that it is found by.")
    at = models.DateTimeField(default=timezone.now, help_text="When it was said, added or last edited.")

    class Meta:
        verbose_name = _("item")
        constraints = [models.UniqueConstraint(fields=["thread", "position"], name="one_record_per_position")]
        indexes = [
            models.Index(fields=["space", "kind", "at"]),
            models.Index(
                fields=["replaced_by"], condition=models.Q(replaced_by__isnull=False), name="replaced_records"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.uuid}"

    @property
    def heading(self) -> str:
        """Its title or, since a message has none, its conversation's."""
        return str(self.thread or self.current.title)


class Version(Guarded):
    """One text of a record. It is never edited, so that offsets into its body stay true."""

    private_through = ("record",)

    record = models.ForeignKey(Record, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    title = models.CharField(max_length=limits.TITLE, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    details = models.JSONField(null=True, blank=True, help_text="What its owner versions beside the text.")
    # Last, because SQLite must step through a long value to reach any column after it.
    body = models.TextField()

    class Meta:
        verbose_name = _("version")
        constraints = [models.UniqueConstraint(fields=["record", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return self.title or limits.shorten(self.body, 60)

    @property
    def heading(self) -> str:
        """As `Record.heading`, with this version's title."""
        return str(self.record.thread or self.title)

    @property
    def has_sections(self) -> bool:
        return bool((self.details or {}).get("has_sections"))

    @property
    def sections(self) -> list[dict[str, Any]]:
        """A source's pages or turns: `start` and `end`, with `page`, or with `role` and `message`."""
        return list(self.sections_from(0))

    def sections_from(self, offset: int) -> Iterator[dict[str, Any]]:
        """The sections that end after an offset, in order, and read only as far as they are asked for."""
        if self.has_sections:
            for row in self.section_set.filter(end__gt=offset).order_by("end").values(*Section.FIELDS).iterator(20):
                yield {name: value for name, value in row.items() if value not in (None, "")}

    def sections_at(self, start: int, end: int) -> list[dict[str, Any]]:
        return list(takewhile(lambda section: section["start"] < end, self.sections_from(start)))

    def speaker_at(self, start: int, end: int) -> str | None:
        """Who spoke a passage of a saved conversation. One that touches the assistant's turn is not the user's."""
        roles = {section.get("role") for section in self.sections_at(start, end)}
        return next((role for role in ("assistant", "user") if role in roles), None)

    def page_at(self, start: int, end: int) -> int | None:
        return next((section.get("page") for section in self.sections_at(start, end)), None)


class Section(Guarded):
    """A page of a PDF, or a turn of a saved conversation. It is a row, so that one can be read without the rest."""

    FIELDS = ("start", "end", "page", "role", "message")

    private_through = ("version__record",)

    version = models.ForeignKey(Version, models.CASCADE, db_index=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    page = models.PositiveIntegerField(null=True, blank=True)
    role = models.CharField(max_length=20, blank=True)
    message = models.CharField(max_length=36, blank=True, help_text="The id of the message that it was copied from.")

    class Meta:
        indexes = [models.Index(fields=["version", "end"])]

    def __str__(self) -> str:
        return f"{self.version_id}[{self.start}:{self.end}]"


class Citation(Guarded):
    """The evidence of `owner`: a passage of `version`, word for word."""

    private_through = ("owner", "version__record")

    owner = models.ForeignKey(Record, models.CASCADE, related_name="citations", db_index=False)
    version = models.ForeignKey(Version, models.CASCADE, related_name="cited_by")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    quote = models.TextField()

    class Meta:
        verbose_name = _("quote")
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["owner", "version", "start", "end"], name="cite_once")]

    def __str__(self) -> str:
        return limits.shorten(self.quote, 60)

    @property
    def speaker(self) -> str | None:
        return self.version.speaker_at(self.start, self.end)

    @property
    def page(self) -> int | None:
        return self.version.page_at(self.start, self.end)

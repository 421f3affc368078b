import hashlib

from django.db import models

from spaces.models.privacy import PER_PERSON, Personal
from spaces.models.space import Space, Thread
from spaces.models.text import Record


class Imported(Personal):
    """A file or conversation that was imported. It outlives what was made of it, so that a deletion holds.

    Once its source is deleted, `stamp` holds a hash of the text.
    """

    space = models.ForeignKey(Space, models.CASCADE, related_name="imported", db_index=False)
    key = models.CharField(max_length=64, help_text="A hash of the file's path, or of the conversation's original id.")
    record = models.ForeignKey(Record, models.SET_NULL, null=True, blank=True, related_name="imports")
    thread = models.ForeignKey(Thread, models.SET_NULL, null=True, blank=True, related_name="imports")
    file = models.TextField(blank=True, help_text="The file on this machine that gave the source, if one did.")
    stamp = models.CharField(max_length=80, blank=True, help_text="The file's size and times when it was read.")
    is_gone = models.BooleanField(default=False, help_text="Whether a sync found that the file has left its folder.")

    class Meta:
        verbose_name_plural = "imported"
        constraints = [models.UniqueConstraint("space", "key", PER_PERSON, name="import_once")]

    def __str__(self) -> str:
        return self.key

    @staticmethod
    def make_key(identity: str) -> str:
        return hashlib.sha256(identity.encode(errors="replace")).hexdigest()

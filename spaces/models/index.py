"""The search index, all of which can be rebuilt from the records. Its postings are in db/postings.py."""

from django.db import models

from spaces.models.privacy import PER_PERSON, Guarded, Shareable
from spaces.models.space import Space
from spaces.models.text import Record

SLOTS_PER_THREAD = 2**24


class Partition(Shareable):
    """One kind of record in one space, shared or one person's.

    Every statistic is per partition, so no space sways another, and nobody's private words sway anyone else's ranking.
    """

    space = models.ForeignKey(Space, models.CASCADE, related_name="partitions")
    kind = models.CharField(max_length=20, choices=Record.Kind)
    passage_count = models.PositiveIntegerField(default=0)
    total_length = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint("space", "kind", PER_PERSON, name="one_partition_per_kind")]

    def __str__(self) -> str:
        return f"{self.kind} partition"


class Passage(Guarded):
    """The unit of search: a span of a record's current body, in analysed form."""

    private_through = ("record",)

    record = models.ForeignKey(Record, models.CASCADE, related_name="passages")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    # Lets ranking find the passages said just before and after this one, at slot - 1 and slot + 1, in one look-up.
    # It is the thread's key times SLOTS_PER_THREAD, plus the passage's place, from 1, among those of the user's
    # messages in that thread. Any other kind of passage has 0.
    slot = models.PositiveBigIntegerField(default=0, db_index=True)
    length = models.PositiveIntegerField()
    outline = models.TextField(blank=True, help_text="The headings that it stands under, as Markdown.")
    heading = models.TextField(blank=True)
    words = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.record_id}[{self.start}:{self.end}]"


class Embedding(models.Model):
    """A passage's vectors by one model, one after another for each window of it, a byte a component."""

    passage = models.ForeignKey(Passage, models.CASCADE, related_name="+", db_index=False)
    partition = models.ForeignKey(Partition, models.CASCADE, related_name="+", db_index=False)
    generation = models.CharField(max_length=32, help_text="That of the model's choice.")
    vector = models.BinaryField()
    windows = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["passage", "generation"], name="embed_once")]
        indexes = [models.Index(fields=["partition", "generation", "id"], name="embeddings_in_order")]

    def __str__(self) -> str:
        return f"embedding of {self.passage_id}"


class IndexBacklog(models.Model):
    """A record whose passages are being added or removed in batches. If that stops, a worker takes it over."""

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="backlog")
    touched_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"backlog of {self.pk}"

"""The search index, all of which can be rebuilt from the records. Its postings are in search/postings.py."""

from django.db import models

from spaces.models.space import Space
from spaces.models.text import Record


class Shelf(models.Model):
    """One kind of record in one space. Every statistic is per shelf, so no space sways another."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="shelves")
    kind = models.CharField(max_length=20, choices=Record.Kind)
    passage_count = models.PositiveIntegerField(default=0)
    total_length = models.PositiveBigIntegerField(default=0)

    class Meta:
        verbose_name_plural = "shelves"
        constraints = [models.UniqueConstraint(fields=["space", "kind"], name="one_shelf_per_kind")]

    def __str__(self) -> str:
        return f"{self.kind} shelf"


class Passage(models.Model):
    """The unit of search: a span of a record's current body, in analysed form."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="passages")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    length = models.PositiveIntegerField()
    heading = models.TextField(blank=True)
    words = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.record_id}[{self.start}:{self.end}]"

"""What an app provides to put its items in the review inbox."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic

from django.db.models import QuerySet, Subquery
from django.utils.functional import Promise

from spaces.models import Citation, Space
from spaces.review.gate import M, ReviewRules


@dataclass(frozen=True)
class Description:
    """What a card shows, as plain text."""

    body: str
    quotes: Sequence[Citation] = ()
    context: Sequence[tuple[str, str]] = ()  # what else there is to read, each under a label
    warnings: Sequence[str] = ()


class Queue(ABC, Generic[M]):
    name: ClassVar[str]
    label: ClassVar[Promise]
    card_template: ClassVar[str]
    rules: ReviewRules[M]
    # Paths from an item to its public id, its title and the time by which the inbox orders it.
    id_field: ClassVar[str] = "uuid"
    title_field: ClassVar[str]
    time_field: ClassVar[str] = "created_at"
    author_field: ClassVar[str] = ""  # to whom an item is private
    # Paths or queries for what else a list says of an item, by the field of `inbox.Entry` that each fills.
    listed_fields: ClassVar[Mapping[str, str | Subquery]] = {}
    kind_labels: ClassVar[Mapping[str, Any]] = {}
    # Whether an item's key is that of the record which holds its quotes, so that it can be listed under their source.
    is_grouped: ClassVar[bool] = False

    @abstractmethod
    def pending(self, space: Space) -> QuerySet[M]:
        """The items that wait for a decision."""

    def private(self, space: Space) -> QuerySet[M] | None:
        """The pending items that are the acting person's alone, if there can be any."""
        return self.pending(space).filter(**{f"{self.author_field}__isnull": False}) if self.author_field else None

    @abstractmethod
    def card(self, item: M) -> dict[str, Any]:
        """The context of `card_template`."""

    @abstractmethod
    def describe(self, item: M) -> Description:
        """The item for `review show`."""

"""What an app provides to put its items in the review inbox."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, ClassVar, Generic

from django.conf import settings
from django.db.models import Func, IntegerField, QuerySet, Subquery
from django.utils.functional import Promise
from django.utils.module_loading import import_string

from spaces.accounts import roles
from spaces.db.prepared import Prepared
from spaces.models import Citation, Role, Space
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


@cache
def all_queues() -> list[Queue[Any]]:
    return [import_string(path)() for path in settings.REVIEW_QUEUES]


def count_pending(space: Space) -> int:
    """How many items wait for the acting person. Unless they are a reviewer, those are their private ones."""
    is_reviewer = roles.may(space, Role.REVIEWER)
    return sum(counter()[0] for counter in counters(space, chat_recall=space.chat_recall, is_reviewer=is_reviewer))


@lru_cache(maxsize=64)
def counters(space: Space, *, chat_recall: bool, is_reviewer: bool) -> list[Prepared[int]]:
    """Every page and `recall` gives the count, so its queries are kept. They depend on the space's switch."""
    count = Func("pk", function="COUNT", output_field=IntegerField())
    pending = [queue.pending(space) if is_reviewer else queue.private(space) for queue in all_queues()]
    return [Prepared(rows.order_by().values_list(count, flat=True).all) for rows in pending if rows is not None]

"""Lists, dates and closes topics. They are the person's own words and never memories, so they need no review."""

from datetime import date, datetime, time, timedelta
from uuid import UUID

from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from changes.state.states import find_covered_passages, select_changes_touching
from chat.models import CheckInSettings, Topic
from spaces.accounts import roles
from spaces.lib.errors import AppError
from spaces.lib.lookup import find
from spaces.lib.times import YEARS
from spaces.models import Space
from spaces.models.actor import OWNER, Actor
from spaces.text.outgoing import mask_passage
from spaces.transactions import writes
from spaces.visibility import is_visible

GIVEN = 3  # to a reply or an agent
# By the evening of its day, there is something to tell.
DUE_TIME = time(18)
SOONEST_DUE = timedelta(hours=3)


def list_topics(space: Space) -> QuerySet[Topic]:
    return space.topics.select_related("space", "version__record__thread")


def get_topic(space: Space, topic_id: str | UUID) -> Topic:
    return find(list_topics(space), topic_id)


def list_standing(space: Space, among: QuerySet[Topic] | None = None) -> list[Topic]:
    """Return the open topics, or those of some others, whose sentence is neither hidden nor retired, by their day."""
    if not space.is_companion:
        return []
    among = list_topics(space).filter(closes_at__gt=timezone.now()) if among is None else among
    shown = among.filter(is_visible("version__record", chat_recall=space.chat_recall))
    topics = list(shown.order_by(F("due_at").asc(nulls_last=True), "-closes_at", "-pk"))
    covered = find_covered_passages(space, {each.version.record_id for each in topics})
    return [
        each for each in topics if not select_changes_touching(covered, each.version.record_id, (each.start, each.end))
    ]


def list_foremost(space: Space, *, except_record: int = 0) -> list[Topic]:
    """Return the few open topics whose days are nearest to now. One with no day counts as a week away."""
    now = timezone.now()
    topics = [each for each in list_standing(space) if each.version.record_id != except_record]
    return sorted(topics, key=lambda each: abs(each.due_at - now) if each.due_at else timedelta(7))[:GIVEN]


def mask_sentence(topic: Topic) -> str:
    return mask_passage(topic.version, topic.start, topic.text)


def get_settings(space: Space) -> CheckInSettings:
    """Return the acting person's settings, which are unsaved until they choose any."""
    return space.check_in_settings.first() or CheckInSettings(space=space)


def schedule(topic: Topic, day: date | None, mentioned_at: datetime) -> None:
    """Set a topic's day and the times that follow from it, without saving. "Tonight" is not due as it is said."""
    if day != topic.day:
        evening = datetime.combine(day, DUE_TIME, get_settings(topic.space).zone) if day else None
        is_that_day = evening and mentioned_at - evening < timedelta(hours=6)
        topic.day = day
        topic.due_at = max(evening, mentioned_at + SOONEST_DUE) if evening and is_that_day else evening
    topic.closes_at = max(topic.due_at or mentioned_at, mentioned_at) + Topic.LIFE


@writes
def set_day(topic: Topic, day: date | None, *, actor: Actor = OWNER) -> None:
    roles.check_by_hand(actor)
    if day and day.year not in YEARS:
        raise AppError(_("That is not a day that Xingxi can use."))
    schedule(topic, day, timezone.now())
    is_open = list_topics(topic.space).filter(pk=topic.pk, closes_at__gt=timezone.now())
    if not is_open.update(day=topic.day, due_at=topic.due_at, closes_at=topic.closes_at):
        raise AppError(_("This topic has been closed."))


@writes
def close(topic: Topic, *, dismiss: bool = False, actor: Actor = OWNER) -> None:
    """Close a topic. A dismissed one is not made again, even when its subject comes up with another day."""
    roles.check_by_hand(actor)
    topic.closes_at = min(topic.closes_at, timezone.now())
    list_topics(topic.space).filter(pk=topic.pk).update(
        closes_at=topic.closes_at, is_dismissed=dismiss, is_unread=False
    )

"""Opens, updates and closes topics as the user speaks."""

from collections.abc import Sequence
from datetime import date, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from chat.models import Message, Role, Topic
from chat.sessions import list_messages
from chat.topics import finding, services
from chat.topics.finding import Mention
from spaces import visibility
from spaces.lib.errors import AppError
from spaces.lib.sentences import split
from spaces.models import Space
from spaces.transactions import writes

OF_ONE_MESSAGE = 3
# No sentence from before this can name a day that is still to come.
OLDEST = timedelta(400)


def notice(space: Space, messages: Sequence[Message], *, is_imported: bool) -> None:
    """Take in new messages. The caller holds the transaction."""
    since = timezone.now() - (Topic.LIFE if is_imported else OLDEST)
    for message in messages:
        if message.role == Role.USER and message.record.is_live and message.record.at > since:
            today = _find_day_said(space, message)
            mentions = list(finding.read_sentences(message.body, today))
            if not is_imported and (moving := _take_as_answer(space, message, mentions)):
                mentions.remove(moving)
            _take_in(space, message, mentions, today, is_imported=is_imported)


@writes
def make_topic(space: Space, message: Message) -> Topic:
    """Make a topic of a message, or open its topic again. It takes the sentence that is most like one."""
    if not space.is_companion or message.role != Role.USER or message.is_deleted:
        raise AppError(_("Only something that you said in a companion space can be a topic."))
    if visibility.is_hidden(space, message.record):
        raise AppError(_("Recall is off for this conversation, so it shows no topics."))
    opening = Mention(next(split(message.body, finding.LONGEST)), frozenset())
    sentences = finding.read_sentences(message.body, _find_day_said(space, message))
    mentions = [each for each in sentences if each.is_topic or each.day]
    mention = max(mentions, key=lambda each: each.is_topic, default=opening)
    topic = message.record.current.topics.filter(start=mention.span[0]).first() or Topic(space=space)
    topic.is_dismissed = False
    _point_at(topic, message, mention)
    topic.closes_at = max(topic.closes_at, timezone.now() + Topic.LIFE)
    topic.save()
    return topic


def _find_day_said(space: Space, message: Message) -> date:
    return timezone.localdate(message.record.at, services.get_settings(space).zone)


def _take_as_answer(space: Space, message: Message, mentions: list[Mention]) -> Mention | None:
    """The first message after check-ins answers the last, and closes its topic. Return any sentence that moves it."""
    before = list_messages(message.session).filter(role=Role.USER, record__position__lt=message.position).last()
    asked = services.list_topics(space).filter(check_in__session=message.session, closes_at__gt=timezone.now())
    unanswered = asked.filter(check_in__record__position__gt=before.position) if before else asked.none()
    if not (topic := unanswered.order_by("check_in__record__position").last()):
        return None
    others = [(each, subject) for each, subject in _list_known(space, message) if each != topic]
    moves = (each for each in mentions if each.is_moving and each.day)
    moving = next((each for each in moves if not any(_is_about(each, *other) for other in others)), None)
    unanswered.update(is_unread=False)
    topic.is_unread = False
    services.schedule(topic, moving.day if moving else topic.day, message.record.at)
    topic.closes_at = topic.closes_at if moving else timezone.now()
    topic.save()
    return moving


def _take_in(space: Space, message: Message, mentions: list[Mention], today: date, *, is_imported: bool) -> None:
    known = _list_known(space, message) if mentions else []
    room = OF_ONE_MESSAGE
    has_other_subject = False  # for an "it" to stand for
    for mention in mentions:
        sentence = message.body[slice(*mention.span)]
        alike = (each for each, subject in known if _is_about(mention, each, subject))
        topic = next((each for each in alike if not finding.are_other_events(sentence, each.text, today)), None)
        has_other_subject = not (topic or mention.is_topic) if mention.subject else has_other_subject
        if not mention.subject and ((mention.is_moving and mention.day) or mention.is_ending):
            _update_latest([each for each, _subject in known if not has_other_subject], message, mention, today)
        elif topic and not _is_new_occasion(mention, topic):
            _update(topic, message, mention, today)
        elif mention.is_topic and room and not (is_imported and (mention.day or date.min) < timezone.localdate()):
            _point_at(topic := Topic(space=space), message, mention)
            if topic.state != Topic.State.CLOSED:
                topic.save()
                known.insert(0, (topic, mention.subject))
                room -= 1


def _update_latest(topics: list[Topic], message: Message, mention: Mention, today: date) -> None:
    """News that names nothing, as "it was moved to Friday" or "I passed", is of its conversation's latest topic."""
    here = [each for each in topics if each.version.record.thread_id == message.record.thread_id]
    earlier = [
        each for each in here if each.state != Topic.State.CLOSED and each.version.record.at <= message.record.at
    ]
    topic = max(earlier, key=lambda each: each.version.record.position, default=None)
    if topic and mention.is_moving and mention.day:
        services.schedule(topic, mention.day, message.record.at)
        topic.save()
    elif topic and topic.day:
        _update(topic, message, mention, today)


def _list_known(space: Space, message: Message) -> list[tuple[Topic, frozenset[str]]]:
    """Return the topics that a message may speak of, newest first. A hidden one must not draw others into hiding."""
    recent = services.list_topics(space).filter(closes_at__gt=timezone.now() - Topic.LIFE)
    if visibility.is_hidden(space, message.record):
        topics = list(recent.filter(version__record__thread=message.record.thread_id).order_by("-pk"))
    else:
        standing = services.list_standing(space, among=recent)
        topics = sorted(standing, key=lambda each: -each.pk)
    return [(each, finding.read_subject(each.text, each.version.record.at.date())) for each in topics]


def _is_about(mention: Mention, topic: Topic, subject: frozenset[str]) -> bool:
    """A sentence that could be a topic of its own must be very like one to replace it: a repeat beats a loss."""
    shared = len(mention.subject & subject)
    fewest, most = sorted([len(mention.subject), len(subject)])
    if not shared:
        return False
    if topic.is_dismissed and shared > fewest * 2 / 3:
        return True
    if mention.is_cancelling or (mention.day and mention.day == topic.day):
        return shared >= fewest / (2 if mention.is_cancelling else 3)
    if mention.is_moving or not mention.is_topic:
        return shared > fewest / 2
    return shared == (most if mention.day and topic.day else fewest)


def _is_new_occasion(mention: Mention, topic: Topic) -> bool:
    """A check-in quotes its topic's sentence, so a topic that has had one, or is closed, never moves to another."""
    is_over = topic.has_checked_in or topic.state == Topic.State.CLOSED
    return is_over and not topic.is_dismissed and mention.is_topic and mention.day not in (None, topic.day)


def _update(topic: Topic, message: Message, mention: Mention, today: date) -> None:
    if topic.state == Topic.State.CLOSED or message.record.at < topic.version.record.at:
        return
    if mention.is_ending and (mention.is_cancelling or (topic.day or today) <= today):
        topic.closes_at = timezone.now()
    elif mention.is_topic and not topic.has_checked_in and (mention.day or not topic.day):
        _point_at(topic, message, mention)
    else:
        services.schedule(topic, topic.day, message.record.at)
    topic.save()


def _point_at(topic: Topic, message: Message, mention: Mention) -> None:
    topic.version = message.record.current
    topic.start, topic.end = mention.span
    services.schedule(topic, mention.day or topic.day, message.record.at)

"""What must stay out of an agent's conversations: private text, and the turns made during a pause."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from django.core.cache import cache
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from chat import sessions
from chat.capture.private_words import PrivateWords, remove_echoes
from chat.models import Message, Pause, Role, Session
from chat.turns import Turn
from spaces.accounts import roles
from spaces.lib import limits, validation
from spaces.lib.credentials.echoes import mask_echoes
from spaces.lib.masking import PRIVATE_MARK
from spaces.lib.private_text import ENCLOSED, strip_private
from spaces.models import Space
from spaces.models.actor import OWNER, Actor
from spaces.transactions import writes


def is_paused(space: Space, at: datetime | None = None) -> bool:
    """Whether hooks are paused, or were at that time."""
    covering = Q(start__lte=at) & (Q(end=None) | Q(end__gt=at)) if at else Q(end=None)
    return space.pauses.filter(covering).exists()


@writes
def set_paused(space: Space, paused: bool, *, actor: Actor = OWNER) -> None:
    roles.check_by_hand(actor)
    if paused:
        space.pauses.get_or_create(end=None)
    else:
        space.pauses.filter(end=None).update(end=timezone.now())


def append_public(session: Session, role: str, body: str, client_id: str, at: datetime | None) -> Message:
    """Save a turn that an agent relays, without its private parts.

    A wholly private prompt leaves only a mark, and so do its answers, which would give it away.
    """
    validation.check_text(client_id, "clientId", limits.REFERENCE)
    public = strip_private(validation.check_text(body, _("The message"), limits.MESSAGE))
    public = _follow_private_words(session, role, body, public)
    prompt = _read_prompt(session, client_id) if role == Role.ASSISTANT else ""
    if public and prompt != PRIVATE_MARK:
        return sessions.append(session, role, mask_echoes(public, of=prompt), client_id, at)
    return sessions.append(session, role, PRIVATE_MARK, client_id, at, is_searchable=False)


def _follow_private_words(session: Session, role: str, body: str, public: str) -> str:
    """Note a prompt's private words, or take them out of an answer. Only this process's memory holds their hashes."""
    key = f"private-words:{session.thread.uuid}"
    private_words: PrivateWords = cache.get(key, PrivateWords())
    if role == Role.ASSISTANT:
        return remove_echoes(public, private_words.current)
    if (after := private_words.after(body)) != private_words:
        cache.set(key, after, timeout=None)
    return public


def _read_prompt(session: Session, client_id: str) -> str:
    """Return the text of the prompt that an answer follows."""
    prompts = sessions.list_messages(session).filter(role=Role.USER)
    if retried := sessions.list_messages(session).filter(client_id=client_id).first():
        prompts = prompts.filter(record__position__lt=retried.position)
    prompt = prompts.last()
    return prompt.body if prompt else ""


def select_storable_turns(turns: Sequence[Turn], pauses: Sequence[Pause]) -> list[Turn]:
    """A log's turns without what is withheld. A withheld prompt's answers would give it away, and go too."""
    kept: list[Turn] = []
    is_withheld = False
    private_words = PrivateWords()
    for turn in turns:
        is_in_pause = any(pause.start <= turn.at and (not pause.end or turn.at < pause.end) for pause in pauses)
        text = "" if is_in_pause else strip_private(turn.text).strip()
        if turn.role == Role.USER:
            is_withheld = not text
            private_words = private_words.after(turn.text)
        else:
            text = remove_echoes(text, private_words.current)
        if text and not is_withheld:
            kept.append(replace(turn, text=text))
    return kept


def enclose_echoes(turns: Sequence[Turn]) -> Iterator[Turn]:
    """Yield an export's turns, which are kept whole, with tags around what an answer gives away of private text."""
    private_words = PrivateWords()
    is_all_private = False
    for turn in turns:
        text = turn.text
        if turn.role == Role.USER:
            private_words = private_words.after(text)
            is_all_private = bool(text) and not strip_private(text)
        else:
            text = ENCLOSED.format(text) if is_all_private else remove_echoes(text, private_words.current, ENCLOSED)
        yield turn if text == turn.text else replace(turn, text=text)

"""Stores the turns of an agent's session as its hooks report them. The host's log lags, so it is not read."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import uuid4

from chat import sessions
from chat.models import Message, Role, SeenTurn, Session
from spaces.lib import credentials
from spaces.models import Imported, Space, Thread
from spaces.transactions import writes

# How a captured message's client id begins, until an import gives it that of its turn in the log.
CAPTURED = "hook:"
# A host that is connected both for the user and for a project reports each prompt twice.
ECHO = timedelta(seconds=5)


def find_thread(space: Space, identity: str) -> Thread | None:
    return space.threads.filter(imports__key=Imported.make_key(identity)).select_related("session").first()


def is_deleted(space: Space, identity: str) -> bool:
    return space.imported.filter(key=Imported.make_key(identity), thread=None).exists()


def make_client_id(turn_id: str) -> str:
    return f"{CAPTURED}{turn_id or uuid4()}"


@writes
def claim(space: Space, turn_id: str, at: datetime) -> bool:
    """Whether a turn is new, since one may be delivered twice. A client id cannot tell, since an import replaces it."""
    return space.seen_turns.get_or_create(key=SeenTurn.make_key("", turn_id), defaults={"at": at})[1]


@writes
def store(
    space: Space, identity: str, repository: str, role: Role, text: str, at: datetime, turn_id: str = ""
) -> Message | None:
    """Store a turn with its credentials masked, or return None if it has just been stored or imported."""
    text = credentials.mask(text)[0]
    session = _open_host_session(space, identity, repository, at)
    if is_repeat(session, role, text, at):
        return None
    if role == Role.USER:
        space.seen_turns.get_or_create(key=SeenTurn.make_key(text), at=at, defaults={"thread": session.thread})
    return sessions.append(session, role, text, make_client_id(turn_id), at)


@writes
def note_work(
    space: Space, identity: str, branch: str, changed: Sequence[str] = (), *, is_scripted: bool = False
) -> None:
    """Note how and where a stored conversation was held."""
    if not (thread := find_thread(space, identity)):
        return
    if thread.session.note_work(branch, changed):
        thread.session.save(update_fields=["branch", "changed_files"])
    if is_scripted and not thread.is_scripted and not sessions.list_messages(thread.session)[1:].exists():
        space.threads.filter(pk=thread.pk).update(is_scripted=True)  # One that a person began stays theirs.


def is_repeat(session: Session, role: Role, text: str, at: datetime) -> bool:
    messages = sessions.list_messages(session)
    if not (last := messages.last()):
        return False
    twins = [last] if role == Role.ASSISTANT or abs(at - last.record.at) < ECHO else []
    if at < last.record.at:  # It comes late, so the conversation may have gone on from its twin.
        twins += messages.filter(record__at__range=(at - ECHO, at + ECHO))
    return any(each.role == role and each.fingerprint == SeenTurn.make_key(text) for each in twins)


def _open_host_session(space: Space, identity: str, repository: str, at: datetime) -> Session:
    """The conversation that an import of this session's log has made, or would add to."""
    if thread := find_thread(space, identity):
        return thread.session
    thread = space.threads.create(repository=repository)
    space.imported.create(key=Imported.make_key(identity), thread=thread)
    return space.sessions.create(thread=thread, created_at=at)

"""Hands the reports of this computer's hooks to the handler, after the turns that wait in the data folder's spool."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from django.db import DatabaseError

from mcpbridge.hooks import handler
from mcpbridge.hooks.client import entry, responding
from mcpbridge.hooks.client.destinations import DataFolder
from mcpbridge.hooks.client.failures import LastingError
from mcpbridge.hooks.client.reports import Reply, Report
from mcpbridge.hooks.client.spool import Address, Spool, SpooledTurn
from spaces import people
from spaces.db import connections, schema
from spaces.db.faults import is_storage_fault, storage_error
from spaces.db.sqlite import wal
from spaces.lib.acting import acting_as
from spaces.lib.errors import AppError, ForbiddenError, NotFoundError
from spaces.lib.folder import data_folder
from spaces.lib.shell import command
from spaces.services import resolve_space

if TYPE_CHECKING:
    from mcpbridge.hooks.client.entry import Invocation

logger = logging.getLogger(__name__)

BACKLOG_SECONDS = 1  # A worker stores what is left by then.
# A turn waits this long for the write lock. One that is already in the spool has waited before.
LOCK_SECONDS = 1
LOCK_SECONDS_AGAIN = 0.05
# A younger turn's own hook is still at it.
SETTLED_NANOSECONDS = 2 * 10**9


class RunningServer(DataFolder):
    def deliver(self, report: Report, turn: SpooledTurn | None) -> Reply:
        return deliver(self.address, report, turn)


def answer_forwarded(invocation: "Invocation") -> dict[str, str | None]:
    """Run the client for a hook that has asked this server to. One that has stopped waiting has run it itself."""
    if time.time() > invocation["at"] + entry.ANSWER_SECONDS:
        return {"output": None}
    folder = data_folder().path
    return {"output": responding.respond(invocation, lambda options: RunningServer(folder, options), folder)}


def deliver_once(address: Address, report: Report, turn: SpooledTurn | None) -> Reply:
    """Deliver in a hook's own process. The host may cut that off, so it never sets up or upgrades the data."""
    try:
        with _explaining_faults():
            if schema.list_known_migrations() - schema.list_own_migrations():
                raise AppError(
                    f"The data must be set up or upgraded, and turns wait for that. Run `{command('doctor')}`."
                )
        return deliver(address, report, turn)
    finally:
        wal.checkpoint_at_exit()


def deliver(address: Address, report: Report, turn: SpooledTurn | None) -> Reply:
    """Answer a report. It is stored only after the turns before it, but gets its context either way."""
    with _explaining_faults():
        earlier = Spool(data_folder().path).list_waiting(before=turn)
        is_caught_up = _store_waiting(earlier, BACKLOG_SECONDS)
        with connections.limiting_wait(LOCK_SECONDS):
            return _answer(address, report, turn, may_write=is_caught_up)


def store_spooled() -> None:
    """Store the turns that their hooks have left behind. A worker calls this again and again."""
    waiting = Spool(data_folder().path).list_waiting()
    if waiting and abs(time.time_ns() - waiting[0].number) > SETTLED_NANOSECONDS:
        _store_waiting(waiting, float("inf"))


def _store_waiting(turns: list[SpooledTurn], seconds: float) -> bool:
    """Store turns in order, and return whether none of them is left."""
    deadline = time.monotonic() + seconds
    for turn in turns:
        if time.monotonic() > deadline:
            return False
        if found := turn.read():
            report, address = found
            is_recent = time.time_ns() - turn.number < SETTLED_NANOSECONDS // 4  # Another session's, under way.
            with connections.limiting_wait(LOCK_SECONDS if is_recent else LOCK_SECONDS_AGAIN):
                _store_late(address, report, turn)
        if turn.is_waiting():
            return False
    return True


def _store_late(address: Address, report: Report, turn: SpooledTurn) -> None:
    try:
        _answer(address, report, turn, may_write=True)
    except (NotFoundError, ForbiddenError):
        pass
    except Exception as error:
        if is_storage_fault(error) or isinstance(error, schema.NewerError):
            raise
        logger.exception("A spooled turn could not be stored")
        turn.count_refusal()


def _answer(address: Address, report: Report, turn: SpooledTurn | None, *, may_write: bool) -> Reply:
    try:
        with acting_as(people.for_command(address.get("user"))):
            reply = handler.answer(resolve_space(address.get("space")), report, may_write=may_write)
    except (NotFoundError, ForbiddenError):  # Its space or its person is gone, and their words go with them.
        if turn:
            turn.remove()
        raise
    if turn and reply.is_stored:
        turn.remove()
    return reply


@contextmanager
def _explaining_faults() -> Iterator[None]:
    """Whatever is refused here will be refused at the next prompt too, so the person is told."""
    try:
        yield
    except (NotFoundError, ForbiddenError) as error:
        fix = f"Connect this agent again: see `{command('connect', '--help')}`."
        raise LastingError(f"Nothing is recorded or recalled. {error} {fix}") from error
    except AppError as error:
        raise LastingError(str(error)) from error
    except (DatabaseError, OSError) as error:
        raise LastingError(str(storage_error(error))) from error

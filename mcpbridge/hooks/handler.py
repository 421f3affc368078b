"""Answers one event of an agent's session: stores its turn, chooses what to add, and logs both."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from django.db import OperationalError

from chat.capture import withheld
from knowledge.memories import code_files
from mcpbridge.hooks import decisions, learning, log, offers
from mcpbridge.hooks.choosing import choose_context
from mcpbridge.hooks.client.reports import Reply, Report
from mcpbridge.hooks.context import Context
from mcpbridge.hosts.events import Kind
from spaces.db.faults import is_busy
from spaces.models import HookEvent, Space

logger = logging.getLogger(__name__)


def answer(space: Space, report: Report, *, may_write: bool = True, is_by_key: bool = False) -> Reply:
    """Return the context to add, which is mostly none. Reading never waits for writing, so a busy database gives it."""
    if report.kind == Kind.DECISION:
        with _unless_busy():
            return Reply(notice=decisions.decide(space, report, is_by_key=is_by_key))
        return Reply()
    logged = None
    is_stored = False
    if may_write:
        with _unless_busy():
            logged = _store(space, report)
            is_stored = True
    is_answered = report.takes_context and not report.is_late and not withheld.is_paused(space, report.at)
    added = choose_context(space, report) if is_answered else Context()
    if is_stored:
        with _unless_busy():
            log.save_additions(space, report, logged, added.additions)
    notice = _learn(logged, report, added, is_by_key=is_by_key) if logged else ""
    return Reply(added.text, is_stored, is_answered and report.wants_brief, tuple(added.files), notice)


def _store(space: Space, report: Report) -> HookEvent | None:
    """Tool calls are many, so one is logged only if it is given something."""
    if report.kind == Kind.MOVED:
        code_files.follow_moves(space, report.repository, report.moves)
    elif report.kind != Kind.TOOL:
        return log.save_event(space, replace(report, text=offers.void_mentioned(space, report.text)))
    elif report.is_turn:
        log.save_changed_files(space, report)
    return None


def _learn(event: HookEvent, report: Report, context: Context, *, is_by_key: bool) -> str:
    """Return the person's notice. The agent must get its context whatever happens here, and `suggest` can catch up."""
    try:
        with _unless_busy():
            if event.message and report.kind == Kind.PROMPT:
                learning.learn(event, event.message, report, context)
            # An agent that was asked may replace the proposal and void its code, so the notice waits for the answer.
            is_due = not (report.is_late or report.is_scripted or event.has_asked_agent)
            if event.message and report.shows_notices and is_due:
                return offers.offer_next(event, event.message, is_by_key=is_by_key)
    except Exception:
        logger.exception("Learning from a turn failed")
    return ""


@contextmanager
def _unless_busy() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        if not is_busy(error):
            raise

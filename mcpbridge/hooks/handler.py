"""Answers one event of an agent's session: stores its turn, chooses what to add, and logs both."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import OperationalError

from chat.capture import withheld
from knowledge import suggestions
from knowledge.memories import flags
from mcpbridge.hooks import log
from mcpbridge.hooks.choosing import choose_context
from mcpbridge.hooks.client.reports import Reply, Report
from mcpbridge.hooks.context import Context
from mcpbridge.hosts.events import Kind
from spaces.db.faults import is_busy
from spaces.models import HookEvent, Record, Space

logger = logging.getLogger(__name__)


def answer(space: Space, report: Report, *, may_write: bool = True) -> Reply:
    """Return the context to add, which is mostly none. Reading never waits for writing, so a busy database gives it."""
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
    if logged and logged.message and report.kind == Kind.PROMPT:
        _suggest(logged.message)
    return Reply(added.text, is_stored, has_brief=is_answered and report.wants_brief, files=tuple(added.files))


def _store(space: Space, report: Report) -> HookEvent | None:
    """Tool calls are many, so one is logged only if it is given something."""
    if report.kind == Kind.MISSING:
        flags.flag_missing_files(space, report.repository, report.paths)
    elif report.kind != Kind.TOOL:
        return log.save_event(space, report)
    elif report.is_turn:
        log.save_changed_files(space, report)
    return None


def _suggest(prompt: Record) -> None:
    """The agent must get its context whatever happens here, and `suggest` can find the statement later."""
    try:
        with _unless_busy():
            suggestions.suggest_from_prompt(prompt)
    except Exception:
        logger.exception("Suggesting from a prompt failed")


@contextmanager
def _unless_busy() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        if not is_busy(error):
            raise

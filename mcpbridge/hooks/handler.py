"""Answers one event of an agent's session: stores its turn, chooses what to add, and logs both."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import OperationalError

from chat.capture import hooks, withheld
from knowledge import suggestions
from knowledge.recall import brief, prompt_context
from mcpbridge.hooks import context, log
from mcpbridge.hooks.client.reports import Reply, Report
from mcpbridge.hosts.events import Kind
from mcpbridge.pending import count_pending
from spaces.db.faults import is_busy
from spaces.models import Addition, Imported, Record, Space

logger = logging.getLogger(__name__)


def answer(space: Space, report: Report, *, may_write: bool = True) -> Reply:
    """Return the context to add, which is mostly none. Reading never waits for writing, so a busy database gives it."""
    logged = None
    is_stored = False
    if may_write:
        with _unless_busy():
            logged = log.save_event(space, report)
            is_stored = True
    is_answered = report.takes_context and not report.is_late and not withheld.is_paused(space, report.at)
    added = _choose_context(space, report) if is_answered else context.Context(0)
    if logged:
        with _unless_busy():
            log.save_additions(logged, added.additions)
        if logged.message and report.kind == Kind.PROMPT:
            _suggest(logged.message)
    return Reply(added.text, is_stored, has_brief=is_answered and report.wants_brief)


def _choose_context(space: Space, report: Report) -> context.Context:
    thread = hooks.find_thread(space, report.identity)
    if report.wants_brief:
        return context.format_brief(brief.build_brief(space, report.repository, thread=thread), count_pending(space))
    if not report.text:
        return context.Context(0)
    given = Addition.objects.filter(event__space=space, event__session_key=Imported.make_key(report.identity))
    earlier = list(given.select_related("version").defer("version__body"))
    found = prompt_context.choose_prompt_context(space, report.text, report.repository, thread, earlier)
    return context.format_prompt_context(found)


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

"""Turns a host's event into the hook's output, whichever process runs it and wherever its report goes."""

import json
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from mcpbridge.hooks.client import failures
from mcpbridge.hooks.client.destinations import Destination
from mcpbridge.hooks.client.failures import LastingError
from mcpbridge.hooks.client.marks import SessionMark
from mcpbridge.hooks.client.options import parse_options
from mcpbridge.hooks.client.reports import Reply, Report, build_report
from mcpbridge.hooks.client.spool import SpooledTurn
from mcpbridge.hosts import HOSTS
from mcpbridge.hosts.events import HostEvent, Kind, read_fields

if TYPE_CHECKING:
    from mcpbridge.hooks.client.entry import Invocation


def respond(invocation: "Invocation", open_destination: Callable[[Namespace], Destination], log_folder: Path) -> str:
    """Return what the hook prints. A failure is logged, and one that lasts is shown to the person too."""
    errors: list[Exception] = []
    output = None
    try:
        options = parse_options(invocation["arguments"])
        host = HOSTS[options.host]
        if event := host.parse_event(read_fields(invocation["event"].encode("latin-1"))):
            reply = Reply()
            try:
                reply = _answer(event, invocation, options, open_destination(options), errors)
            except Exception as error:
                errors.append(error)
            notice = failures.choose_notice(event, errors)
            output = host.format_output(event, reply.context, notice)
    except Exception as error:
        errors.append(error)
    for each in errors:
        failures.log_failure("".join(invocation["arguments"][:1]), each, log_folder)
    return json.dumps(output) if output else ""


def _answer(
    event: HostEvent, invocation: "Invocation", options: Namespace, destination: Destination, errors: list[Exception]
) -> Reply:
    """Spool the event's turn, so that it outlives whatever goes wrong, and then deliver its report."""
    at = datetime.fromtimestamp(invocation["at"], UTC)
    report = build_report(event, destination.folder, invocation["id"], at, captures=not options.no_capture)
    destination.check()
    if not report:
        return Reply()
    turn = None
    try:
        turn = destination.spool.add(report, destination.address) if report.is_turn else None
    except LastingError as error:  # It may yet be delivered.
        errors.append(error)
    try:
        return _deliver(report, turn, destination)
    finally:
        errors += destination.spool.find_faults()


def _deliver(report: Report, turn: SpooledTurn | None, destination: Destination) -> Reply:
    """A session is owed the brief from its start until it gets it, which may be with a later prompt."""
    owed = SessionMark(destination.folder, "brief", report.identity)
    if report.kind == Kind.START:
        with suppress(OSError):
            owed.set()
    elif report.kind == Kind.PROMPT and report.takes_context and owed.is_set():
        report = replace(report, is_owed_brief=True)
    reply = destination.deliver(report, turn)
    if report.wants_brief and reply.has_brief:
        with suppress(OSError):
            owed.clear()
    return reply

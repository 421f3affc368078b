"""Turns a host's event into the hook's output, whichever process runs it and wherever its report goes."""

import json
import unicodedata
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from chat.capture.host_text import DECISION
from mcpbridge.hooks.client import block, failures, marks, moved_files, old_connections, rules_files
from mcpbridge.hooks.client.destinations import Destination
from mcpbridge.hooks.client.failures import LastingError
from mcpbridge.hooks.client.marks import SessionMark
from mcpbridge.hooks.client.options import parse_options
from mcpbridge.hooks.client.reports import Reply, Report, build_report
from mcpbridge.hooks.client.spool import SpooledTurn
from mcpbridge.hosts import HOSTS, Host
from mcpbridge.hosts.events import HostEvent, Kind, read_fields
from spaces.lib import clones, limits
from spaces.lib.errors import AppError

if TYPE_CHECKING:
    from mcpbridge.hooks.client.entry import Invocation

SHORT_PROMPT = 50
UNDECIDED = "Xingxi could not be reached, so nothing was decided. Send that again in a moment, or use Review."


def respond(invocation: "Invocation", open_destination: Callable[[Namespace], Destination], log_folder: Path) -> str:
    """Return what the hook prints. A failure is logged, and one that lasts is shown to the person too."""
    errors: list[Exception] = []
    output = ""
    try:
        options = parse_options(invocation["arguments"])
        host = HOSTS[options.host]
        fields = read_fields(invocation["event"].encode("latin-1"))
        if event := host.parse_event(fields, invocation.get("variables", {})):
            event = _tell_decision(event)
            reply = Reply()
            advice = ""
            try:
                destination = open_destination(options)
                reply = _answer(event, invocation, options, destination, errors)
                if event.kind == Kind.START:
                    marks.prune(destination.folder)
                    advice = old_connections.advise(host, destination.record_folder)
            except Exception as error:
                errors.append(error)
            output = _format_output(host, event, reply, [failures.choose_notice(host, event, errors), advice])
    except Exception as error:
        errors.append(error)
    for each in errors:
        failures.log_failure("".join(invocation["arguments"][:1]), each, log_folder)
    return output


def _tell_decision(event: HostEvent) -> HostEvent:
    decision = (
        DECISION.fullmatch(unicodedata.normalize("NFKC", event.text)) if len(event.text) <= SHORT_PROMPT else None
    )
    if event.kind != Kind.PROMPT or not decision:
        return event
    return replace(event, kind=Kind.DECISION, text=f"{decision['verb']} {decision['code']}".lower())


def _format_output(host: Host, event: HostEvent, reply: Reply, faults: list[str]) -> str:
    """A decision is held back even if it was not carried out, since its code is then still live."""
    if event.kind == Kind.DECISION:
        return json.dumps(host.format_held_prompt(reply.notice or UNDECIDED))
    notices = [*(f"Xingxi: {each}" for each in faults if each), reply.notice]
    return host.format_output(event, reply.context, "\n".join(filter(None, notices)))


def _add_rules(report: Report, event: HostEvent, host: Host) -> Report:
    """A subagent may not have been given its host's rules files."""
    report = replace(report, shows_notices=event.kind in host.notice_kinds)
    if report.kind not in (Kind.START, Kind.RESUME, Kind.PROMPT) or not event.folder:
        return report
    root = clones.find_root(event.folder) or Path(event.folder)
    rules = rules_files.read_all(root)
    return replace(report, rules=rules, loaded_rules=rules_files.list_loaded(root, host, rules))


def _answer(
    event: HostEvent, invocation: "Invocation", options: Namespace, destination: Destination, errors: list[Exception]
) -> Reply:
    """Spool the event's turn, so that it outlives whatever goes wrong, and then deliver its report."""
    at = datetime.fromtimestamp(invocation["at"], UTC)
    report = build_report(event, destination.folder, invocation["id"], at, captures=not options.no_capture)
    destination.check()
    if not report:
        return Reply()
    host = HOSTS[options.host]
    report = _add_rules(report, event, host)
    if not host.always_sends_start:
        _note_session(report, destination)
    turn = None
    try:
        turn = destination.spool.add(report, destination.address) if report.is_turn else None
    except LastingError as error:  # It may yet be delivered.
        errors.append(error)
    try:
        return _check_files(_deliver(report, turn, destination), event, report, destination)
    finally:
        errors += destination.spool.find_faults()


def _note_session(report: Report, destination: Destination) -> None:
    """Take the first event of a session for its start."""
    seen = SessionMark(destination.folder, "seen", report.identity)
    if not seen.is_set():
        with suppress(OSError):
            SessionMark(destination.folder, "brief", report.identity).set()
            seen.set()


def _deliver(report: Report, turn: SpooledTurn | None, destination: Destination) -> Reply:
    """A session is owed the brief from its start until it gets it, which may be with a later prompt."""
    owed = SessionMark(destination.folder, "brief", report.identity)
    if report.kind in (Kind.START, Kind.RESUME):
        with suppress(OSError):
            owed.set()
    elif report.kind == Kind.PROMPT and report.takes_context and owed.is_set():
        report = replace(report, is_owed_brief=True)
    reply = destination.deliver(report, turn)
    if reply.has_brief and report.wants_brief and not report.subagent:
        with suppress(OSError):
            owed.clear()
    return reply


def _check_files(reply: Reply, event: HostEvent, report: Report, destination: Destination) -> Reply:
    """Say what has become of the files that the given memories name. Only this computer has the clone."""
    root = clones.find_root(event.folder) if reply.files else None
    moves = moved_files.find_moves(root, list(reply.files)) if root else []
    if fates := {each.name: each.new_path for each in moves if each.new_path or each.is_gone_for_all}:
        moved = replace(report, kind=Kind.MOVED, text="", id="", rules={}, captures=False, takes_context=False)
        with suppress(AppError):  # The next session finds them again.
            destination.deliver(replace(moved, moves=fates), None)
    return replace(reply, context=block.extend(reply.context, [each.note for each in moves], limits.BRIEF_BYTES))

"""Sends a hook's report to the team server, after the turns that wait."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from django.utils import timezone

from mcpbridge.hooks import failures
from mcpbridge.hooks.marks import SessionMark
from mcpbridge.hooks.reports import Kind, Report
from mcpbridge.remote import access, outgoing
from mcpbridge.remote.client import Client, KeyRefusedError, RefusedError, build_unreachable_error
from mcpbridge.remote.spool import Spool, SpooledTurn
from spaces.lib.errors import AppError

ANSWER_SECONDS = 2.5
CHARACTERS_A_SECOND = 50_000  # A long turn gets more time, or a slow line would never carry it.
BACKLOG_SECONDS = 4  # What is left by then waits for the next hook.
# These say nothing against the turn: the key, the rate or the server is at fault.
PASSING = (401, 408, 429, 502, 503, 504)
REFUSED = (
    "Xingxi: {url} refused this computer's key, so your sessions are no longer recorded or given memories. "
    "To go on, make a key on its page, Connect an agent, and connect again. If you have left, connect with --remove."
)


class Delivery:
    def __init__(self, url: str, key_file: Path) -> None:
        self.access = access.read_matching(url, key_file)
        self.key_file = key_file
        self.folder = key_file.parent
        self.spool = Spool(self.folder)

    def send(self, report: Report) -> str:
        """The context to add. A turn is spooled first, so that it outlives whatever goes wrong."""
        if self.access.is_refused:
            self.tell_of_refusal(report)
            return ""
        if report.kind == Kind.ANSWER and not report.captures:
            return ""
        fields = outgoing.serialise_report(report)
        own = self.spool.add(fields) if report.captures and report.kind != Kind.START else None
        if dropped := self.spool.trim():
            self.note(f"Too many turns wait for the server, so the oldest were dropped: {dropped}.")
        try:
            return self.deliver(fields, own)
        except KeyRefusedError:
            # The person may have left the team, so nothing that they do from now on is the team's.
            access.record_refusal(self.key_file, self.access)
            if own:
                own.remove()
            self.tell_of_refusal(report)
            raise

    def deliver(self, fields: dict[str, Any], own: SpooledTurn | None) -> str:
        client = Client(self.access)
        is_caught_up = self.catch_up(client, before=own)
        if not own:
            return _post(client, fields)
        return self.send_turn(client, own, fields) if is_caught_up else ""

    def tell_of_refusal(self, report: Report) -> None:
        """Tell each session once. Output at the end of a turn could make the host start another."""
        told = SessionMark(self.folder, "told", f"{report.identity} {self.key_file.stat().st_mtime_ns}")
        if report.kind != Kind.ANSWER and not told.is_set():
            told.set()
            raise failures.NoticeError(REFUSED.format(url=self.access.url))

    def catch_up(self, client: Client, before: SpooledTurn | None) -> bool:
        deadline = time.monotonic() + BACKLOG_SECONDS
        for turn in self.spool.waiting():
            if before and turn.file >= before.file:
                break
            if time.monotonic() > deadline:
                return False
            if fields := turn.read():
                self.send_turn(client, turn, fields | {"is_late": True})
            else:
                turn.remove()
        return True

    def send_turn(self, client: Client, turn: SpooledTurn, fields: dict[str, Any]) -> str:
        """Return once the turn has left the queue, and raise if it must wait."""
        try:
            context = _post(client, fields)
        except RefusedError as error:
            if error.status in PASSING:
                raise
            client.membership(ANSWER_SECONDS)  # If this is refused too, the turn is not the reason.
            if error.status not in (400, 413) and not turn.count_refusal():
                raise
            self.note(f"A turn was dropped. {error}")
            context = ""
        turn.remove()
        return context

    def note(self, problem: str) -> None:
        failures.log_failure(self.access.host, AppError(problem), self.folder)


def _post(client: Client, fields: dict[str, Any]) -> str:
    seconds = ANSWER_SECONDS + len(str(fields.get("text"))) / CHARACTERS_A_SECOND
    body = {"report": fields, "sent_at": timezone.now().isoformat()}
    # In a thread, since a socket's timeout covers neither the look-up of a name nor a trickle of bytes.
    thread = ThreadPoolExecutor(1)
    try:
        answer = thread.submit(client.call, "/hooks", body, seconds).result(seconds)
    except TimeoutError as error:
        raise build_unreachable_error(client.access.url, "timed out") from error
    finally:
        thread.shutdown(wait=False)
    match answer:
        case {"data": {"context": str(context)}}:
            return context
    raise RefusedError(f"{client.access.url} did not answer as Xingxi does.", 200)

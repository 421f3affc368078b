"""Sends a hook's report to the team server, after the turns that wait."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

from mcpbridge.hooks.client.destinations import Destination
from mcpbridge.hooks.client.failures import LastingError
from mcpbridge.hooks.client.reports import Reply, Report
from mcpbridge.hooks.client.rules_files import PERSONAL
from mcpbridge.hooks.client.spool import SpooledTurn
from mcpbridge.remote import access
from mcpbridge.remote.client import Client, KeyRefusedError, RefusedError, build_unreachable_error
from spaces.lib.masking import mask

ANSWER_SECONDS = 2.5
CHARACTERS_A_SECOND = 50_000  # A long turn gets more time, or a slow line would never carry it.
BACKLOG_SECONDS = 4  # What is left by then waits for the next hook.
# These say nothing against the turn: the key, the rate or the server is at fault.
PASSING = (401, 408, 429, 502, 503, 504)
MALFORMED = (400, 413)
REFUSED = (
    "{url} refused this computer's key, so your sessions are no longer recorded or given memories. "
    "To go on, make a key on its page, Connect an agent, and connect again. If you have left, connect with --remove."
)


class TeamServer(Destination):
    def __init__(self, url: str, key_file: Path) -> None:
        super().__init__(key_file.parent, {})
        self.record_folder = self.folder.parent
        self.key_file = key_file
        self.access = access.read_matching(url, key_file)
        self.client = Client(self.access)

    def check(self) -> None:
        if self.access.is_refused:
            raise self._describe_refusal()

    def deliver(self, report: Report, turn: SpooledTurn | None) -> Reply:
        try:
            is_caught_up = self._catch_up(before=turn)
            if not turn:
                return self._post(report)
            return self._send_turn(turn, report) if is_caught_up else Reply(is_stored=False)
        except KeyRefusedError as error:
            # The person may have left the team, so nothing that they do from now on is the team's.
            access.record_refusal(self.key_file, self.access)
            if turn:
                turn.remove()
            raise self._describe_refusal() from error

    def _describe_refusal(self) -> LastingError:
        topic = f"refused {self.key_file} {self.key_file.stat().st_mtime_ns}"
        return LastingError(REFUSED.format(url=self.access.url), topic)

    def _catch_up(self, before: SpooledTurn | None) -> bool:
        deadline = time.monotonic() + BACKLOG_SECONDS
        for turn in self.spool.list_waiting(before):
            if time.monotonic() > deadline:
                return False
            if found := turn.read():
                self._send_turn(turn, found[0])
        return True

    def _send_turn(self, turn: SpooledTurn, report: Report) -> Reply:
        """Return once the turn has left the queue, and raise if it must wait."""
        try:
            reply = self._post(report)
        except RefusedError as error:
            if error.status in PASSING:
                raise
            self.client.membership(ANSWER_SECONDS)  # If this is refused too, the turn is not the reason.
            if error.status in MALFORMED:
                turn.set_aside()
            else:
                turn.count_refusal()
            if turn.is_waiting():
                raise
            return Reply(is_stored=False)
        turn.remove()
        return reply

    def _post(self, report: Report) -> Reply:
        seconds = ANSWER_SECONDS + len(report.text) / CHARACTERS_A_SECOND
        rules = {name: mask(text) for name, text in report.rules.items() if PERSONAL not in name}
        body = {"report": report.to_json() | {"rules": rules}, "sent_at": datetime.now(UTC).isoformat()}
        # In a thread, since a socket's timeout covers neither the look-up of a name nor a trickle of bytes.
        thread = ThreadPoolExecutor(1)
        try:
            answer = thread.submit(self.client.call, "/hooks", body, seconds).result(seconds)
        except TimeoutError as error:
            raise build_unreachable_error(self.access.url, "timed out") from error
        finally:
            thread.shutdown(wait=False)
        match answer:
            case {"data": {"context": str(context)} as data}:
                files = tuple(map(str, data.get("files", ())))
                return Reply(
                    context, has_brief=bool(data.get("hasBrief", True)), files=files, notice=str(data.get("notice", ""))
                )
        raise RefusedError(f"{self.access.url} did not answer as Xingxi does.", 200)

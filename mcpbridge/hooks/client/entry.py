"""The start of every hook. A host waits for it at each prompt, so it loads as little as it can.

Where the data folder's server is running, that process has the rest of the client loaded, and is asked to run it.
"""

from __future__ import annotations

import os
import sys
import threading
import time

from spaces.lib import installation, server_link

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn, TypedDict

    class Invocation(TypedDict):
        """All that a hook was given."""

        arguments: list[str]
        event: str  # Its bytes, each as one character.
        id: str
        at: float
        variables: dict[str, str]


# What hosts say of a session in its environment.
VARIABLES = ("CLAUDE_CODE_ENTRYPOINT", "COPILOT_CLI")
EVENT_BYTES = 5 * 1024**2
ANSWER_SECONDS = 5
# Under the time that `connect` has the hosts allow. A turn is in the spool by then.
GIVE_UP_SECONDS = 8


def run(arguments: list[str], settings_module: str) -> NoReturn:
    """Answer the event on stdin. It must never block or break its host: whatever goes wrong, it exits 0."""
    threading.Timer(GIVE_UP_SECONDS, os._exit, [0]).start()
    try:
        event = sys.stdin.buffer.read(EVENT_BYTES + 1).decode("latin-1")
        invocation: Invocation = {
            "arguments": arguments,
            "event": event,
            "id": os.urandom(16).hex(),
            "at": time.time(),
            "variables": {name: os.environ.get(name, "") for name in VARIABLES},
        }
        is_local = find_option(arguments, "--url") is None
        folder = installation.locate_data(find_option(arguments, "--data-dir")) if is_local else ""
        if not is_local or (output := forward(invocation, folder)) is None:
            from mcpbridge.hooks.client import standalone

            output = standalone.respond(invocation, folder, settings_module)
        print(output, end="", flush=True)
    finally:
        os._exit(0)


def forward(invocation: Invocation, folder: str) -> str | None:
    """Return the hook's output from the folder's server, or None if there is none that answers."""
    record = server_link.find(folder)
    seconds = invocation["at"] + ANSWER_SECONDS - time.time()
    if not record or server_link.is_outdated(record) or seconds <= 0:
        return None
    answer = server_link.ask(record, "hook", seconds, invocation=invocation)
    return answer.get("output") if answer else None


def find_option(arguments: list[str], name: str) -> str | None:
    """Return an option's value, without the cost of loading argparse."""
    for word, following in zip(arguments, [*arguments[1:], ""], strict=True):
        option, has_value, value = word.partition("=")
        if option == name:
            return value if has_value else following
    return None

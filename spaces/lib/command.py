"""The base of every product command."""

import codecs
import json
import sys
from collections.abc import Callable
from typing import Any

from django.core.management.base import BaseCommand

# Stored text must not be able to send escape sequences to the terminal, nor to reorder a line.
DIRECTION_OVERRIDES = [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]
CONTROL_CHARACTERS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160), *DIRECTION_OVERRIDES], "\ufffd")
JSON_ESCAPES = {code: f"\\u{code:04x}" for code in CONTROL_CHARACTERS}


class ProductCommand(BaseCommand):
    requires_system_checks = ()
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    # Whether it runs as `--user`, or else the first administrator. One that says no sees to that itself.
    acts_as_a_person = True

    def needs_data(self, options: dict[str, Any]) -> bool:
        """Whether to prepare the data folder first. A command that must work on damaged data says no."""
        return True

    def starts_an_installation(self, options: dict[str, Any]) -> bool:
        """Whether it shows that the user wants data of their own, on a computer that so far only uses a server."""
        return False

    def defers(self, upgrade: Callable[[], None], options: dict[str, Any]) -> bool:
        """Whether the command takes on a set-up or upgrade of the data that is due, to run it once started."""
        return False

    def report(self, options: dict[str, Any], data: Any, lines: list[str]) -> None:
        if options.get("json"):
            self.write_json(data)
        else:
            self.stdout.write("\n".join(lines).translate(CONTROL_CHARACTERS))

    def write_json(self, data: Any, indent: int | None = None) -> None:
        """JSON is UTF-8, so on any other code page only its ASCII spelling is valid."""
        is_utf8 = codecs.lookup(sys.stdout.encoding).name == "utf-8"
        self.stdout.write(json.dumps(data, ensure_ascii=not is_utf8, indent=indent).translate(JSON_ESCAPES))

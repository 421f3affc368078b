"""Joins words into a line for this computer's shell."""

import os
import re
import shlex
import subprocess

IS_WINDOWS = os.name == "nt"
PLAIN = re.compile(r"(?:--?)?[a-z][a-z-]*")
QUOTES = re.compile("['‘’‚‛]")  # PowerShell takes each for an apostrophe.


def join(*words: object) -> str:
    return (subprocess.list2cmdline if IS_WINDOWS else shlex.join)(list(map(str, words)))


def join_for_host(*words: str) -> str:
    """Return a hook's line. On Windows, hosts run it in PowerShell, where a quoted word is no command by itself."""
    if not IS_WINDOWS:
        return shlex.join(words)
    quoted = (word if PLAIN.fullmatch(word) else "'" + QUOTES.sub(r"\g<0>\g<0>", word) + "'" for word in words)
    return " ".join(["&", *quoted])


def join_with_variables(variables: dict[str, str], *words: object) -> str:
    setting = [
        f'set "{name}={value}" &&' if IS_WINDOWS else f"{name}={join(value)}" for name, value in variables.items()
    ]
    return " ".join([*setting, join(*words)])

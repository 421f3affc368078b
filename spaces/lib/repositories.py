"""One identity for a repository, whether it is named by a git URL, `owner/name`, its folder or its bare name."""

import os
import re
from pathlib import Path

from django.conf import settings

from spaces.lib import acting
from spaces.lib.clones import identify_by_name, identify_here


def identify(given: str) -> str:
    """`owner/name` in lower case, or only the name if the owner cannot be told.

    On a team server a folder goes by its name: it is a client's, so this computer's disk is never asked about it.
    A process that a host starts there has no public address, but acts as a person, and may run anyone's upload.
    """
    return identify_by_name(given) if settings.PUBLIC_URL or acting.person() else identify_here(given)


def identify_typed(given: str) -> str:
    """As `identify`, for a command's argument, where a clone's folder can also be named from the working one."""
    is_clone = bool(given) and os.path.exists(Path(given, ".git"))  # noqa: PTH110  A name that is too long is no error.
    return identify_here(str(Path(given).resolve()) if is_relative(given) or is_clone else given)


def is_relative(given: str) -> bool:
    return bool(re.match(r"\.\.?(?:[/\\]|$)", given))


def is_same(first: str, second: str) -> bool:
    """Whether two identities can be one repository. A bare name fits any owner."""
    return f"/{first}".endswith(f"/{second}") or f"/{second}".endswith(f"/{first}")


def is_other(own: str, asked: str) -> bool:
    """Whether something belongs to another repository than the one asked about. What is unsaid differs from nothing."""
    return bool(own and asked) and not is_same(own, asked)

"""The checks that all text passes on its way in."""

from typing import TypeVar

from django.utils.functional import Promise
from django.utils.translation import gettext as _

from spaces.lib.errors import AppError
from spaces.lib.limits import LIST, UNSTORABLE

T = TypeVar("T")
Name = str | Promise


def check_text(text: str, name: Name, limit: int, *, required: bool = True) -> str:
    if len(text) > limit:
        raise AppError(
            _("%(name)s has %(length)s characters, and the limit is %(limit)s. Shorten it.")
            % {"name": name, "length": f"{len(text):,}", "limit": f"{limit:,}"}
        )
    if required and not text.strip():
        raise AppError(_("%(name)s cannot be empty.") % {"name": name})
    if UNSTORABLE.search(text):
        raise AppError(_("%(name)s holds a NUL or half of a Unicode pair. Remove it.") % {"name": name})
    return text


def check_line(text: str, name: Name, limit: int, *, required: bool = True) -> str:
    """Check a title or a name as `check_text` does, with its white space collapsed."""
    return check_text(" ".join(text.split()), name, limit, required=required)


def check_count(items: list[T], name: Name) -> list[T]:
    if len(items) > LIST:
        raise AppError(_("%(name)s: give at most %(limit)s.") % {"name": name, "limit": LIST})
    return items


def check_lines(lines: list[str], name: Name, limit: int) -> list[str]:
    """Check a list of lines, and drop the blank ones and the repeats."""
    return list(dict.fromkeys(check_line(line, name, limit) for line in check_count(lines, name) if line.strip()))

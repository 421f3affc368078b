"""Tells the faults of the disk and the database apart, and words them for the user."""

import errno

from django.db import DatabaseError, OperationalError
from django.utils.translation import gettext as _

from spaces.db import is_postgres
from spaces.lib import acting
from spaces.lib.errors import StorageError
from spaces.lib.shell import command

BUSY_STATES = ("55P03", "40P01")  # PostgreSQL's lock_not_available and deadlock_detected


def is_busy(error: Exception) -> bool:
    """Whether a database error is only a wait for the write lock that ran out."""
    if state := getattr(error.__cause__, "sqlstate", None):
        return state in BUSY_STATES
    return "is locked" in str(error)


def is_damage(error: Exception) -> bool:
    return "malformed" in str(error)


def is_storage_fault(error: Exception) -> bool:
    """Whether an error comes from the disk, the database file or the database server."""
    return type(error) in (DatabaseError, OperationalError) or getattr(error, "errno", None) == errno.ENOSPC


def storage_error(error: Exception, *, is_for_stranger: bool = False) -> StorageError:
    """A database failure in the user's terms. Its transaction was rolled back whole."""
    if is_busy(error):
        return StorageError(_("The data is busy with another long write. Nothing was saved: try again."))
    if is_for_stranger or acting.is_ordinary_member():
        return StorageError(_("The server could not read or write its data. Tell an administrator."))
    if is_postgres() and isinstance(error, DatabaseError):
        message = _("PostgreSQL did not complete the request (%(error)s). Try again, or run `%(command)s`.")
        return StorageError(message % {"error": str(error).partition("\n")[0], "command": command("doctor")})
    if is_damage(error):
        message = _("The database is damaged. Run `%(reindex)s`, which mends any index, and then `%(doctor)s`.")
        return StorageError(message % {"reindex": command("reindex"), "doctor": command("doctor")})
    return StorageError(
        _("The data could not be read or written (%(error)s). Check the free disk space, then run `%(command)s`.")
        % {"error": error, "command": command("doctor")}
    )

"""Works on a database as a file, outside the ORM."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from spaces.db.faults import is_damage, storage_error
from spaces.db.schema import APPLICATION_ID, open_read_only
from spaces.lib.errors import AppError
from spaces.lib.shell import command

# Sign-ins, also those of connectors, then secrets and staged uploads, which are tables only on PostgreSQL.
NEVER_BACKED_UP = (
    *("django_session", "spaces_failedsignin", "spaces_passwordlink"),
    *(
        f"oauth2_provider_{name}"
        for name in ("application", "grant", "devicegrant", "accesstoken", "refreshtoken", "idtoken")
    ),
    *("server_secret", "server_upload"),
)
KEYS = "mcpbridge_agentkey"
CANCEL_JOBS = "UPDATE spaces_job SET status = 'cancelled' WHERE status IN ('queued', 'running')"
FORGET_PASSWORDS = "UPDATE auth_user SET password = '!' || hex(randomblob(20))"  # Django's mark of an unusable one

TABLES = "SELECT name FROM sqlite_master WHERE type = 'table'"
# All that is in these can be made again from the text.
SEARCH_TABLES = ("search_term", "search_block", "spaces_partition", "spaces_passage", "spaces_vector")
REINDEX = "reindex"  # the preference that says whether they must be


def create(path: Path) -> None:
    path.touch(mode=0o600)
    with closing(sqlite3.connect(path)) as database:
        # No journal file for these two writes: one left by a kill could not be read past without writing.
        database.execute("PRAGMA journal_mode=MEMORY")
        database.execute(f"PRAGMA application_id={APPLICATION_ID}")
        database.execute("PRAGMA journal_mode=WAL")


def copy_for_backup(path: Path, copy: Path) -> None:
    """Copy one consistent moment, without free pages, where deleted text may linger."""
    with explain_storage_errors():
        try:
            with open_read_only(path) as original:
                original.execute("VACUUM INTO ?", [str(copy)])
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            # Page by page, which damage does not stop. If it is only in an index, the copy can do without that.
            copy.unlink(missing_ok=True)
            with open_read_only(path) as original, closing(sqlite3.connect(copy)) as duplicate:
                original.backup(duplicate)
                duplicate.execute("PRAGMA journal_mode=DELETE")
            reset_indexes(copy)


def scrub(copy: Path, *, with_credentials: bool) -> None:
    """A restored copy must not start paid work by itself nor, unless asked, honour what was revoked since."""
    with explain_storage_errors(), closing(sqlite3.connect(copy, isolation_level=None)) as database:
        database.execute("PRAGMA secure_delete = ON")
        present = {table for (table,) in database.execute(TABLES)}  # An earlier release has fewer.
        for table in present.intersection(NEVER_BACKED_UP if with_credentials else (*NEVER_BACKED_UP, KEYS)):
            database.execute(f"DELETE FROM {table}")
        if ("token_family",) in database.execute("SELECT name FROM pragma_table_info(?)", [KEYS]).fetchall():
            database.execute(f"DELETE FROM {KEYS} WHERE token_family IS NOT NULL")  # Their tokens have just gone.
        database.execute(CANCEL_JOBS)
        if not with_credentials and "auth_user" in present and database.execute(FORGET_PASSWORDS).rowcount:
            database.execute("VACUUM")  # A page that was split may still hold a copy of a row that it gave away.


def reset_indexes(path: Path) -> None:
    """Get past damaged pages by making SQL's indexes afresh and emptying the search index, which is noted as due.

    If anything else is damaged, nothing changes.
    """
    with explain_storage_errors(), closing(sqlite3.connect(path, timeout=20, isolation_level=None)) as database:
        database.execute("BEGIN IMMEDIATE")
        derived = f"tbl_name IN {SEARCH_TABLES} OR (type = 'index' AND sql IS NOT NULL)"
        definitions = database.execute(f"SELECT sql FROM sqlite_master WHERE {derived} ORDER BY type DESC").fetchall()
        # DROP would have to walk the damaged pages. Struck from the schema, they are left for VACUUM.
        database.execute("PRAGMA writable_schema = ON")
        database.execute(f"DELETE FROM sqlite_master WHERE {derived}")
        database.execute("PRAGMA writable_schema = RESET")
        if not all(_is_sound(database, table) for (table,) in database.execute(TABLES).fetchall()):
            raise AppError(
                f"The database is damaged beyond its indexes. Run `{command('doctor')}`, and restore a backup."
            )
        for (statement,) in definitions:
            database.execute(statement or "")  # An index that comes with its table has none.
        database.execute("REPLACE INTO spaces_preference (name, value) VALUES (?, ?)", [REINDEX, '{"due": true}'])
        database.execute("COMMIT")
        database.execute("VACUUM")


def _is_sound(database: sqlite3.Connection, table: str) -> bool:
    try:
        return database.execute(f"PRAGMA integrity_check('{table}')").fetchall() == [("ok",)]
    except sqlite3.DatabaseError:
        return False


@contextmanager
def explain_storage_errors() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise storage_error(error) from error


def make_shareable(path: Path) -> None:
    """Put a restored copy back in WAL mode, so that several processes can use it."""
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA journal_mode=WAL")


def list_space_names(path: Path) -> list[str]:
    with open_read_only(path) as database:
        return [name for (name,) in database.execute("SELECT name FROM spaces_space WHERE NOT is_deleted")]


def list_enabled_accounts(path: Path) -> list[str]:
    return _read_column(path, "auth_user", "username", "is_active")


def has_credentials(path: Path) -> bool:
    return bool(
        _read_column(path, KEYS, "key_hash") or _read_column(path, "auth_user", "username", "password NOT LIKE '!%'")
    )


def _read_column(path: Path, table: str, name: str, where: str = "true") -> list[str]:
    """The column's values in order, or none if the file is from a release that had no such table."""
    with open_read_only(path) as database:
        if (table,) not in database.execute(TABLES).fetchall():
            return []
        return [value for (value,) in database.execute(f"SELECT {name} FROM {table} WHERE {where} ORDER BY 1")]

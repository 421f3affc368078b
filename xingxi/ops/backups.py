"""A backup is a zip of an SQLite database and a manifest with its checksum, whichever database it was taken from."""

import hashlib
import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from django.utils import timezone
from django.utils.translation import gettext as _
from filelock import FileLock

from spaces.db import files, is_postgres, schema
from spaces.db.locking import write_lock
from spaces.db.locks import Lock
from spaces.lib.errors import AppError
from spaces.lib.folder import DataFolder, claim_empty_folder
from xingxi.ops import scratch
from xingxi.ops.database import migrate, note_database

FORMAT = 1
DATABASE = "xingxi.sqlite"
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Backup:
    path: Path
    size: int
    at: datetime


@dataclass(frozen=True)
class Contents:
    taken_at: datetime
    spaces: list[str]
    accounts: list[str]  # that are enabled
    has_credentials: bool

    @property
    def summary(self) -> str:
        holds = "holds the hashes of passwords or agent keys" if self.has_credentials else "holds no passwords or keys"
        return f"It was taken on {timezone.localtime(self.taken_at):%Y-%m-%d at %H:%M %Z}, and {holds}."


def list_backups(folder: DataFolder) -> list[Backup]:
    stats = {path: path.stat() for path in folder.find_backups()}
    return [Backup(path, stat.st_size, datetime.fromtimestamp(stat.st_mtime, UTC)) for path, stat in stats.items()]


def create(folder: DataFolder, label: str = "", *, with_credentials: bool = False) -> Path:
    """Take a backup. Other processes may go on writing. The file gets its name only once it is whole."""
    folder.backups.mkdir(mode=0o700, exist_ok=True)
    with FileLock(folder.path / "backup.lock"):
        copy = DataFolder(folder.backups / ".partial")
        shutil.rmtree(copy.path, ignore_errors=True)  # Left by one that was killed.
        copy.path.mkdir()
        try:
            _copy_database(folder, copy)
            files.scrub(copy.database, with_credentials=with_credentials)
            pack(copy.database, copy.path / "backup.zip")
            labels = filter(None, [label, "with-credentials" * with_credentials])
            name = "-".join([f"xingxi-{timezone.localtime():%Y%m%d-%H%M%S-%f}", *labels])
            return (copy.path / "backup.zip").rename(folder.backups / f"{name}.zip")
        finally:
            shutil.rmtree(copy.path, ignore_errors=True)


def _copy_database(folder: DataFolder, copy: DataFolder) -> None:
    if is_postgres():
        from spaces.db import copying

        copying.to_file(copy.database, partial(scratch.make_schema, copy))
    else:
        files.copy_for_backup(folder.database, copy.database)


def pack(database: Path, path: Path) -> None:
    manifest = {"format": FORMAT, "createdAt": timezone.now().isoformat(), "sha256": checksum(database)}
    path.touch(mode=0o600)
    with path.open("wb") as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(MANIFEST, json.dumps(manifest))
            archive.write(database, DATABASE)
        file.flush()
        os.fsync(file.fileno())


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def unpacked(path: Path, within: Path | None = None) -> Iterator[Path]:
    """The backup's database, once it has passed every check."""
    with _open_backup(path, within) as (database, _contents):
        yield database


@contextmanager
def _open_backup(path: Path, within: Path | None = None) -> Iterator[tuple[Path, Contents]]:
    damaged = AppError(_("%(name)s is damaged, or is not a Xingxi backup. Use another.") % {"name": path.name})
    newer = AppError(_("%(name)s is from a newer release. Upgrade Xingxi to use it.") % {"name": path.name})
    with path.open("rb") as file, TemporaryDirectory(dir=within) as temporary:
        try:
            with zipfile.ZipFile(file) as archive:
                manifest = json.loads(archive.open(MANIFEST).read(10_000))
                if manifest["format"] > FORMAT:
                    raise newer
                database = Path(archive.extract(DATABASE, temporary))
            if checksum(database) != manifest["sha256"] or schema.find_integrity_faults(database):
                raise damaged
            if not schema.list_applied_migrations(database):
                raise damaged
            taken_at = datetime.fromisoformat(manifest["createdAt"]).astimezone(UTC)
        except schema.NewerError as error:
            raise newer from error
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, TypeError, ValueError) as error:
            raise damaged from error
        spaces = files.list_space_names(database)
        accounts = files.list_enabled_accounts(database)
        yield database, Contents(taken_at, spaces, accounts, files.has_credentials(database))


def verify(path: Path) -> Contents:
    with _open_backup(path) as (_database, contents):
        return contents


def restore(path: Path, folder: Path) -> Contents:
    claim_empty_folder(folder)
    folder.chmod(0o700)
    with _open_backup(path, within=folder) as (database, contents):
        if restores_to_postgres():
            _fill_postgres(DataFolder(database.parent))
            note_database(DataFolder(folder))
        else:
            files.make_shareable(database)
            database.chmod(0o600)
            database.rename(DataFolder(folder).database)
    return contents


def restores_to_postgres() -> bool:
    """Only the variable asks for that. A database that the present data folder names is the one being left."""
    return is_postgres() and bool(os.environ.get("XINGXI_DATABASE_URL", "").strip())


def _fill_postgres(copy: DataFolder) -> None:
    """Make the tables and fill them in one transaction, so that a failure leaves the database empty."""
    from spaces.db import copying
    from spaces.db.postgres import server

    with Lock("start"):
        if server.list_applied_migrations():
            raise AppError(
                f"{server.name()} is not empty. Name a new one in XINGXI_DATABASE_URL, so that nothing is "
                "overwritten, or unset that to restore to SQLite. If you have just made it, a server or a command "
                "has set it up since: stop every server, and make it again."
            )
        if schema.list_known_migrations() - schema.list_applied_migrations(copy.database):
            scratch.upgrade(copy)
        with write_lock():
            migrate(seed=False)
            copying.from_file(copy.database)

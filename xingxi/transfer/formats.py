"""Tells what kind of file `space import` was given, and reads it."""

import json
import zipfile
from pathlib import Path

from spaces.db import foreign
from spaces.lib.errors import AppError
from spaces.lib.shell import command
from xingxi.importing.inputs.files import library_errors
from xingxi.ops.backups import DATABASE, MANIFEST, checksum
from xingxi.transfer import original
from xingxi.transfer.contents import Contents
from xingxi.transfer.spacefile import reader


def read(path: Path) -> Contents:
    if not path.exists():
        raise AppError(f"There is no file or folder {path}.")
    if path.is_dir() or path.name == MANIFEST:
        path = _find_database(path if path.is_dir() else path.parent)
    if not path.is_file():
        raise _unknown(path)
    if file := reader.read(path):
        return Contents([file], [])
    if foreign.is_ours(path):
        raise AppError(f"{path} is this Xingxi's own kind of database. To open it, set XINGXI_DATA_DIR to its folder.")
    if foreign.is_database(path):
        _check_against_manifest(path)
        return original.read(path)
    if DATABASE in (names := _names_in_zip(path)) and MANIFEST in names and _is_our_backup(path):
        restore = command("backup", "restore", str(path), "--to", "FOLDER")
        raise AppError(f"{path} is a backup of all spaces. Restore it with `{restore}`.")
    if any(Path(name).name == DATABASE for name in names):
        raise AppError(f"{path} is a zip. Unpack it, and give the folder that holds {DATABASE}.")
    raise _unknown(path)


def _unknown(path: Path) -> AppError:
    return AppError(
        f"{path} is not the original Xingxi's database or backup folder, nor a file from `space export`. "
        f"For documents and chat history, use `{command('import')}`."
    )


def _find_database(folder: Path) -> Path:
    if not (folder / DATABASE).is_file():
        raise _unknown(folder)
    return (folder / DATABASE).resolve()


def _names_in_zip(path: Path) -> list[str]:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist()
    except zipfile.BadZipFile:
        return []


def _is_our_backup(path: Path) -> bool:
    """Whether a zip is one of ours, and not the original's backup folder, whose two files have the same names."""
    with library_errors(), zipfile.ZipFile(path) as archive, archive.open(MANIFEST) as manifest:
        return original.BACKUP_FORMAT.encode() not in manifest.read(10_000)


def _check_against_manifest(database: Path) -> None:
    """Refuse the database of a backup folder if it is not the one that was backed up."""
    path = database.with_name(MANIFEST)
    if database.name != DATABASE or not path.is_file():
        return
    try:
        manifest = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise AppError(f"{path} is damaged. Use another backup, or move it away to import unchecked.") from error
    if manifest.get("format") == original.BACKUP_FORMAT and manifest.get("sha256") not in (None, checksum(database)):
        raise AppError(
            f"{database} does not have the checksum in {MANIFEST}, so it is damaged or was changed. "
            "Use another backup, or move the manifest away to import unchecked."
        )

"""Tells a data folder whose database was emptied or moved away from one that is new."""

from spaces.db import is_postgres
from spaces.lib.errors import AppError
from spaces.lib.folder import DataFolder, has_content
from spaces.lib.shell import command


class LostDataError(AppError):
    """The folder has held data, and its database cannot be found or read."""

    def __init__(self, folder: DataFolder, problem: str) -> None:
        self.problem = problem
        self.fix = _describe_recovery(folder)
        super().__init__(f"{self.problem} {self.fix}")


def has_held_data(folder: DataFolder) -> bool:
    """Whether the folder has been used with this kind of database. The token is written once a first start is whole."""
    has_started = folder.token_file.exists() or bool(folder.find_backups())
    if is_postgres():
        return has_started and bool(folder.read_database_url())
    is_log_orphaned = folder.has_write_ahead_log() and not has_content(folder.database)
    return has_started or is_log_orphaned


def describe_loss(folder: DataFolder) -> str:
    if is_postgres():
        return "Your data is not there: this folder has been used with PostgreSQL, and the database is empty."
    return f"Your data is not there: {folder.database} is {'empty' if folder.database.exists() else 'missing'}."


def _describe_recovery(folder: DataFolder) -> str:
    if backups := folder.find_backups():
        restore = command("backup", "restore", backups[0], "--to", "FOLDER")
        recovery = f"The newest backup is {backups[0].name}. Put the database back, or run `{restore}`."
    else:
        restore = command("backup", "restore", "FILE", "--to", "FOLDER")
        recovery = (
            f"There is no backup in the folder. Put the database back or, with one from elsewhere, run `{restore}`."
        )
    return f"{recovery} To start afresh instead, move the whole folder {folder.path} away."

"""The data folder, and the secrets that are kept in it outside the database."""

import json
import secrets
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from spaces.lib.errors import AppError
from spaces.lib.new_file import write_private


@dataclass(frozen=True)
class DataFolder:
    path: Path

    @property
    def database(self) -> Path:
        return self.path / "xingxi.sqlite"

    @property
    def database_url_file(self) -> Path:
        """The PostgreSQL database that the folder was last used with, which is a secret too. The settings read it."""
        return self.path / "database-url"

    @property
    def backups(self) -> Path:
        return self.path / "backups"

    @property
    def uploads(self) -> Path:
        """Files that wait to be imported, in folders whose names begin with their space's id."""
        return self.path / "uploads"

    @property
    def token_file(self) -> Path:
        return self.path / "access-token"

    @property
    def secrets_file(self) -> Path:
        return self.path / "secrets.json"

    @property
    def signing_key_file(self) -> Path:
        return self.path / "signing-key"

    def has_write_ahead_log(self) -> bool:
        return has_content(self.path / "xingxi.sqlite-wal")

    def read_database_url(self) -> str:
        return self.database_url_file.read_text("utf-8", "replace").strip() if self.database_url_file.exists() else ""

    def find_backups(self) -> list[Path]:
        """Return the backups, newest first."""
        return sorted(self.backups.glob("xingxi-*.zip"), key=lambda path: path.stat().st_mtime, reverse=True)

    def access_token(self) -> str:
        """The owner's token. Deleting its file signs every browser out."""
        if not (self.token_file.exists() and self.token_file.read_text("utf-8").strip()):
            write_private(self.token_file, secrets.token_urlsafe(32))
        return self.token_file.read_text("utf-8").strip()

    def secrets(self) -> dict[str, str]:
        if not self.secrets_file.exists():
            return {}
        try:
            return dict(json.loads(self.secrets_file.read_bytes()))
        except (ValueError, TypeError) as error:
            raise AppError(f"{self.secrets_file} is damaged. Delete it and enter the model key again.") from error

    def set_secret(self, name: str, value: str) -> None:
        """Store a secret. An empty value removes the secret."""
        kept = {key: secret for key, secret in (self.secrets() | {name: value}).items() if secret}
        write_private(self.secrets_file, json.dumps(kept))


def data_folder() -> DataFolder:
    return DataFolder(settings.DATA_DIR)


def has_content(path: Path) -> bool:
    """Whether a file holds more than a line break. SQLite takes a smaller one for new, and deletes its log."""
    try:
        return path.stat().st_size > 1
    except (FileNotFoundError, NotADirectoryError):
        return False


def claim_empty_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise AppError(f"{folder} is not empty. Choose a new or empty folder, so that nothing is overwritten.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)

"""Uploaded files as rows, a piece in each, so that any machine can import them."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from django.db import connection, transaction

from spaces.lib.folder import data_folder

PIECE_BYTES = 4 * 1024**2
FILES = "SELECT path, key FROM server_upload WHERE batch = %s AND piece = 0"
PIECE = "SELECT content FROM server_upload WHERE batch = %s AND key = %s AND piece = %s"


def put(batch: str, key: str, path: str, stream: IO[bytes]) -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("DELETE FROM server_upload WHERE batch = %s AND key = %s", [batch, key])
        for piece in count():
            if not (content := stream.read(PIECE_BYTES)) and piece:
                break
            cursor.execute("INSERT INTO server_upload VALUES (%s, %s, %s, %s, %s)", [batch, key, piece, path, content])


def _keys_by_path(batch: str) -> dict[str, str]:
    with connection.cursor() as cursor:
        return dict(cursor.execute(FILES, [batch]).fetchall())


def paths(batch: str) -> list[str]:
    return list(_keys_by_path(batch))


@contextmanager
def on_disk(batch: str) -> Iterator[dict[str, Path]]:
    """Copy the files out for as long as they are read. Those of a process that is killed go with other old uploads."""
    data_folder().uploads.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix=batch, dir=data_folder().uploads, ignore_cleanup_errors=True) as folder:
        yield {path: _copy_out(batch, key, Path(folder) / key) for path, key in _keys_by_path(batch).items()}


def _copy_out(batch: str, key: str, target: Path) -> Path:
    with target.open("wb") as file, connection.cursor() as cursor:
        for piece in count():
            if not (row := cursor.execute(PIECE, [batch, key, piece]).fetchone()):
                break
            file.write(row[0])
    return target


def discard(start: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM server_upload WHERE starts_with(batch, %s)", [start])


def discard_older(seconds: float) -> None:
    old = "SELECT batch FROM server_upload GROUP BY batch HAVING max(at) < now() - make_interval(secs => %s)"
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM server_upload WHERE batch IN ({old})", [seconds])

"""The secrets that every process of an installation must share. No backup holds them.

They are in the data folder or, since its processes share nothing else, in the PostgreSQL database.
"""

from functools import cache
from secrets import token_urlsafe

from spaces.db import is_postgres
from spaces.db.locks import Lock
from spaces.db.postgres import secrets as table
from spaces.lib.folder import data_folder
from spaces.lib.new_file import write_private

SIGNING_KEY = "signing-key"


def get(name: str) -> str:
    return table.get(name) if is_postgres() else data_folder().secrets().get(name, "")


def put(name: str, value: str) -> None:
    """Store a secret. An empty value removes it."""
    (table.put if is_postgres() else data_folder().set_secret)(name, value)


@cache
def get_signing_key() -> str:
    """The key of sessions, password links and page markers. It is made when it is first needed."""
    if is_postgres():
        if not table.get(SIGNING_KEY):
            table.put(SIGNING_KEY, token_urlsafe(48), replace=False)
        return table.get(SIGNING_KEY)
    path = data_folder().signing_key_file
    with Lock(SIGNING_KEY):
        if not (path.exists() and path.read_text("utf-8").strip()):
            write_private(path, token_urlsafe(48))
    return path.read_text("utf-8").strip()

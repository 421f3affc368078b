"""What to do after a restore, which depends on what the backup held and where it went."""

from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.db import connection

from spaces.lib.folder import DataFolder
from spaces.lib.shell import command
from xingxi.ops import backups
from xingxi.ops.backups import Contents

MODEL_KEY = "Enter the model key again, under Workshop, Model."


def list_steps(contents: Contents, folder: Path) -> list[str]:
    is_team = bool(contents.accounts or settings.PUBLIC_URL)
    steps = (_list_team_steps if is_team else _list_personal_steps)(contents, folder)
    return [
        f"Restored to {folder}. {contents.summary}",
        _describe_database(folder),
        *([_warn_of_restored_accounts(contents)] if contents.accounts else []),
        "To use it:",
        *(f"  {number}. {step}" for number, step in enumerate(steps, 1)),
    ]


def _describe_database(folder: Path) -> str:
    if backups.restores_to_postgres():
        name = connection.settings_dict["NAME"]
        return f"The data is in the PostgreSQL database “{name}”. Keep XINGXI_DATABASE_URL set to it."
    file = DataFolder(folder).database
    return f"The data is in the SQLite file {file}. Leave XINGXI_DATABASE_URL unset, or PostgreSQL is used instead."


def _warn_of_restored_accounts(contents: Contents) -> str:
    also = ", with the password and keys that they had then" if contents.has_credentials else ""
    return (
        f"Warning: anyone who was removed, disabled or erased after the backup is back{also}. "
        f"These accounts are enabled: {', '.join(contents.accounts)}."
    )


def _list_personal_steps(contents: Contents, folder: Path) -> Iterator[str]:
    yield f"Run `{command('serve', data_dir=folder)}`."
    yield (
        f"Point each agent at this folder: run `{command('connect', 'HOST', data_dir=folder)}` again, or give it what "
        f"`{command('mcp', '--print-config', data_dir=folder)}` prints."
    )
    yield MODEL_KEY
    if contents.has_credentials:
        yield "Revoke again any agent key that you revoked after the backup, since it works once more."
    else:
        yield "If you used agent keys, make them again."


def _list_team_steps(contents: Contents, folder: Path) -> Iterator[str]:
    def quoted(*words: str) -> str:
        return f"`{command(*words, data_dir=folder)}`"

    address = "" if settings.PUBLIC_URL else ", and XINGXI_PUBLIC_URL to the address that members open"
    yield f"In the server's settings, set XINGXI_DATA_DIR to {folder}{address}."
    if not contents.accounts:
        yield f"Make the first administrator, who will own these spaces: {quoted('user', 'add', 'NAME', '--admin')}."
    else:
        yield (
            f"Before you start the server, shut out again whoever has left: {quoted('user', 'disable', 'NAME')}, "
            f"and {quoted('member', 'remove', 'NAME', '--space', 'SPACE')}. "
            f"Erase again whoever was erased: {quoted('user', 'erase', 'NAME')}."
        )
    yield "Start the server."
    if contents.accounts and contents.has_credentials:
        yield "Members sign in as they did then, and the keys that they had then need no change."
        yield "Have them replace any key that they have made since, and revoke any that is back."
        yield "A backup holds no connector, such as claude.ai's. Whoever had one removes it there, and adds it again."
    elif contents.accounts:
        yield f"Send each person who is staying a link to set a password: {quoted('user', 'link', 'NAME')}."
        yield "Each of them makes a new key under Workshop, Connect an agent, and runs the command shown there."
    yield MODEL_KEY

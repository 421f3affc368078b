"""Checks the installation and the data. Every finding names its fix."""

import os
import shlex
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from django.db import DatabaseError
from django.utils import timezone

from chat.capture import withheld
from mcpbridge.connect import health
from mcpbridge.hooks import local
from mcpbridge.hooks.client import failures
from mcpbridge.hooks.client.spool import Spool
from mcpbridge.remote import access
from spaces.db import is_postgres, schema
from spaces.db.loss import LostDataError
from spaces.lib.errors import AppError
from spaces.lib.folder import DataFolder
from spaces.lib.shell import command
from spaces.llm import model_settings
from spaces.models import Job, Space
from spaces.search.embeddings import state as semantic
from spaces.search.index import rebuilding, repair
from xingxi.ops import backups, daily_backups, laptop, startup
from xingxi.ops.server import status

LOW_SPACE = 200 * 1024**2
HOOK_FAILURES_SHOWN = 5


@dataclass(frozen=True)
class Finding:
    problem: str
    fix: str
    is_fault: bool = True  # or only advice


Findings = Iterator[Finding]


def _explain_restoring(folder: DataFolder) -> str:
    newest = next((backup.path for backup in backups.list_backups(folder)), "FILE")
    return f"Restore a backup into a new folder: `{command('backup', 'restore', newest, '--to', 'FOLDER')}`."


def _check_folder(folder: DataFolder) -> Findings:
    try:
        startup.prepare()
    except schema.NewerError as error:
        yield Finding(str(error), "Install the newer release again.")
    except LostDataError as error:
        yield Finding(error.problem, error.fix)
    except (AppError, DatabaseError, OSError) as error:
        suspects = "XINGXI_DATABASE_URL, the server" if is_postgres() else "XINGXI_DATA_DIR"
        yield Finding(
            str(error), f"Check {suspects} and the disk. If the data is damaged: {_explain_restoring(folder)}"
        )
    if file := startup.find_unused_database(folder):
        yield Finding(startup.TWO_DATABASES.format(file=file), startup.CHOOSE_A_DATABASE, is_fault=False)
    if folder.path.is_dir() and shutil.disk_usage(folder.path).free < LOW_SPACE:
        yield Finding("The disk has under 200 MB free.", "Free some space, such as old backups.", is_fault=False)


def _check_integrity(folder: DataFolder) -> Findings:
    if is_postgres():
        from spaces.db.postgres import server

        if names := ", ".join(server.find_unsafe_settings()):
            problem = f"A crash may lose acknowledged writes, since PostgreSQL runs without {names}."
            yield Finding(problem, "Turn each on in postgresql.conf.", is_fault=False)
    elif faults := schema.find_integrity_faults(folder.database):
        mend = f"Run `{command('reindex')}`, which mends any index."
        yield Finding(f"The database is damaged: {faults[0]}", f"{mend} If it cannot: {_explain_restoring(folder)}")


def _check_permissions(folder: DataFolder) -> Findings:
    secrets = (folder.token_file, folder.secrets_file, folder.signing_key_file, folder.database_url_file)
    for path, mode in ((folder.path, 700), *((file, 600) for file in secrets)):
        if os.name == "posix" and path.exists() and path.stat().st_mode & 0o077:
            yield Finding(
                f"Other users of this computer can read {path}.", f"Run `chmod {mode} {shlex.quote(str(path))}`."
            )


def _check_index(_folder: DataFolder) -> Findings:
    if (percent := rebuilding.percent_done()) is not None:
        yield Finding(
            f"The search index is being rebuilt, and is {percent}% done. Until then, search may miss some things.",
            f"It goes on while a server runs. `{command('reindex')}` finishes it now.",
            is_fault=False,
        )
    for space in Space.objects.all():
        if not repair.agrees_with_text(space):
            yield Finding(f"The search index of {space.name} disagrees with its text.", f"Run `{command('reindex')}`.")


def _check_jobs(_folder: DataFolder) -> Findings:
    now = timezone.now()
    fix = f"Run `{command('start')}`, and retry any job that it marks as failed."
    if count := Job.objects.filter(status=Job.Status.RUNNING, lease_until__lt=now).count():
        yield Finding(f"Jobs cut off while running: {count}.", fix, is_fault=False)
    if count := Job.objects.filter(status=Job.Status.QUEUED, created_at__lt=now - timedelta(hours=1)).count():
        yield Finding(f"Jobs queued for over an hour: {count}.", fix, is_fault=False)


def _check_model(_folder: DataFolder) -> Findings:
    """Check the model's settings, without calling it."""
    fix = "Set the model under Workshop, Model, and check XINGXI_MODEL_URL."
    try:
        if model_settings.get_chosen_model():
            model_settings.get_endpoint(model_settings.require_job_options())
        else:
            yield Finding("No model is set, so there are no replies, compilation or summaries.", fix, is_fault=False)
    except AppError as error:
        yield Finding(str(error), fix)
    if semantic.get_choice() and (fault := semantic.get_fault()):
        yield Finding(fault, f"Run `{command('semantic', 'enable')}` again, or `{command('semantic', 'disable')}`.")


def _check_backups(folder: DataFolder) -> Findings:
    if error := daily_backups.read_last_attempt(folder).error:
        yield Finding(f"The last daily backup failed. {error}", f"Mend that, and run `{command('backup')}`.")
    month_ago = timezone.now() - timedelta(days=30)
    if not any(backup.at > month_ago for backup in backups.list_backups(folder)):
        yield Finding("There is no backup from the last 30 days.", f"Run `{command('backup')}`.", is_fault=False)


def _check_server(_folder: DataFolder) -> Findings:
    if (running := status.read_status()) and not running.is_answering:
        yield Finding("The server does not answer, so hooks give nothing.", f"Run `{command('stop')}`.")


def check_connections(_folder: DataFolder) -> Findings:
    try:
        states = health.inspect_connections(ask_servers=True)
    except AppError as error:
        yield Finding(str(error), f"See `{command('connect', '--help')}`.")
        return
    for state in states:
        for trouble in state.troubles:
            yield Finding(f"{state.connection.title}: {trouble.problem}", f"Run `{trouble.command}`.", trouble.is_fault)
        if remote := state.connection.remote:
            if count := len(Spool(remote.folder).list_waiting()):
                problem = f"{state.connection.title}: Turns that wait for {remote.url}: {count}."
                yield Finding(problem, "They are sent with the next hook that reaches it.", is_fault=False)
            yield from _check_hook_log(remote.folder)
    yield from _check_hook_log(access.locate_state_folder())


def _check_hook_log(folder: Path) -> Findings:
    fix = f"The agent went on without it. To clear this, delete {failures.locate_log(folder)}."
    for line in failures.list_recent(folder)[-HOOK_FAILURES_SHOWN:]:
        yield Finding(f"A hook failed. {line}", fix, is_fault=False)


def _check_hooks(folder: DataFolder) -> Findings:
    local.store_spooled()
    spool = Spool(folder.path)
    if count := len(spool.list_waiting()):
        yield Finding(
            f"Turns that wait to be stored: {count}.", "They are stored once the data is free.", is_fault=False
        )
    for fault in spool.find_faults():
        yield Finding(str(fault), "", is_fault=False)
    yield from _check_hook_log(folder.path)
    for space in filter(withheld.is_paused, Space.objects.all()):
        yield Finding(f"Hooks are paused in “{space}”.", "Resume them on its Agents page.", is_fault=False)


CHECKS: dict[str, Callable[[DataFolder], Findings]] = {
    "folder": _check_folder,
    "integrity": _check_integrity,
    "permissions": _check_permissions,
    "index": _check_index,
    "jobs": _check_jobs,
    "model": _check_model,
    "backups": _check_backups,
    "server": _check_server,
    "hooks": _check_hooks,
    "connections": check_connections,
}


def examine(folder: DataFolder) -> dict[str, list[Finding]]:
    if laptop.only_uses_a_server(folder):
        return {"connections": list(check_connections(folder))}  # A laptop that only uses a server gets no data folder.
    results = {}
    for name, check in CHECKS.items():
        results[name] = list(check(folder))
        if name in ("folder", "integrity") and any(finding.is_fault for finding in results[name]):
            break  # The rest need data that can be read.
    return results

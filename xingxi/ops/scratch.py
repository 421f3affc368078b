"""Migrates the SQLite file in a scratch folder, for a backup that leaves or enters PostgreSQL.

That takes a process of its own, since a migration of data reads and writes the default database.
"""

import json
import os
import subprocess
import sys
from collections.abc import Collection

import django
from django.conf import settings
from django.db import connection

from spaces.db import creation, files
from spaces.db.locking import write_lock
from spaces.db.schema import Migration
from spaces.lib.errors import StorageError
from spaces.lib.folder import DataFolder


def upgrade(folder: DataFolder) -> None:
    _run_in(folder, [])


def make_schema(folder: DataFolder, migrations: Collection[Migration]) -> None:
    """Make a database with only these migrations. Before an upgrade, they are fewer than this release has."""
    files.create(folder.database)
    _run_in(folder, sorted(each for each in migrations if each[0] not in settings.TEAM_APPS))


def _run_in(folder: DataFolder, migrations: list[Migration]) -> None:
    """Apply some migrations or, if none is named, all."""
    own = {"DJANGO_SETTINGS_MODULE": "xingxi.settings", "XINGXI_DATA_DIR": str(folder.path), "XINGXI_DATABASE_URL": ""}
    done = subprocess.run(
        [sys.executable, "-m", __name__],
        input=json.dumps(migrations).encode(),
        capture_output=True,
        cwd=settings.PACKAGE_DIR.parent,
        env=os.environ | own | {"XINGXI_PUBLIC_URL": ""},
    )
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it was stopped"
        raise StorageError(f"The backup's SQLite file could not be prepared ({reason}). Nothing was changed.")


def _apply_only(wanted: set[Migration]) -> None:
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(leaves := executor.loader.graph.leaf_nodes())
    with connection.constraint_checks_disabled(), write_lock():
        executor.migrate(leaves, [step for step in plan if (step[0].app_label, step[0].name) in wanted])


def main() -> None:
    django.setup()
    from xingxi.ops import database  # Models can be imported only now.

    wanted = {(app, name) for app, name in json.load(sys.stdin)}
    if not wanted or wanted == set(creation.list_all_migrations()):
        database.migrate(seed=False)
    else:
        _apply_only(wanted)
    connection.close()


if __name__ == "__main__":
    main()

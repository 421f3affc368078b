"""A new database is made from the models, and a stored one is upgraded by the migrations. Both must end the same."""

import re
import subprocess
import sys

import pytest

from spaces.db import files, schema
from tests.support import databases
from tests.support.installation import ROOT, blank, execute

pytestmark = pytest.mark.processes

ON_SQLITE = {
    "columns": """SELECT t.name, c.name, lower(c.type), c."notnull", c.dflt_value, c.pk
                  FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'""",
    "definitions": "SELECT tbl_name, sql FROM sqlite_master WHERE sql IS NOT NULL",
}
ON_POSTGRES = {
    # Django's own migrations give the keys of its three many-to-many tables another width than its models do.
    "columns": """SELECT table_name, column_name, data_type, character_maximum_length, collation_name, is_nullable,
                  column_default, is_identity FROM information_schema.columns WHERE table_schema = 'public'
                  AND NOT (table_name ~ '^auth_.*s$' AND column_name = 'id')""",
    "constraints": """SELECT conrelid::regclass::text, conname || ' ' || pg_get_constraintdef(oid) FROM pg_constraint
                      WHERE connamespace = 'public'::regnamespace AND contype != 'n'""",
    "indexes": "SELECT tablename, indexdef FROM pg_indexes WHERE schemaname = 'public'",
    "options": "SELECT relname, reloptions::text FROM pg_class WHERE reloptions IS NOT NULL AND relkind = 'r'",
}
ROWS = {
    "migrations": schema.APPLIED,
    "content types": "SELECT app_label, model FROM django_content_type",
    "permissions": "SELECT codename, name FROM auth_permission",
}
# A name that Django or PostgreSQL made up. It outlives the renaming of its table, and no migration refers to it.
GENERATED_NAME = re.compile(r"\w+_(?:[0-9a-f]{8}(?:_fk\w*|_like|_uniq|_check)?|pkey|fkey|key|check)\b")
INNERMOST_BRACKETS = re.compile(r"\(([^()]*)\)")


def replay_migrations(installation):
    installation.folder.mkdir()
    if not databases.SERVER:
        files.create(installation.folder / "xingxi.sqlite")
    env = installation.env | {"DJANGO_SETTINGS_MODULE": "xingxi.settings"}
    subprocess.run([sys.executable, "-m", "django", "migrate", "--skip-checks", "-v0"], env=env, cwd=ROOT, check=True)


def normalise(value):
    """Return SQL without made-up names, quotes and layout. A table's columns and constraints are sorted."""
    if not isinstance(value, str):
        return value
    sql = " ".join(GENERATED_NAME.sub("_", value.replace('"', "")).split())
    if not sql.startswith("CREATE TABLE"):
        return sql
    head, _bracket, rest = sql.partition("(")
    body, _bracket, tail = rest.rpartition(")")
    while INNERMOST_BRACKETS.search(body):
        body = INNERMOST_BRACKETS.sub(lambda match: f"[{match[1].replace(',', ';')}]", body)
    return f"{head}({', '.join(sorted(part.strip() for part in body.split(',')))}){tail}"


def describe(installation):
    queries = (ON_POSTGRES if databases.SERVER else ON_SQLITE) | ROWS
    database = installation.folder / "xingxi.sqlite"
    return sorted(
        repr((name, *map(normalise, row))) for name, query in queries.items() for row in execute(database, query)
    )


def test_a_new_database_has_the_schema_that_the_migrations_give(tmp_path):
    new, replayed = blank(tmp_path / "new"), blank(tmp_path / "replayed")
    new.run("space", "list")
    replay_migrations(replayed)
    made, migrated = describe(new), describe(replayed)
    assert sorted(set(made) ^ set(migrated)) == []
    assert len(made) == len(migrated) > 1_000

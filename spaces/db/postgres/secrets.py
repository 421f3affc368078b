"""Secrets, in a table that no model describes, so that neither a backup nor the admin shows it."""

from django.db import connection


def get(name: str) -> str:
    with connection.cursor() as cursor:
        row = cursor.execute("SELECT value FROM server_secret WHERE name = %s", [name]).fetchone()
    return str(row[0]) if row else ""


def put(name: str, value: str, *, replace: bool = True) -> None:
    on_conflict = "UPDATE SET value = excluded.value" if replace else "NOTHING"
    with connection.cursor() as cursor:
        if value:
            cursor.execute(
                f"INSERT INTO server_secret VALUES (%s, %s) ON CONFLICT (name) DO {on_conflict}", [name, value]
            )
        else:
            cursor.execute("DELETE FROM server_secret WHERE name = %s", [name])

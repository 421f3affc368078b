from django.db import migrations

from spaces.db.operations import RunSQLOn


class Migration(migrations.Migration):
    """The tables for what SQLite's installations keep in the data folder."""

    dependencies = [("spaces", "0016_members_and_private_rows")]

    operations = [
        RunSQLOn(
            "postgresql",
            [
                "CREATE TABLE server_secret (name text PRIMARY KEY, value text NOT NULL)",
                """CREATE TABLE server_upload (
                    batch text COLLATE "C", key text COLLATE "C", piece integer, path text NOT NULL,
                    content bytea NOT NULL, at timestamptz NOT NULL DEFAULT now(), PRIMARY KEY (batch, key, piece)
                )""",
            ],
            ["DROP TABLE server_upload", "DROP TABLE server_secret"],
        )
    ]

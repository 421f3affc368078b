from django.db import connection

from spaces.db import is_postgres
from spaces.lib.folder import data_folder


def contents_of_tables():
    """Every value of every table, the index's included, as text."""
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names(cursor)
        return {table: sorted(map(repr, cursor.execute(f'SELECT * FROM "{table}"').fetchall())) for table in tables}


def tables_holding(*words):
    """The tables that hold any of the words."""
    contents = {table: "".join(rows).lower() for table, rows in contents_of_tables().items()}
    return [table for table, text in contents.items() if any(word in text for word in words)]


def stored_secrets():
    """All that the vault holds, as it is stored."""
    if not is_postgres():
        return data_folder().secrets_file.read_text()
    with connection.cursor() as cursor:
        return repr(cursor.execute("SELECT * FROM server_secret").fetchall())

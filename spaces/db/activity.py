"""How large the database is, and whether it has changed."""

from spaces.db import is_postgres, sql
from spaces.lib.folder import data_folder, has_content


def read_change_stamp() -> str:
    """Return a value that differs after any write. It may also differ after none."""
    if is_postgres():
        return str(sql.fetch("SELECT sum(n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_user_tables")[0][0])
    database = data_folder().database
    files = filter(has_content, [database, database.with_name(f"{database.name}-wal")])
    return " ".join(str(file.stat().st_mtime_ns) for file in files)


def measure_size() -> int:
    if is_postgres():
        return int(sql.fetch("SELECT pg_database_size(current_database())")[0][0])
    return data_folder().database.stat().st_size

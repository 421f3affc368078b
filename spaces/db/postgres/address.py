"""Reads XINGXI_DATABASE_URL. No message repeats it, since it may hold a password."""

from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from spaces.lib.errors import AppError

FORM = "XINGXI_DATABASE_URL must look like postgres://USER:PASSWORD@HOST:PORT/DATABASE"
POOL_SIZE = 16
CONNECT_SECONDS = 5
# The pool's pauses between attempts double. It starts afresh at the next request, so it is told to give up early.
POOL = {"min_size": 1, "timeout": 10, "reconnect_timeout": 4, "max_idle": 60}


def database_settings(url: str) -> dict[str, Any]:
    if not all(map(find_spec, ("psycopg", "psycopg_pool", "dj_database_url"))):
        raise AppError("XINGXI_DATABASE_URL needs the extra `postgres`. Install Xingxi as `xingxi[postgres]`.")
    import dj_database_url

    if not url.startswith(("postgres://", "postgresql://")):
        raise AppError(f"{FORM}.")
    try:
        parsed = dj_database_url.parse(url)
    except ValueError:
        parsed = {}
    # An @ further on means that a password has spilled into the other parts, which errors would show.
    if not parsed.get("NAME") or url.count("@") > urlsplit(url).netloc.count("@"):
        raise AppError(f"{FORM}, with any punctuation in the password percent-encoded.")
    options = {"connect_timeout": CONNECT_SECONDS, "application_name": "xingxi", **parsed.get("OPTIONS", {})}
    if not isinstance(size := options.pop("pool_size", POOL_SIZE), int) or size < 2:
        raise AppError("The pool_size in XINGXI_DATABASE_URL must be a number, 2 or more.")
    options["pool"] = POOL | {"max_size": size}
    return {**parsed, "OPTIONS": options, "CONN_HEALTH_CHECKS": True}

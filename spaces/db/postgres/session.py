"""The settings of each session. PgBouncer would refuse them as options of the connection."""

from typing import Any
from weakref import WeakSet

LOCK_SECONDS = 20
SESSION = {
    "lock_timeout": f"{LOCK_SECONDS}s",
    # Statistics lag behind a large import, and every frequent statement goes by keys.
    "enable_seqscan": "off",
    "random_page_cost": "1.1",
    "jit": "off",
    # The locks of a machine that has vanished are freed within a minute.
    "tcp_keepalives_idle": "30",
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
}

_configured: WeakSet[Any] = WeakSet()


def configure(session: Any) -> None:
    """Apply the settings to a connection of the driver. A pool hands out the same one many times."""
    if session not in _configured:
        session.execute("; ".join(f"SET {name} = '{value}'" for name, value in SESSION.items()))
        _configured.add(session)

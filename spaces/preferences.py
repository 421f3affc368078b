"""Settings of the whole installation, each a JSON object under a name."""

import json
from typing import Any

from spaces.db import sql
from spaces.models import Preference
from spaces.transactions import write_transaction


def get(name: str) -> dict[str, Any]:
    rows = sql.fetch("SELECT value FROM spaces_preference WHERE name = %(name)s", name=name)
    return dict(json.loads(rows[0][0])) if rows else {}


def put(name: str, value: dict[str, Any]) -> None:
    with write_transaction(None):
        Preference.objects.update_or_create(name=name, defaults={"value": value})

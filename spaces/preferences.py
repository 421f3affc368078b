from typing import Any

from spaces.db.prepared import Prepared, parameter
from spaces.models import Preference
from spaces.transactions import write_transaction

VALUE = Prepared(lambda: Preference.objects.filter(name=parameter("name")).values_list("value"))


def get(name: str) -> dict[str, Any]:
    return next((dict(value) for (value,) in VALUE(name=name)), {})


def put(name: str, value: dict[str, Any]) -> None:
    with write_transaction(None):
        Preference.objects.update_or_create(name=name, defaults={"value": value})

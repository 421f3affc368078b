from typing import Any

from spaces.models import Preference


def get(name: str) -> dict[str, Any]:
    return dict(Preference.objects.filter(name=name).values_list("value", flat=True).first() or {})


def put(name: str, value: dict[str, Any]) -> None:
    Preference.objects.update_or_create(name=name, defaults={"value": value})

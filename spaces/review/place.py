"""Where in the inbox the reviewer is. Links and forms carry it, so that a decision leads back to the same list."""

from collections.abc import Mapping
from typing import Any

PARAMETERS = ("kind", "group", "source", "before")


def read_place(parameters: Mapping[str, Any]) -> dict[str, str]:
    return {name: parameters[name] for name in PARAMETERS if parameters.get(name)}

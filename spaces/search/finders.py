"""The filters of a search that a higher app adds, on its own tables."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from django.utils.module_loading import import_string

from spaces.models import Space


class _Finder(NamedTuple):
    function: str
    values: str


_finders: dict[str, _Finder] = {}


def register(name: str, function: str, values: str = ".+") -> None:
    """`function` is a dotted path, imported on use. Given a space and a value, it returns records' keys."""
    _finders[name] = _Finder(function, values)


def takes(name: str, value: str) -> bool:
    return name in _finders and bool(re.fullmatch(_finders[name].values, value))


def find(space: Space, name: str, value: str) -> Iterable[int]:
    keys: Iterable[int] = import_string(_finders[name].function)(space, value)
    return keys

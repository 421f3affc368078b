"""Decides which source a link leads to."""

import posixpath
from collections import defaultdict
from collections.abc import Collection
from functools import cache, lru_cache
from pathlib import PurePosixPath

from knowledge.notes.syntax import get_link_name, path_key
from spaces.db.lists import any_of
from spaces.models import Space


def get_folder(origin: str) -> str:
    return posixpath.dirname(path_key(origin))


class Resolver:
    """Resolves links among a space's live sources. Given `keys`, it loads only what links to those need."""

    def __init__(self, space: Space, keys: Collection[str] | None = None) -> None:
        names = space.source_names.filter(source__record__is_live=True).order_by("source")
        if keys is not None:
            names = names.filter(key__in=any_of({*keys, *map(get_link_name, keys)}))
        # For each name, the sources that have it, by their paths.
        self.files: dict[str, dict[str, int]] = defaultdict(dict)
        self.aliases: dict[str, dict[str, int]] = defaultdict(dict)
        for key, is_alias, pk, origin in names.values_list("key", "is_alias", "source", "source__origin"):
            (self.aliases if is_alias else self.files)[key][path_key(origin)] = pk
        self.resolve = cache(self.search)

    def search(self, key: str, folder: str) -> int | None:
        """The source that a link in a folder leads to: a file by its name or path, or else an alias."""
        files = self.files.get(get_link_name(key), {})
        if key.startswith(("./", "../")):
            return files.get(posixpath.normpath(posixpath.join(folder, key)))
        # An import does not say where a vault's root is, so each folder above is tried. "/" starts from the top.
        roots = _list_roots(folder)
        for root in reversed(roots) if key.startswith("/") else roots:
            if found := files.get(posixpath.normpath(posixpath.join(root, key.lstrip("/")))):
                return found
        ending = {path: pk for path, pk in files.items() if f"/{path}".endswith(f"/{key.lstrip('/')}")}
        return _choose_nearest(ending or self.aliases.get(key, {}), folder)


@lru_cache(maxsize=1_024)
def _list_roots(folder: str) -> list[str]:
    return [folder, *map(str, PurePosixPath(folder).parents)]


def _choose_nearest(sources: dict[str, int], folder: str) -> int | None:
    """Of namesakes, the one that shares most folders with the link, and then the one with the shortest path."""

    def distance(path: str) -> tuple[int, int]:
        return -posixpath.commonprefix([path, f"{folder}/"]).count("/"), len(path)

    return sources[min(sources, key=distance)] if sources else None

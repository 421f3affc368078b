"""Tells which imported files have left their folder. In any doubt, a file is taken to be there."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from django.utils.translation import gettext as _

from spaces.db.lists import any_of
from spaces.lib import limits
from spaces.models import Imported, Space
from xingxi.importing import formats
from xingxi.importing.inputs.files import is_old_copy, walk_paths
from xingxi.importing.report import Report


class Listing:
    """The names in a folder and its subfolders, each read once when it is needed.

    It compares names, because on most desktops `note.md` still opens after it is renamed to `Note.md`.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.prefix = get_path_prefix(root)
        self.names: dict[tuple[str, ...], dict[str, str] | None] = {}

    def lacks(self, file: str) -> bool:
        """Whether a stored path lies under the root, and is certainly not there."""
        if not file.startswith(self.prefix):
            return False
        parts = Path(file.removeprefix(self.prefix)).parts
        if is_old_copy(parts):  # An earlier release imported these.
            return True
        folder: tuple[str, ...] = ()
        for name in parts:
            if (names := self.list_names(folder)) is None:
                return False
            if name not in names:
                return f".{name}.icloud" not in names  # What iCloud leaves of a file that it has offloaded.
            folder += (names[name],)
        return False

    def list_names(self, folder: tuple[str, ...]) -> dict[str, str] | None:
        """A folder's names by the form in which they are stored, or None if it cannot be read."""
        if folder not in self.names:
            path = self.root.joinpath(*folder)
            try:
                self.names[folder] = {limits.make_storable(each.name): each.name for each in path.iterdir()}
            except NotADirectoryError:
                self.names[folder] = {}
            except OSError:
                self.names[folder] = None
        return self.names[folder]


def get_path_prefix(folder: Path) -> str:
    """How the stored path of everything in a folder begins."""
    return limits.make_storable(str(folder)).rstrip(os.sep) + os.sep


def is_available(root: Path) -> bool:
    """Whether a folder has anything to import. The mount point of an unplugged disk is missing, or empty."""
    return any(map(formats.is_importable, walk_paths([root])))


def find_missing(space: Space, roots: Sequence[Path], report: Report) -> list[Imported]:
    """Return the files that were imported from these folders, and have left them since the last sync."""
    keys: list[int] = []
    for listing in map(Listing, roots):
        known = space.imported.filter(file__startswith=listing.prefix, is_gone=False)
        if is_available(listing.root):
            keys += [pk for pk, file in known.values_list("pk", "file").iterator() if listing.lacks(file)]
        elif known.exists():
            report.skip(listing.prefix, _("The folder is missing or empty, so its sources are left as they are."))
    return list(space.imported.filter(pk__in=any_of(keys)).order_by("file"))


def find_still_missing(entries: Iterable[Imported], roots: Sequence[Path]) -> list[Imported]:
    """Look again, since an import takes time, in which a file can come back or a disk be unplugged."""
    listings = [Listing(root) for root in roots]
    lacking = [(entry, listing) for entry in entries for listing in listings if listing.lacks(entry.file)]
    available = set(filter(is_available, {listing.root for _entry, listing in lacking}))
    return list(dict.fromkeys(entry for entry, listing in lacking if listing.root in available))

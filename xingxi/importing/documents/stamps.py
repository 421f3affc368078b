"""Tells by their sizes and times which files need not be read again."""

from collections.abc import Sequence

from spaces.db.lists import any_of
from spaces.models import Imported, Space
from xingxi.importing.inputs.files import InputFile


def drop_unchanged(space: Space, files: Sequence[InputFile]) -> list[InputFile]:
    """Leave out the files that are stored as they stand, and those whose source the owner deleted."""
    keys = [Imported.make_key(file.path) for file in files]
    entries = space.imported.filter(key__in=any_of(keys)).values_list("key", "record", "stamp", "is_gone")
    deleted = {key for key, record, _stamp, _is_gone in entries if not record}
    stamps = {key: stamp for key, _record, stamp, is_gone in entries if stamp and not is_gone}
    return [file for key, file in zip(keys, files, strict=True) if key not in deleted and stamps.get(key) != file.stamp]

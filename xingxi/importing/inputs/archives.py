"""Opens a zip and the zips inside it, within one limit on what they all unpack to."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryFile

from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from spaces.lib import limits
from spaces.lib.folder import data_folder
from xingxi.importing.inputs.files import InputFile, RefusedError, list_members, open_zip


class Unpacking:
    """The unpacking of one zip that the owner gave."""

    def __init__(self, encoding: str = "") -> None:
        self.encoding = encoding
        self.room = limits.EXPORT_BYTES
        self.depth = 0

    @contextmanager
    def list_members(self, file: InputFile) -> Iterator[list[InputFile]]:
        if self.depth > limits.ZIP_DEPTH:
            raise RefusedError(_("Zips inside a zip are read only %(limit)s deep.") % {"limit": limits.ZIP_DEPTH})
        with ExitStack() as stack:
            stream = stack.enter_context(file.open())
            if self.depth:  # A zip is read by seeking, and each seek back would unpack its outer zip again.
                copy = stack.enter_context(TemporaryFile(dir=data_folder().path))
                shutil.copyfileobj(stream, copy)
                stream = copy
            archive = stack.enter_context(open_zip(stream))
            self.claim(sum(member.file_size for member in archive.infolist()))
            self.depth += 1
            try:
                yield list(list_members(archive, file.path, self.encoding))
            finally:
                self.depth -= 1

    def claim(self, size: int) -> None:
        """Take up room. Declared sizes can be trusted: zipfile never reads past them."""
        if size > self.room:
            limit = filesizeformat(limits.EXPORT_BYTES)
            raise RefusedError(_("It unpacks to more than the limit of %(limit)s.") % {"limit": limit})
        self.room -= size

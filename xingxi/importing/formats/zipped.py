"""The parts of a file that is a zip of XML, as books and Office's files are."""

import io
import posixpath
from typing import IO
from urllib.parse import unquote

from django.utils.translation import gettext as _
from lxml import etree

from spaces.lib import limits
from xingxi.importing.inputs.files import InputFile, RefusedError, library_errors, open_member, open_zip


class Parts:
    def __init__(self, file: InputFile) -> None:
        self.content = file.read()
        self.archive = open_zip(io.BytesIO(self.content))
        self.members = {member.filename.replace("\\", "/").lower(): member for member in self.archive.infolist()}
        self.room = limits.XML_BYTES

    def __contains__(self, path: str) -> bool:
        return path.lower() in self.members

    def open(self, path: str) -> IO[bytes]:
        member = self.members[path.lower()]
        self.room -= member.file_size
        if self.room < 0:
            raise RefusedError(_("Its text and formatting unpack to over the limit of 100 MB. Split the file."))
        return open_member(self.archive, member)

    def read(self, path: str) -> bytes:
        with library_errors(), self.open(path) as stream:
            return stream.read()

    def parse(self, path: str) -> etree._Element:
        with library_errors():
            return etree.fromstring(self.read(path), etree.XMLParser(resolve_entities=False))

    def read_relations(self, part: str) -> dict[str, tuple[str, str]]:
        """Return the kind and the path of each part that one refers to, by id."""
        path = locate_relations(part)
        return {
            each.get("Id", ""): (posixpath.basename(each.get("Type", "")), resolve(part, each.get("Target", "")))
            for each in (self.parse(path) if path in self else ())
        }


def locate_relations(part: str) -> str:
    """Return the path of the list of what a part of an Office file refers to."""
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def resolve(part: str, address: str) -> str:
    """Return the path of the part that another refers to."""
    target = unquote(address.partition("#")[0])
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), target)).lstrip("/")

"""The XML parts in a Word file's zip. Pictures and other media are never unpacked."""

import posixpath
from collections.abc import Iterator
from typing import Protocol
from xml.etree.ElementTree import ParseError, XMLParser

from xingxi.importing.formats.zipped import Parts, locate_relations, resolve
from xingxi.importing.inputs.files import DamagedFileError, InputFile, library_errors

CHUNK_BYTES = 1024**2
DEEPEST = 256
READ_KINDS = {"officeDocument", "styles", "numbering", "footnotes", "endnotes", "comments", "header", "footer"}


class Handler(Protocol):
    def start(self, name: str, attributes: dict[str, str]) -> None: ...
    def data(self, text: str) -> None: ...
    def end(self) -> None: ...


class Events:
    """A parser's target. It drops namespaces, which are all that the Strict variant's text differs in."""

    def __init__(self, handler: Handler) -> None:
        self.handler = handler
        self.data = handler.data
        self.depth = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if self.depth > DEEPEST:
            raise RecursionError
        self.handler.start(_local(tag), {_local(name): value for name, value in attributes.items()})

    def end(self, tag: str) -> None:
        self.depth -= 1
        self.handler.end()

    def doctype(self, *declaration: str) -> None:
        raise ParseError("Word allows no DTD, whose entities could outgrow the limit.")


def _local(name: str) -> str:
    return name.rpartition("}")[2]


class Relationships:
    """The parts that one part refers to: the kind of each, by its path."""

    def __init__(self, part: str) -> None:
        self.part = part
        self.kinds: dict[str, str] = {}

    def start(self, name: str, attributes: dict[str, str]) -> None:
        kind = posixpath.basename(attributes.get("Type", ""))
        if kind in READ_KINDS:
            self.kinds[resolve(self.part, attributes.get("Target", "")).lower()] = kind

    def data(self, text: str) -> None: ...
    def end(self) -> None: ...


class Package:
    def __init__(self, file: InputFile) -> None:
        self.members = Parts(file)
        self.kinds = self.related_to("")
        with library_errors():
            [main] = self.parts("officeDocument")
        self.kinds |= self.related_to(main)

    def parts(self, kind: str) -> list[str]:
        return [path for path, its_kind in self.kinds.items() if its_kind == kind and path in self.members]

    def related_to(self, part: str) -> dict[str, str]:
        path = locate_relations(part)
        relationships = Relationships(part)
        if path in self.members:
            self.parse(path, relationships)
        return relationships.kinds

    def parse(self, path: str, handler: Handler) -> None:
        parser = XMLParser(target=Events(handler))
        try:
            for chunk in self.chunks(path):
                parser.feed(chunk)
            parser.close()
        except (ParseError, LookupError, ValueError) as error:
            raise DamagedFileError(error) from error

    def chunks(self, path: str) -> Iterator[bytes]:
        with library_errors(), self.members.open(path) as stream:
            while chunk := stream.read(CHUNK_BYTES):
                yield chunk

"""Reads a host's file as plain data, and writes changed data back in the manner of that file."""

import codecs
import re
import tomllib
from collections.abc import Iterator
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from mcpbridge.connect import jsonc

Data = dict[str, Any]
TEXT = "text"  # The one key of a file that has no structure.


class Format:
    """A file that is taken whole. Each method raises ValueError for what it cannot handle."""

    def read(self, content: bytes) -> Data:
        return {TEXT: content.decode()} if content else {}

    def write(self, data: Data, like: bytes) -> bytes:
        return str(data.get(TEXT, "")).encode()


class Configuration(Format):
    """Keeps a byte order mark and Windows line ends."""

    def read(self, content: bytes) -> Data:
        text = content.decode("utf-8-sig")
        data = self.loads(text) if text.strip() else {}
        if not isinstance(data, dict):
            raise ValueError("it is not an object")
        return data

    def write(self, data: Data, like: bytes) -> bytes:
        text = self.dumps(data, like.decode("utf-8-sig").replace("\r\n", "\n"))
        text = text.replace("\n", "\r\n") if b"\r\n" in like else text
        mark = codecs.BOM_UTF8 if like.startswith(codecs.BOM_UTF8) else b""
        return mark + text.encode(errors="backslashreplace")  # JavaScript writes halves of an emoji.

    def loads(self, text: str) -> Any:
        raise NotImplementedError

    def dumps(self, data: Data, like: str) -> str:
        raise NotImplementedError


class Json(Configuration):
    def loads(self, text: str) -> Any:
        return jsonc.loads(text) if jsonc.has_value(text) else {}

    def dumps(self, data: Data, like: str) -> str:
        return jsonc.revise(like if jsonc.has_value(like) else f"{like.strip()}\n{{}}\n".lstrip(), data)


class Toml(Configuration):
    def loads(self, text: str) -> Any:
        return tomllib.loads(text)

    def dumps(self, data: Data, like: str) -> str:
        document = tomlkit.parse(like)
        emptied = list(_revise_table(document, self.loads(like), data))
        text = document.as_string()
        for keys in emptied:
            name = r"\s*\.\s*".join(rf"""["']?{re.escape(key)}["']?""" for key in keys)
            text = re.sub(rf"(?m)(^\n)?^[ \t]*\[\s*{name}\s*\][ \t]*\n?", "", text)
        if self.loads(text) != data:
            raise ValueError("its layout cannot be kept")
        return text


def _revise_table(table: Any, old: Data, new: Data, keys: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """Edit only what differs, and yield each table whose header is then to go.

    Such a table is emptied, not deleted: to tomlkit, the comment above the next table is a part of it.
    """
    for key in old | new:
        if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
            yield from _revise_table(table[key], old[key], new[key], (*keys, key))
        elif key in new:
            if old.get(key) != new[key]:
                table[key] = _make_inline(new[key]) if isinstance(table, InlineTable) else new[key]
        elif isinstance(old[key], dict) and not isinstance(table[key], InlineTable):
            yield from _revise_table(table[key], old[key], {}, (*keys, key))
            yield (*keys, key)
        else:
            del table[key]


def _make_inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _make_inline(each) for key, each in value.items()})
    return table

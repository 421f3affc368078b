"""Tells the JSON formats apart by content, since three of them are called conversations.json."""

import codecs
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import accumulate, chain, repeat
from operator import itemgetter
from typing import IO

import ijson
from django.utils.translation import gettext as _

from spaces.lib import limits
from spaces.lib.errors import AppError
from xingxi.importing.formats import chatgpt, claude, claude_code, claude_extras, codex, deepseek, gemini, mcp_memory
from xingxi.importing.formats.items import ImportItem, Skip
from xingxi.importing.formats.turns import MALFORMED, Json
from xingxi.importing.inputs.files import InputFile, RefusedError

# A file this small may have been saved again in an editor. A larger one is streamed as the UTF-8 that services write.
SMALL = 4 * 1024**2
# The backslash stands alone at the head, so that the search can skip from one to the next.
ESCAPES = re.compile(rb"\\(?:(\\|ud[89ab]\w\w\\ud[c-f]\w\w)|ud[89a-f]\w\w)", re.IGNORECASE)
DEEPEST = 200
CHUNK = 4_096  # bytes, and so the most levels that can pass DEEPEST unseen
NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
CONVERSATION_KEYS = ("mapping", "chat_messages", "sessionId", "current_message_id", "messages")
ENTRY_KEYS = (*CONVERSATION_KEYS, *claude_extras.MEMORY_KEYS, *claude_extras.PROJECT_KEYS)


def parse(file: InputFile) -> Iterator[ImportItem]:
    if file.size > limits.EXPORT_BYTES:
        raise RefusedError(_("The export is over the limit of 2 GB."))
    with io.BytesIO(_as_utf8(file)) if file.size <= SMALL else file.open() as stream:
        yield from _parse_lines(file, stream) if _is_line_delimited(file, stream) else _parse_export(file, stream)


def _as_utf8(file: InputFile) -> bytes:
    """A log that was cut inside a character is left as it is, so that only that line is lost."""
    if file.name.suffix.lower() == ".jsonl" and _is_utf8_lines(lines := file.read().splitlines()):
        return b"\n".join(lines).removeprefix(codecs.BOM_UTF8)
    return file.text().encode()


def _is_utf8_lines(lines: list[bytes]) -> bool:
    """Whether most of the whole lines that go beyond ASCII are UTF-8."""
    if lines and b"\0" in lines[0][:4]:  # UTF-16
        return False
    telling = [line for line in lines if not line.isascii() and line.rstrip().endswith(b"}")]
    return 2 * sum(line.decode(errors="ignore").encode() == line for line in telling) >= len(telling)


def _is_line_delimited(file: InputFile, stream: IO[bytes]) -> bool:
    head = stream.read(200)
    stream.seek(0)
    return file.name.suffix.lower() == ".jsonl" or b"".join(head.split()).startswith(
        (b'{"type":"entity"', b'{"type":"relation"')
    )


def _parse_lines(file: InputFile, stream: IO[bytes]) -> Iterator[ImportItem]:
    damaged: list[str] = []
    lines = _read_objects(stream, damaged)
    first = next(lines, {})
    yield from _choose_parser(first)(file, chain([first], lines))
    if damaged:
        yield Skip(
            _("line %(number)s") % {"number": limits.shorten(", ".join(damaged), 80)}, _("It is not valid JSON.")
        )


def _choose_parser(first: Json) -> Callable[[InputFile, Iterable[Json]], Iterator[ImportItem]]:
    if first.get("type") in ("entity", "relation"):
        return mcp_memory.parse
    if codex.is_line(first):
        return codex.parse
    return gemini.parse if gemini.is_line(first) else claude_code.parse


def _read_objects(stream: IO[bytes], damaged: list[str]) -> Iterator[Json]:
    for number, line in enumerate(stream, 1):
        try:
            if line.strip():
                yield dict(json.loads(line))
        except MALFORMED:
            damaged.append(str(number))


def _parse_export(file: InputFile, stream: IO[bytes]) -> Iterator[ImportItem]:
    claude_extras.refuse_manifest(file.name.name, stream.read(CHUNK))
    stream.seek(0)
    try:
        prefix = _find_prefix(stream)
        stream.seek(0)
        for number, entry in enumerate(ijson.items(DepthLimited(stream), prefix, use_float=True), 1):
            try:
                yield from _read_items(file, entry)
            except MALFORMED:
                yield Skip(f"#{number}", _("It is not a conversation in a known form."))
    except (ijson.JSONError, UnicodeDecodeError) as error:
        raise AppError(_("The file is not valid JSON, or is cut off. What came before the fault was read.")) from error


class WithoutLoneSurrogates:
    """A JSON stream with its lone surrogates replaced.

    Half an emoji, left where a service cut a message, would make ijson give up on the rest of the file.
    """

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream

    def read(self, size: int) -> bytes:
        chunk = bytearray(self.stream.read(size))
        while b"\\" in chunk[-12:] and (more := self.stream.read(64)):  # Never stop inside an escape.
            chunk += more
        return ESCAPES.sub(lambda match: match[0] if match[1] else rb"\ufffd", bytes(chunk))


class DepthLimited:
    """A JSON stream that ends in an error soon after it nests too deep.

    ijson keeps the whole path at each level, so without a bound its memory grows with the square of the depth.
    """

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = WithoutLoneSurrogates(stream)
        self.depth = 0
        self.deepest = 0
        self.events = ijson.sendable_list()
        self.parser = ijson.basic_parse_coro(self.events, use_float=True)

    def read(self, size: int) -> bytes:
        if self.deepest > DEEPEST:
            raise ijson.JSONError
        if chunk := self.stream.read(min(size, CHUNK)):
            with suppress(ijson.JSONError, UnicodeDecodeError):  # The reader meets these too.
                self.parser.send(chunk)
        depths = list(accumulate(map(NESTING.get, map(itemgetter(0), self.events), repeat(0)), initial=self.depth))
        self.depth = depths[-1]
        self.deepest = max(depths)
        self.events.clear()
        return chunk


def _find_prefix(stream: IO[bytes]) -> str:
    """Where the conversations are: in an array, under a wrapper, or the whole object."""
    for prefix, event, value in ijson.parse(DepthLimited(stream), use_float=True):
        if (prefix, event) == ("", "start_array"):
            return "item"
        if (prefix, event) == ("", "map_key") and value in ("conversations", *ENTRY_KEYS):
            return "conversations.item" if value == "conversations" else ""
    raise AppError(_("It is not a ChatGPT, Claude or DeepSeek export."))


def _read_items(file: InputFile, entry: Json) -> Iterable[ImportItem]:
    if "sessionId" in entry and "messages" in entry:
        return gemini.parse(file, [entry])
    if "sessionId" in entry and "messageId" in entry:
        raise AppError(_("This is Gemini CLI's list of prompts. The conversations are in the chats folder beside it."))
    if "email_address" in entry:
        raise AppError(_("It holds only the account's details, which are not imported."))
    return claude_extras.parse(entry) if claude_extras.is_extra(entry) else _read_conversation(entry)


def _read_conversation(entry: Json) -> list[ImportItem]:
    if "chat_messages" in entry:
        return [claude.parse(entry)]
    if deepseek.is_session(entry):
        return [deepseek.parse(entry)]
    has_fragments = any("fragments" in (node.get("message") or ()) for node in entry["mapping"].values())
    return [deepseek.parse(entry)] if has_fragments else chatgpt.parse(entry)

"""Gemini CLI's logs: one object with all the messages, or lines that add, rewrite and take back messages."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PureWindowsPath
from typing import Any

from xingxi.importing.formats.host_logs import SubagentLogError, host_log, keep_own_words, unreadable
from xingxi.importing.formats.items import ImportItem
from xingxi.importing.formats.turns import MALFORMED, Json, RawTurn
from xingxi.importing.inputs.files import InputFile

ROLES = {"user": "user", "gemini": "assistant"}
# What the program itself writes as the model's turn.
STOCK_REPLIES = (
    "Got it. Thanks for the context!",
    "Got it. Thanks for the additional context!",
    "[The previous response was interrupted before it completed.]",
)
WORKING_FOLDER = re.compile(r"(?:working in the directory:|\*\*Workspace Directories:\*\*\s++-) ([^\n]+)")
HASH = re.compile(r"[0-9a-f]{32,}")
LONGEST_PATH = 4_096


@dataclass(frozen=True)
class Message:
    role: str  # empty for a notice
    parts: list[str]
    at: Any


class Transcript:
    """All that was said and not rewound.

    The log also follows the model's context, which is shortened now and then, and written again under new ids.
    What leaves the context was still said, and what is written again was said once.
    """

    def __init__(self) -> None:
        self.messages: dict[str, Message] = {}
        self.context: dict[str, None] = {}
        self.originals: dict[str, str] = {}  # by the id of the copy
        self.folder = ""

    def put(self, entry: Json) -> None:
        key = str(entry.get("id") or f"#{len(self.messages)}")
        earlier = self.messages.get(key)
        role = earlier.role if earlier else ROLES.get(entry["type"], "")
        # `content` has the files and commands that a prompt names, expanded.
        texts = _read_texts(entry.get("displayContent") or entry.get("content")) if role else []
        if role == "user" and texts and texts[0].startswith(("<session_context>", "This is the Gemini CLI.")):
            self.folder = self.folder or next(iter(WORKING_FOLDER.findall(texts[0])), "")
        parts = keep_own_words(role, texts if role == "user" else {"".join(texts)}.difference(STOCK_REPLIES))
        if parts or not earlier:
            self.messages[key] = Message(role, parts, earlier.at if earlier else entry.get("timestamp"))
        self.context[key] = None

    def rewind_to(self, key: str) -> None:
        key = self.originals.get(key, key)
        while key in self.messages:
            last, _message = self.messages.popitem()
            self.context.pop(last, None)
            self.originals.pop(last, None)

    def leave_context(self, keys: Collection[str]) -> None:
        """Note that messages left the context, and find their copies among those written since."""
        gone = [key for key in self.context if key in keys]
        said = {(self.messages[key].role, part): key for key in gone for part in self.messages[key].parts}
        for key in takewhile(lambda key: key not in keys, reversed(self.context)):
            sources = [said.get((self.messages[key].role, part), "") for part in self.messages[key].parts]
            if sources and all(sources):
                self.originals[key] = self.originals.get(sources[0], sources[0])
        for key in gone:
            del self.context[key]

    def turns(self) -> list[RawTurn]:
        own = ((key, message) for key, message in self.messages.items() if key not in self.originals)
        return [(key, message.role, "\n\n".join(message.parts), message.at) for key, message in own]


def is_line(line: Json) -> bool:
    marks = [{"projectHash"}, {"sessionId", "startTime"}, {"sessionId", "kind"}, {"$set"}, {"id", "type", "content"}]
    return "uuid" not in line and (line.keys() == {"sessionId"} or any(keys <= line.keys() for keys in marks))


def parse(file: InputFile, lines: Iterable[Json]) -> Iterator[ImportItem]:
    header: Json = {}
    transcript = Transcript()
    for line in lines:
        try:
            if "$rewindTo" in line:
                transcript.rewind_to(line["$rewindTo"])
            elif "$patch" in line:
                _apply_patch(transcript, line["$patch"])
            elif "type" in line:
                transcript.put(line)
            else:
                header |= line.get("$set", line)
                if "messages" in header:
                    yield from _replace_context(transcript, header.pop("messages"))
        except MALFORMED:
            yield unreadable(line.get("id") or next(iter(line)))
    if header.get("kind") == "subagent":
        raise SubagentLogError
    yield host_log(
        "Gemini CLI",
        header.get("sessionId"),
        transcript.turns(),
        title=header.get("summary"),
        repository=_recorded_root(file) or transcript.folder or _project_name(file),
        started=header.get("startTime"),
    )


def _apply_patch(transcript: Transcript, patch: Json) -> None:
    for update in [patch, *(patch.get("updates") or ())]:
        if update.get("id") in transcript.messages:
            transcript.put(update)
    if removed := patch.get("removeIds"):
        transcript.leave_context(set(removed))


def _replace_context(transcript: Transcript, entries: list[Json]) -> Iterator[ImportItem]:
    gone = set(transcript.context)
    for number, entry in enumerate(entries, 1):
        try:
            transcript.put(entry)
            gone.discard(str(entry.get("id")))
        except MALFORMED:
            yield unreadable(f"#{number}")
    transcript.leave_context(gone)


def _read_texts(content: Any) -> list[str]:
    """Content is a string, a part or a list of either. Most kinds of part have no text."""
    parts = content if isinstance(content, list) else [content or ""]
    blocks = [{"text": part} if isinstance(part, str) else part for part in parts]
    texts = [block["text"] for block in blocks if block.get("text") and not block.get("thought")]
    # The files that a prompt names follow it, each as a part of its own.
    return list(takewhile(lambda text: text.strip() != "--- Content from referenced files ---", texts))


def _recorded_root(file: InputFile) -> str:
    if file.location and file.location.parent.name == "chats":
        marker = file.location.parent.with_name(".project_root")
        with suppress(OSError, UnicodeError):
            if marker.is_file() and marker.stat().st_size <= LONGEST_PATH:
                return marker.read_text("utf-8-sig").strip()
    return ""


def _project_name(file: InputFile) -> str:
    chats = PureWindowsPath(file.path).parent
    name = chats.parent.name
    return name if chats.name == "chats" and not HASH.fullmatch(name) and not name.lower().endswith(".zip") else ""

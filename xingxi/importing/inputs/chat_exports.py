"""Tells what lies beside the conversations of a chat export: uploaded files, and files that repeat or index them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from chat.turns import Conversation
from spaces.lib.errors import AppError
from xingxi.importing.inputs.files import InputFile, library_errors

CONVERSATIONS = re.compile(r"conversations(?:-\d+)?\.json")
EXPORT_HEAD = re.compile(rb'"(?:mapping|chat_messages)"|\A\s*\[\s*\]\s*\Z')
HEAD_BYTES = 64 * 1024
DEEPSEEK_INDEX = "chat_session_index.json"
# These hold the account's details and settings, ratings, lists of the other files, or the conversations over again.
COMPANIONS = {
    *("chat.html", "user.json", "users.json", "user_settings.json", "login_history.json", "message_feedback.json"),
    *("model_comparisons.json", "shared_conversations.json", "conversation_asset_file_names.json"),
    *("library_files.json", "export_manifest.json", "manifest.json", DEEPSEEK_INDEX),
}
# ChatGPT puts an upload's id before its name. A word, as in file-naming.md, is no id.
UPLOAD_ID = re.compile(r"file[-_](?=[a-z]*[A-Z0-9])[A-Za-z0-9]+")
# With an id this long, a file is an upload wherever it lies, as in a zip of its own.
FULL_ID = 25


class ChatExports:
    """The exports that one import has met."""

    def __init__(self) -> None:
        self.uploads: dict[PurePosixPath, str] = {}  # each with its conversation's identity, if that is known
        self.mentions: dict[str, tuple[str, str]] = {}  # a conversation's identity and a file's name, by upload id

    def note(self, conversation: Conversation) -> None:
        self.mentions |= {key: (conversation.identity, name) for key, name in conversation.uploads.items()}

    def attached_to(self, path: str) -> str | None:
        """The identity of an upload's conversation, or "" if none names it. It is None for any other file."""
        if not self.uploads:
            return None
        place = _locate_export(path)
        return next((self.uploads[each] for each in (place, *place.parents) if each in self.uploads), None)

    def arrange(self, files: Sequence[InputFile], *, is_zip: bool = False) -> Iterator[InputFile]:
        """The files that are worth reading. Uploads come last, when the conversations have told of them."""
        roots = {_locate_export(file.path).parent for file in files if _marks_export(file)}
        furnished = {_locate_export(file.path).parent for file in files if file.name.name in COMPANIONS} & roots
        uploads = []
        for file in files:
            place = _locate_export(file.path)
            if place.name in COMPANIONS and place.parent in roots:
                continue
            # A folder, or a zip that the owner made, can hold their notes as well as an export.
            is_packed = is_zip and (place.parent in roots or not furnished.isdisjoint(place.parents))
            is_beside = not roots.isdisjoint(place.parents)
            upload_id = found[0] if (found := UPLOAD_ID.match(place.name)) else ""
            is_part = place.suffix.lower() in (".json", ".jsonl", ".zip")
            if len(upload_id) >= FULL_ID or (upload_id and is_beside) or (is_packed and not is_part):
                uploads.append((file, upload_id))
            else:
                yield file
        for file, upload_id in uploads:
            identity, name = self.mentions.get(upload_id, ("", ""))
            self.uploads[_locate_export(file.path)] = identity
            # Newer exports call every upload ID.dat, and only its conversation has its name and kind.
            named = replace(file, path=f"{file.path}/{name}") if name and file.name.suffix == ".dat" else file
            yield replace(named, is_attached=named.name.suffix != ".dat")


def _locate_export(path: str) -> PurePosixPath:
    return PurePosixPath(path.replace("\\", "/"))


def _marks_export(file: InputFile) -> bool:
    if CONVERSATIONS.fullmatch(file.name.name):
        # A file that cannot be read is reported when it is parsed.
        with suppress(AppError, OSError), library_errors(), file.open() as stream:
            return bool(EXPORT_HEAD.search(stream.read(HEAD_BYTES).replace(b"\0", b"")))  # It may be UTF-16.
    return file.name.name == DEEPSEEK_INDEX

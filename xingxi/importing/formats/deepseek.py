import re
from dataclasses import replace

from chat.turns import Conversation
from xingxi.importing.formats.turns import Json, attachments, branch, conversation, visible_nodes

ROLES = {"REQUEST": "user", "RESPONSE": "assistant"}
CITATION = re.compile(r" ?(?:\[(?:citation|reference):\d+\])+(?!\w)|\[(?:citation|reference):\d+\]", re.ASCII)


def parse(entry: Json) -> Conversation:
    messages = (
        visible_nodes(entry["mapping"], None, "inserted_at") if "mapping" in entry else _list_visible_messages(entry)
    )
    turns = [
        (f"{key}:{role}", role, _read_text(message, fragment_type), message.get("inserted_at"))
        for key, message in messages
        for fragment_type, role in ROLES.items()
    ]
    started = entry.get("inserted_at") or entry.get("create_time")
    files = [
        (f"{key}/{number}", file.get("file_name"), file.get("content"))
        for key, message in messages
        for number, file in enumerate(_list_files(message), 1)
    ]
    chat = conversation("DeepSeek", entry.get("id"), entry.get("title"), started, turns)
    return replace(chat, attachments=attachments(chat.identity, files))


def _list_files(message: Json) -> list[Json]:
    """A message's files, of which an export mostly gives only the names."""
    fragments = [fragment for fragment in message.get("fragments") or () if fragment["type"] == "FILE"]
    files = [*fragments, *(file for holder in [message, *fragments] for file in holder.get("files") or ())]
    return [file for file in files if isinstance(file, dict) and isinstance(file.get("content"), str)]


def is_session(entry: Json) -> bool:
    """Whether it is a file of a version 3 export, which lists its messages."""
    return "messages" in entry and ("current_message_id" in entry or any("fragments" in m for m in entry["messages"]))


def _list_visible_messages(session: Json) -> list[tuple[str, Json]]:
    """The branch that ends in the current message, or else in the one with the highest id."""
    messages = {str(each["id"]): each for each in sorted(session["messages"], key=lambda each: int(each["id"]))}
    parents = {key: str(message.get("parent_id")) for key, message in messages.items()}
    return [(key, messages[key]) for key in branch(parents, str(session.get("current_message_id")))]


def _read_text(message: Json, fragment_type: str) -> str:
    fragments = message.get("fragments") or ()
    text = "\n\n".join(fragment.get("content") or "" for fragment in fragments if fragment["type"] == fragment_type)
    return CITATION.sub("", text) if fragment_type == "RESPONSE" else text

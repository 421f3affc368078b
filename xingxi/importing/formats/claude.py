import re
from dataclasses import replace

from chat.turns import Conversation
from xingxi.importing.formats.artifacts import replay_claude
from xingxi.importing.formats.turns import Json, attachments, branch, conversation

ROLES = {"human": "user", "assistant": "assistant"}
# Older answers have their thinking, and the wrapping of each artifact, in their text.
MARKUP = re.compile(r"<antThinking>.*?(?:</antThinking>|\Z)\s*|</?antArtifact\b[^<>]*>", re.DOTALL)


def parse(entry: Json) -> Conversation:
    messages = _list_visible_messages(entry)
    turns = [
        (message.get("uuid"), ROLES[message["sender"].strip().lower()], _read_text(message), message.get("created_at"))
        for message in messages
    ]
    pasted = [
        (f"{message.get('uuid') or position}/{number}", each.get("file_name"), each.get("extracted_content"))
        for position, message in enumerate(messages)
        for number, each in enumerate(message.get("attachments") or (), 1)
    ]
    chat = conversation("Claude", entry.get("uuid"), entry.get("name"), entry.get("created_at"), turns)
    written = [(f"artifact/{key}", each.title, each.text) for key, each in replay_claude(messages).items()]
    return replace(chat, attachments=attachments(chat.identity, pasted + written))


def _list_visible_messages(entry: Json) -> list[Json]:
    messages = list(entry["chat_messages"])
    by_id = {message.get("uuid"): message for message in messages}
    parents = {key: message.get("parent_message_uuid") for key, message in by_id.items()}
    if not any(parent and parent in parents for parent in parents.values()):
        return messages
    return [by_id[key] for key in branch(parents, entry.get("current_leaf_message_uuid"))]


def _read_text(message: Json) -> str:
    text = _read_written_text(message)
    return MARKUP.sub("", text) if ROLES[message["sender"].strip().lower()] == "assistant" else text


def _read_written_text(message: Json) -> str:
    """A message's visible text. Blocks come first, because `text` can have thinking and tool output folded into it."""
    if not (blocks := message.get("content")):
        return str(message.get("text") or "")
    texts = [(block.get("text") or "").strip() for block in blocks if block.get("type") == "text"]
    return "\n\n".join(filter(None, texts)) or (str(message.get("text") or "") if len(texts) == len(blocks) else "")

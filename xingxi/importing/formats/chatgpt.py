import re
from dataclasses import replace
from pathlib import PureWindowsPath

from django.utils.translation import gettext as _

from spaces.lib import limits
from xingxi.importing.formats.artifacts import replay_canvas
from xingxi.importing.formats.items import ImportItem, Skip
from xingxi.importing.formats.turns import Json, attachments, conversation, visible_nodes

# The markers of an entity and of a link hold words of the sentence. The others are citations.
LINK = re.compile("\ue200url\ue202([^\ue200-\ue202]*+)[^\ue200\ue201]*+\ue201")
ENTITY = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue201]*\ue201')
CITATION = re.compile("【[\\d:]+†[^】]*】|\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]")


def parse(entry: Json) -> list[ImportItem]:
    nodes = visible_nodes(entry["mapping"], entry.get("current_node"), "create_time")
    turns = [
        (key, message["author"]["role"], _read_text(message), message.get("create_time"))
        for key, message in nodes
        if _is_chat(message)
    ]
    original_id = entry.get("conversation_id") or entry.get("id")
    chat = conversation("ChatGPT", original_id, entry.get("title"), entry.get("create_time"), turns)
    canvas = replay_canvas(message for _key, message in nodes)
    written = [(f"canvas/{key}", each.title, each.text) for key, each in canvas.items()]
    whole = replace(chat, attachments=attachments(chat.identity, written), uploads=_list_uploads(entry["mapping"]))
    reason = _("An edit of this canvas could not be read, so it is stored without that edit.")
    return [whole, *(Skip(each.title, reason) for each in canvas.values() if each.lacks_an_edit)]


def _list_uploads(mapping: Json) -> dict[str, str]:
    """The names of the files that were uploaded on any branch, by their ids."""
    details = ((node.get("message") or {}).get("metadata") or {} for node in mapping.values())
    files = (file for each in details for file in each.get("attachments") or () if isinstance(file, dict))
    return {
        str(file.get("id")): PureWindowsPath(limits.make_storable(str(file.get("name") or ""))).name for file in files
    }


def _is_chat(message: Json) -> bool:
    return (
        message["author"]["role"] in ("user", "assistant")
        and message.get("recipient") in ("all", None)
        and (message.get("content") or {}).get("content_type") in ("text", "multimodal_text")
        and not (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    )


def _read_text(message: Json) -> str:
    text = "\n".join(filter(None, map(_read_part, message["content"].get("parts") or ())))
    if message["author"]["role"] == "user":
        return text
    return CITATION.sub("", LINK.sub(r"\1", ENTITY.sub(r"\1", text)))


def _read_part(part: str | Json | None) -> str:
    if isinstance(part, dict):
        return str(part.get("text") or "") if part.get("content_type") == "audio_transcription" else ""
    return part or ""

"""The documents that an assistant wrote beside a chat, as its edits left them: Claude's artifacts, ChatGPT's canvas."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePosixPath

import regex

from xingxi.importing.formats.turns import MALFORMED, Json

# A canvas is edited by patterns that a model wrote, which may never finish.
PATTERN_SECONDS = 1


@dataclass
class Artifact:
    title: str
    text: str
    lacks_an_edit: bool = False


def replay_claude(messages: Iterable[Json]) -> dict[str, Artifact]:
    """Return the artifacts and the files that Claude wrote, by their ids and paths."""
    artifacts: dict[str, Artifact] = {}
    blocks: list[Json] = [block for message in messages for block in message.get("content") or ()]
    for block, result in pairwise([*blocks, {}]):
        if block.get("type") == "tool_use" and not result.get("is_error"):
            with suppress(*MALFORMED):  # Claude was told that the call had failed.
                _apply_call(artifacts, block["name"], block["input"])
    return artifacts


def _apply_call(artifacts: dict[str, Artifact], tool: str, call: Json) -> None:
    match tool, call.get("command"):
        case "artifacts", "create":
            artifacts[call["id"]] = Artifact(call.get("title") or "", str(call["content"]))
        case "artifacts", "rewrite":
            artifacts.setdefault(call["id"], Artifact(call.get("title") or "", "")).text = str(call["content"])
        case "create_file", _:
            artifacts[call["path"]] = Artifact(PurePosixPath(call["path"]).name, str(call["file_text"]))
        case ("artifacts", "update") | ("str_replace", _):
            artifact = artifacts[call.get("id") or call["path"]]
            artifact.text = artifact.text.replace(call["old_str"], call.get("new_str") or "", 1)


def replay_canvas(messages: Iterable[Json]) -> dict[str, Artifact]:
    """Return the documents of a canvas, by their ids. Only the tool's answer says which one a call was about."""
    artifacts: dict[str, Artifact] = {}
    key = ""
    for message, result in pairwise([*messages, {}]):
        with suppress(*MALFORMED):
            artifacts |= _read_users_own(message)
            if (draft := _get_canvas(message).get("user_created_temp_textdoc_id")) in artifacts:
                key = _get_canvas(message)["textdoc_id"]
                artifacts[key] = artifacts.pop(draft)
            named = _get_canvas(result).get("textdoc_id")
            if message.get("recipient") == "canmore.create_textdoc":
                call = _read_call(message)
                key = named or str(len(artifacts))
                artifacts[key] = Artifact(call.get("name") or "", str(call["content"]))
            elif message.get("recipient") == "canmore.update_textdoc":
                key = named or key
                _update(artifacts[key], message, has_worked=bool(named))
    return artifacts


def _get_canvas(message: Json) -> Json:
    return (message.get("metadata") or {}).get("canvas") or {}


def _read_users_own(message: Json) -> dict[str, Artifact]:
    """Return the documents that the user began. Each has a temporary id, until a later message gives its real one."""
    return {
        each["user_created_temp_textdoc_id"]: Artifact(each.get("title") or "", str(each["content"]))
        for each in _get_canvas(message).get("user_created_textdocs") or ()
    }


def _update(artifact: Artifact, message: Json, *, has_worked: bool) -> None:
    try:
        artifact.text = _apply_updates(artifact.text, _read_call(message)["updates"])
    except (*MALFORMED, regex.error, TimeoutError):
        artifact.lacks_an_edit |= has_worked  # ChatGPT mends some calls that are not valid JSON.


def _read_call(message: Json) -> Json:
    content = message["content"]
    call: Json = json.loads(content.get("text") or "".join(content["parts"]), strict=False)
    return call


def _apply_updates(text: str, updates: list[Json]) -> str:
    for update in updates:
        # A pattern that takes the whole text matches once more at its end.
        count = 0 if update.get("multiple") and update["pattern"] != ".*" else 1
        literal = update["replacement"].replace("\\", "\\\\")
        text = regex.sub(update["pattern"], literal, text, count, regex.DOTALL, timeout=PATTERN_SECONDS)
    return text

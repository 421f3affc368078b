"""What the chat formats share: trees, times, and turns that are fit to store."""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from django.utils import timezone
from django.utils.text import normalize_newlines

from chat.turns import Conversation, Turn
from knowledge.models import Source
from knowledge.sources.documents import Document
from spaces.lib import credentials, limits
from spaces.lib.errors import AppError
from spaces.lib.times import YEARS, parse_time

Json = dict[str, Any]
# What reading a value of the wrong shape raises.
MALFORMED = (AttributeError, LookupError, RecursionError, TypeError, ValueError)
# An id, a role, a text and a time in any form.
RawTurn = tuple[Any, str, str, Any]
MILLISECONDS_FROM = 1e11


def _read_time(value: Any) -> datetime | None:
    with suppress(ValueError, TypeError, OverflowError, OSError):
        seconds = float(value)
        time = datetime.fromtimestamp(seconds / 1000 if seconds > MILLISECONDS_FROM else seconds, UTC)
        return time if time.year in YEARS else None
    with suppress(AppError):
        return parse_time(str(value))
    return None


def branch(parents: Mapping[str, Any], leaf: Any = None) -> list[str]:
    """The ids from the root down to `leaf`. Without one, down to the last that has no children."""
    if leaf not in parents:
        inner = set(parents.values())
        leaf = next((node for node in reversed(list(parents)) if node not in inner), None)
    path: dict[str, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return list(path)[::-1]


def visible_nodes(mapping: Json, leaf: Any, time_key: str) -> list[tuple[str, Json]]:
    """The messages of a tree's visible branch: the one that ends in `leaf`, or else in the latest message."""
    messages = {key: node.get("message") or {} for key, node in mapping.items()}
    if leaf not in mapping:
        never = datetime.min.replace(tzinfo=UTC)
        mapping = dict(sorted(mapping.items(), key=lambda item: _read_time(messages[item[0]].get(time_key)) or never))
    # A missing parent can still be known from its list of children.
    listed = {child: key for key, node in mapping.items() for child in node.get("children") or ()}
    parents = {key: node.get("parent") or listed.get(key) for key, node in mapping.items()}
    return [(key, messages[key]) for key in branch(parents, leaf) if messages[key]]


def conversation(service: str, original_id: Any, title: Any, started: Any, raw: Iterable[RawTurn]) -> Conversation:
    """Make parsed turns fit to store.

    A turn with no time takes that of the one before. A conversation with no id is known by how it began.
    """
    said = [(turn_id, role, text.strip(), _read_time(at)) for turn_id, role, text, at in raw if text.strip()]
    at = _read_time(started) or next((at for *_rest, at in said if at), None) or timezone.now()
    turns = {}
    for position, (turn_id, role, text, own_time) in enumerate(said):
        at = own_time or at
        key = limits.make_storable(str(turn_id or position))[: limits.REFERENCE]
        turns[key] = Turn(key, role, limits.make_storable(text), at, has_own_id=bool(turn_id))
    opening = repr((_read_time(started), [turn.text for turn in turns.values()][:1]))
    identity = f"{service} {original_id or hashlib.sha256(opening.encode()).hexdigest()[:16]}"
    return Conversation(limits.make_storable(identity), limits.make_storable(str(title or "")), list(turns.values()))


def attachments(owner: str, raw: Iterable[tuple[Any, Any, Any]]) -> list[Document]:
    """Documents from the id, name and text of each thing that is attached to a conversation or a project."""
    return [
        Document(
            limits.make_storable(f"{owner}/{key}"),
            _choose_title(limits.make_storable(str(name or "")), body),
            body,
            channel=Source.Channel.ATTACHMENT,
        )
        for key, name, text in raw
        if (body := limits.make_storable(normalize_newlines(text or "")).strip())
    ]


def _choose_title(name: str, body: str) -> str:
    """A paste has no name. Its first line is masked before it is cut, since half a credential is not recognised."""
    return limits.shorten(name, limits.TITLE) or limits.derive_title(credentials.mask(body.partition("\n")[0])[0])

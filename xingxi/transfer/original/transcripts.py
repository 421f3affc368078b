"""Finds who spoke each part of a conversation that the original saved as a source, which it kept as plain text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from chat.models import Role
from xingxi.transfer.contents import Message, Session, Source

SPEAKERS = {Role.USER.value: "用户：", Role.ASSISTANT.value: "星汐："}
ROLES = {speaker: role for role, speaker in SPEAKERS.items()}
TURN = re.compile(rf"(?:\A|(?<=\n\n))(?:{'|'.join(ROLES)})")
GAP = "\n\n"


def with_turns(source: Source, sessions: Iterable[Session]) -> Source:
    """A saved conversation with its sections: from its messages if those are still there, or else from its text."""
    body = source.body + GAP  # A change finds a message's text by the gap after it, which our last turn has too.
    for session in sessions:
        if sections := _turns_from(session.messages, body):
            return replace(source, body=body, sections=sections, session_id=session.id)
    marks = list(TURN.finditer(source.body))
    spans = pairwise([0, *(mark.start() for mark in marks[1:]), len(source.body)]) if marks else ()
    turns = zip(marks, spans, strict=True)
    return replace(source, sections=[{"start": start, "end": end, "role": ROLES[at[0]]} for at, (start, end) in turns])


def _turns_from(messages: Sequence[Message], body: str) -> list[dict[str, Any]]:
    """The sections of a text, if it is the first of these messages and no more."""
    sections = []
    start = 0
    for message in messages:
        if not body.startswith(turn := SPEAKERS[message.role] + message.body + GAP, start):
            break
        sections.append({"start": start, "end": start + len(turn), "role": message.role, "message": message.id})
        start += len(turn)
    return sections if start == len(body) else []

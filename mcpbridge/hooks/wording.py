"""Words each thing that a hook gives as one labelled line."""

import re
from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from changes.models import Change
from changes.state.states import ChangeState
from knowledge.memories.scope import name_other_repository
from knowledge.recall.holding import Holding, get_record
from knowledge.recall.items import RecallItem
from knowledge.recall.speakers import name_change_speaker, name_other_speaker
from spaces.lib.limits import shorten
from spaces.lib.lookup import make_ref
from spaces.lib.masking import mask
from spaces.models import Record
from spaces.search.highlight import cut_excerpt
from spaces.search.hits import Hit

Kind = Record.Kind

# Characters.
TEXT = 480
LAST_PROMPT = 160
LATER_WORDS = 300
NAME = 60
TITLE = 100
# On one line, a block of code would read as one command, or as one comment.
CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)


def format_item(item: RecallItem, query: str = "", size: int = TEXT) -> str:
    if item.record.kind == Kind.MEMORY:
        return _format_memory(item, query, size)
    speaker = "the user said" if item.record.kind == Kind.MESSAGE else "the assistant said"
    return f"{_format_item_label(item, speaker)} {_cut_text(item.hit, query, size)}"


def format_later_words(holding: Holding, later: Hit) -> str:
    what = (
        "said next, and may overrule it" if get_record(holding).thread_id else "the user has since said, of the above"
    )
    return f"{_format_label([what], later.record.at, '', later.record.uuid)} {_cut_text(later, '', LATER_WORDS)}"


def format_title(item: RecallItem) -> str:
    doubt = ", in doubt" if item.warning else ""
    return f"- [ref {make_ref(item.record.uuid)}{doubt}] {shorten(mask(item.title), TITLE)}"


def format_last_prompt(item: RecallItem) -> str:
    """A last prompt is often only "thanks", so the conversation's title says what it was about."""
    line = format_item(item, "", LAST_PROMPT)
    title = shorten(mask(item.title), NAME)
    return line if item.is_title_in_text else f"{line} (in “{title}”)"


def format_pointer(item: RecallItem, query: str) -> str:
    """An answer is named by the user's question, since its conversation's title may be about something else."""
    what = "an assistant's answer, not shown" if item.record.kind == Kind.ANSWER else "a source, not shown"
    if item.record.kind == Kind.SOURCE and item.record.source.is_attachment:
        what = "a chat attachment, not shown"
    label = _format_item_label(item, what)
    if item.question:
        return f"{label} To “{cut_excerpt(item.question, query, LAST_PROMPT)}”"
    return f"{label} In “{shorten(mask(item.title), NAME)}”" if item.title else label


def format_change(change_state: ChangeState, repository: str, size: int = TEXT) -> str:
    elsewhere = name_other_repository(change_state, repository)
    speaker = _format_speaker(name_change_speaker(change_state))
    parts = ["change", "" if elsewhere else "overrules anything older", speaker]
    head = _format_label(parts, change_state.change.effective_at, elsewhere, change_state.uuid)
    is_plain = (
        change_state.statement and change_state.change.kind != Change.Kind.CONFLICT and not change_state.successor
    )
    meaning = "" if is_plain else f" ({change_state.meaning})"
    return f"{head} {shorten(mask(change_state.own_body), max(size, TEXT))}{meaning}"


def _format_memory(item: RecallItem, query: str, size: int) -> str:
    memory = item.record.memory
    text = CODE.sub(lambda match: match[0].replace("\n", " ⏎ "), _cut_text(item.hit, query, size))
    title = "" if item.is_title_in_text else f"{mask(item.title)}: "
    paths = f" (For {shorten(mask(', '.join(files)), TITLE)})" if (files := memory.lesson.scope.files) else ""
    warning = f" (Warning: {item.warning})" if item.warning else ""
    return f"{_format_item_label(item, f'confirmed {memory.kind}')} {title}{text}{paths}{warning}"


def _format_item_label(item: RecallItem, what: str) -> str:
    elsewhere = item.repository if item.is_elsewhere else ""
    speaker = _format_speaker(name_other_speaker(item.record))
    return _format_label([what, speaker], item.record.at, elsewhere, item.record.uuid)


def _format_speaker(name: str) -> str:
    return f"by or about {shorten(name, NAME)}, who is not this user" if name else ""


def _format_label(parts: Sequence[str], at: datetime, elsewhere: str, uuid: UUID) -> str:
    place = f"from another repository, {shorten(elsewhere, NAME)}" if elsewhere else ""
    words = [*parts, timezone.localdate(at).isoformat(), place, f"ref {make_ref(uuid)}"]
    return f"- [{', '.join(filter(None, words))}]"


def _cut_text(hit: Hit, query: str, size: int) -> str:
    text = cut_excerpt(hit.text, query, size)
    return text if hit.is_whole and text == hit.text else f"{text} […]"

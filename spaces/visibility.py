"""The one rule of what is visible: a conversation's words are hidden while its or its space's recall is off.

Another person's private rows are hidden too, though the models' managers have left most of those out already.
It comes in two forms, for a row in hand and for a query. A conversation's own page is not subject to it.
"""

from django.db.models import Q

from spaces.lib import acting
from spaces.models import Record, Space

CHAT_KINDS = (Record.Kind.MESSAGE, Record.Kind.ANSWER, Record.Kind.SUMMARY_ITEM)


def is_hidden(space: Space, *records: Record | None) -> bool:
    """Whether any of the records is hidden."""
    return any(not acting.may_see(each.private_to_id) or _is_switched_off(space, each) for each in records if each)


def _is_switched_off(space: Space, record: Record) -> bool:
    return bool(record.thread and not (space.chat_recall and record.thread.recall_enabled))


def hides_kind(space: Space, kind: str) -> bool:
    """Whether every record of a kind is hidden, so that a search need not start."""
    return kind in CHAT_KINDS and not space.chat_recall


def is_visible(path: str, *, chat_recall: bool) -> Q:
    """The condition on the record that `path` reaches ("" for itself), with this switch. A missing record passes."""
    thread = f"{path}__thread" if path else "thread"
    outside_chat = Q(**{thread: None})
    return outside_chat | Q(**{f"{thread}__recall_enabled": True}) if chat_recall else outside_chat

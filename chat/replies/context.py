"""Chooses what the model is given for a reply."""

from itertools import chain

from django.db.models import Q
from django.utils.translation import gettext as _

from changes.coverage.beside import find_changes_beside
from changes.recall import CHANGES, Recall
from changes.state.states import ChangeState, deduplicate_changes
from chat.models import Message, Reference, Reply
from chat.replies import fitting
from chat.replies.recent import find_retired
from chat.sessions import list_unreplaced_messages, take_latest
from chat.topics.services import list_foremost
from knowledge.memories import standing
from knowledge.memories.search_scope import KnowledgeScope
from knowledge.models import Memory
from knowledge.recall.items import RecallItem
from knowledge.recall.passages import choose_passages
from knowledge.recall.rejections import Rejections
from spaces.lib import limits
from spaces.lib.errors import AppError
from spaces.lib.private_text import strip_private
from spaces.llm import model_settings
from spaces.models import Record, Space, Version
from spaces.search.hits import Hit
from spaces.search.query import Query
from spaces.search.scope import Scope
from spaces.text.outgoing import mask_hit
from spaces.visibility import is_visible

Section = Reference.Section

MEMORIES = 8
QUOTES = 8
SUMMARY_ITEMS = 4
PASSAGES = 4
PERSONAL_MEMORIES = 3
STANDING_CHARACTERS = 12_000
MEMORY_CHARACTERS = 4_000
RECENT_MESSAGES = 20
RECENT_CHARACTERS = 20_000
# These hold whatever the subject, so they are given even when no word of theirs is asked about.
PERSONAL = KnowledgeScope(memory_kinds=(Memory.Kind.PREFERENCE, Memory.Kind.AGREEMENT))


def gather_context(reply: Reply) -> list[Reference]:
    space = reply.job.space
    query = build_query(reply.question)
    turns = _list_recent_turns(reply)
    recall = Recall(space, query)
    not_recent = Scope(except_records=frozenset(message.pk for message, turn in turns.items() if not turn.is_opening))
    summarised = recall.find(Record.Kind.SUMMARY_ITEM, SUMMARY_ITEMS)
    beside = {summarised[at].record.pk: own for at, own in find_changes_beside(space, summarised, None).items()}
    # A retired statement can still stand among the recent messages, so its change comes first.
    retired = find_retired(space, list(turns))
    for message, turn in turns.items():
        turn.retired = fitting.clip_spans(retired.spans.get(message.pk, []), turn.end)
    always = standing.find_standing(space)
    said = recall.find(Record.Kind.MESSAGE, QUOTES, not_recent)
    found = {
        Section.MEMORY: _deduplicate([*_cut_standing_memories(always.memories), *_recall_memories(recall)]),
        Section.QUOTE: [hit for hit in map(Rejections(space).cut_from, said) if hit and mask_hit(hit)],
        Section.SUMMARY: summarised,
    }
    spans = {
        section: [(hit.record.current, hit.start, min(hit.end, hit.start + MEMORY_CHARACTERS)) for hit in hits]
        for section, hits in found.items()
    }
    memories = [hit.record for hit in found[Section.MEMORY]]
    passages = choose_passages(recall, PASSAGES, memories) if space.chat_sources else []
    foremost = deduplicate_changes([*retired.changes, *chain(*beside.values()), *recall.find_changes()])[:CHANGES]
    shown = deduplicate_changes([*foremost, *always.changes, *(each for item in passages for each in item.changes)])
    for rest in (rest for each in shown for rest in each.remainders):
        section = Section.MEMORY if rest.version.record.kind == Record.Kind.MEMORY else Section.SUMMARY
        spans[section] += [(rest.version, start, end) for start, end in rest.spans]
    shown = deduplicate_changes([*shown, *(other for each in shown for other in each.siblings)])
    changes = {each.change.pk: _make_change_reference(reply, number, each) for number, each in enumerate(shown, 1)}
    recalled = [
        Reference(reply=reply, section=section, number=number, version=version, start=start, end=end)
        for section, members in spans.items()
        for number, (version, start, end) in enumerate(members, 1)
    ]
    for reference in recalled:
        own = (each.change.pk for each in beside.get(reference.version.record_id, ()))
        reference.change_labels = [str(changes[key]) for key in own if key in changes]
    for number, topic in enumerate(list_foremost(space, except_record=reply.question.pk), 1):
        place = {"version": topic.version, "start": topic.start, "end": topic.end}
        recalled.append(Reference(reply=reply, section=Section.TOPIC, number=number, day=topic.day, **place))
    return [
        *changes.values(),
        *recalled,
        *(_make_passage_reference(reply, number, item, changes) for number, item in enumerate(passages, 1)),
        *turns.values(),
    ]


def build_query(question: Message) -> Query:
    """The end of a message, where a long one usually asks its question."""
    return Query(strip_private(question.body).strip()[-limits.QUERY :])


def drop_vanished(reply: Reply, gathered: list[Reference]) -> list[Reference]:
    """Drop the references that were deleted or hidden between `gather`, which holds no lock, and the write."""
    ids = {pk for each in gathered for pk in (each.version_id, each.old_id) if pk}
    space = Space.objects.get(pk=reply.job.space_id)
    allowed = Q(record__thread=reply.job.thread_id) | is_visible("record", chat_recall=space.chat_recall)
    kept = {None, *Version.objects.filter(allowed, pk__in=ids).values_list("pk", flat=True)}
    left = [each for each in gathered if each.version_id in kept and each.old_id in kept]
    labels = set(map(str, left))
    # A passage goes only while the switch is still on, and never without its changes.
    return [
        each
        for each in left
        if each.section != Section.PASSAGE or (space.chat_sources and labels.issuperset(each.change_labels))
    ]


def _make_change_reference(reply: Reply, number: int, change_state: ChangeState) -> Reference:
    """A hidden change is given with no text, so that the model still learns that the old statement is gone."""
    version = change_state.change.record.current
    end = len(change_state.statement)
    reference = Reference(reply=reply, section=Section.CHANGE, number=number, version=version, start=0, end=end)
    if old := change_state.old:
        reference.old = old.version
        reference.old_start = old.start
        reference.old_end = min(old.end, old.start + limits.CHANGE_TEXT)
    return reference


def _make_passage_reference(reply: Reply, number: int, item: RecallItem, changes: dict[int, Reference]) -> Reference:
    hit = item.hit
    labels = [str(changes[each.change.pk]) for each in item.changes]
    place = {"version": hit.record.current, "start": hit.start, "end": hit.end}
    reference = Reference(reply=reply, section=Section.PASSAGE, number=number, change_labels=labels, **place)
    reference.text = hit.text  # The source need not be read whole.
    return reference


def _turn_reference(reply: Reply, number: int, message: Message) -> Reference:
    place = {"version": message.record.current, "start": 0, "end": len(message.body)}
    return Reference(reply=reply, section=Section.RECENT, number=number, **place)


def _recall_memories(recall: Recall) -> list[Hit]:
    relevant = recall.find(Record.Kind.MEMORY, MEMORIES)
    personal = [
        hit
        for asked in (recall, Recall(recall.space, ""))
        for hit in asked.find(Record.Kind.MEMORY, PERSONAL_MEMORIES, PERSONAL)
    ]
    kept = _deduplicate(personal)[:PERSONAL_MEMORIES]
    return _deduplicate([*relevant[: MEMORIES - len(kept)], *kept, *relevant])[:MEMORIES]


def _cut_standing_memories(memories: list[Memory]) -> list[Hit]:
    """Standing memories, each cut to its share of their room if they are too long together."""
    fits = sum(len(memory.body) for memory in memories) <= STANDING_CHARACTERS
    return [
        Hit.opening(memory.record, MEMORY_CHARACTERS if fits else STANDING_CHARACTERS // len(memories))
        for memory in memories
    ]


def _deduplicate(hits: list[Hit]) -> list[Hit]:
    return list({hit.record.pk: hit for hit in hits}.values())


def _list_recent_turns(reply: Reply) -> dict[Message, Reference]:
    """The question and the turns before it. They leave room for what is recalled, where any left out can be found."""
    question = reply.question
    if (characters := RECENT_CHARACTERS - len(question.body)) < 0:
        raise AppError(_("The message is saved, but a reply reads at most 20,000 characters. Send a shorter one."))
    messages, _has_more = take_latest(
        list_unreplaced_messages(question.session).filter(record__position__lte=question.position), RECENT_MESSAGES
    )
    *earlier, asked = (_turn_reference(reply, number, message) for number, message in enumerate(messages, 1))
    room = fitting.count_room_left(asked, reply.instructions, model_settings.get_window(reply.job.options))
    earlier = fitting.fit_recent_turns(earlier, characters, fitting.count_characters)
    earlier = fitting.fit_recent_turns(earlier, room * 2 // 3, fitting.count_tokens)
    return {messages[turn.number - 1]: turn for turn in (*earlier, asked)}

"""Keeps the index in step with the records. Callers hold the transaction, so both commit together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from django.db.models import F, QuerySet

from spaces.db import bulk, postings, sql
from spaces.lib.outline import Outline, format_lines
from spaces.lib.sentences import split
from spaces.lib.spans import Span
from spaces.models import Partition, Passage, Record, Thread
from spaces.models.index import SLOTS_PER_THREAD
from spaces.search.index import analysis

PASSAGE_SIZE = 1_200
SPLIT_KINDS = (Record.Kind.SOURCE, Record.Kind.MESSAGE, Record.Kind.ANSWER)
_LAST_SLOT = "SELECT max(slot) FROM spaces_passage WHERE slot >= %(first)s AND slot < %(stop)s"


def split_record(record: Record, sections: Sequence[Mapping[str, Any]] | None = None) -> list[Span]:
    """The parts of a record that are indexed. In a saved conversation, the assistant's turns are not.

    `sections` are those of a record that is not saved yet.
    """
    version = record.current
    if record.kind == Record.Kind.DELETED or (record.kind in SPLIT_KINDS and not record.is_live):
        return []  # A file's old texts, and Xingxi's own replies, would only crowd the index.
    if record.kind not in SPLIT_KINDS:
        return [(0, len(version.body))]
    return [
        span
        for section in sections or version.sections or [{"start": 0, "end": len(version.body)}]
        if section.get("role") != "assistant"
        for span in split(version.body, PASSAGE_SIZE, section["start"], section["end"])
    ]


def build_passages(record: Record, spans: Iterable[Span]) -> list[Passage]:
    """Analyse spans of a record. This needs no database, so it is done before the write lock is taken."""
    heading = analysis.analyse(record.current.title) if record.current.title else ""
    # A long text's aliases name the whole of it. They head its first passage alone, and add nothing to its length.
    name, keywords = (record.aliases, "") if record.kind in SPLIT_KINDS else ("", record.aliases)
    outline = Outline(record.current.body if record.kind == Record.Kind.SOURCE else "")
    passages = []
    for start, end in spans:
        words = analysis.analyse(f"{record.current.body[start:end]}\n{keywords}".rstrip())
        length = analysis.count_words(heading + words)
        above = outline.find_headings(start) if start else {}
        further = "\n".join(text for text in above.values() if text != record.current.title) if start else name
        own = heading + analysis.analyse(further) if further else heading
        place = {"record": record, "start": start, "end": end, "outline": format_lines(above)}
        passages.append(bulk.build(Passage, **place, length=length, heading=own, words=words))
    return passages


def add(passages: Sequence[Passage]) -> None:
    _assign_slots(passages)
    bulk.insert(passages)
    for partition, group in group_by_partition(passages):
        postings.add(partition.pk, _build_term_lists(group))
        _resize(partition, group, +1)


def _assign_slots(passages: Sequence[Passage]) -> None:
    last: dict[int, int] = {}
    for passage in passages:
        if passage.record.kind == Record.Kind.MESSAGE and not passage.slot and (thread_id := passage.record.thread_id):
            if thread_id not in last:
                first = thread_id * SLOTS_PER_THREAD
                last[thread_id] = sql.fetch(_LAST_SLOT, first=first, stop=first + SLOTS_PER_THREAD)[0][0] or first
            passage.slot = last[thread_id] = last[thread_id] + 1


def remove(passages: QuerySet[Passage]) -> None:
    for partition, group in group_by_partition(passages.select_related("record")):
        postings.remove(partition.pk, {passage.pk for passage in group}, _count_terms(group))
        _resize(partition, group, -1)
    passages.delete()


def refresh(record: Record) -> None:
    """Index a short record afresh. A source is left to `backlog`."""
    remove(record.passages.all())
    add(build_passages(record, split_record(record)))


def refresh_opening(record: Record) -> None:
    """Index a record's first passage afresh, in the same slot."""
    if old := record.passages.filter(start=0).first():
        [new] = build_passages(record, [(old.start, old.end)])
        new.slot = old.slot
        remove(record.passages.filter(pk=old.pk))
        add([new])


def group_by_partition(passages: Iterable[Passage]) -> Iterator[tuple[Partition, list[Passage]]]:
    groups = defaultdict(list)
    for passage in passages:
        groups[get_partition_key(passage.record)].append(passage)
    for (space_id, kind, private_to), group in groups.items():
        yield Partition._base_manager.get_or_create(space_id=space_id, kind=kind, private_to_id=private_to)[0], group


def get_partition_key(row: Record | Partition) -> tuple[int, str, int | None]:
    """What a record and its partition have in common."""
    return row.space_id, row.kind, row.private_to_id


def _build_term_lists(passages: list[Passage]) -> postings.TermLists:
    return postings.invert((passage.pk, analysis.index_terms(passage.heading + passage.words)) for passage in passages)


def _count_terms(passages: list[Passage]) -> Counter[str]:
    """Return how many of the passages hold each term."""
    return Counter(chain.from_iterable(analysis.index_terms(each.heading + each.words) for each in passages))


def _resize(partition: Partition, passages: list[Passage], sign: int) -> None:
    Partition.objects.filter(pk=partition.pk).update(
        passage_count=F("passage_count") + sign * len(passages),
        total_length=F("total_length") + sign * sum(passage.length for passage in passages),
    )


def renumber_slots(thread: Thread) -> None:
    """Let ranking find each message's neighbours again, after some were moved, rewritten or removed."""
    passages = Passage.objects.filter(record__thread=thread, record__kind=Record.Kind.MESSAGE)
    in_order = passages.order_by("record__position", "start").values_list("pk", "slot")
    rows = enumerate(in_order, thread.pk * SLOTS_PER_THREAD + 1)
    moved = [Passage(pk=pk, slot=slot) for slot, (pk, old_slot) in rows if slot != old_slot]
    Passage.objects.bulk_update(moved, ["slot"], batch_size=300)

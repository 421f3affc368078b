"""Invented text, and large spaces made of it."""

import random
from datetime import timedelta
from itertools import accumulate, product

from django.db import transaction
from django.utils import timezone

from chat.capture import imports
from knowledge.models import Memory, Relation, Source
from knowledge.sources import add_source
from spaces.lib.sentences import split_sentences
from spaces.models import Citation, Event
from spaces.text import records
from tests.support import make

rng = random.Random(0)
WORDS = ["".join(parts) for parts in product(["ka", "mo", "ri", "su", "te", "lo", "ba", "ne", "vi", "zu"], repeat=4)]
rng.shuffle(WORDS)
# A few words are common and most are rare, as in real text.
WEIGHTS = list(accumulate(1 / rank for rank in range(10, len(WORDS) + 10)))


def sentence(length):
    return " ".join(rng.choices(WORDS, cum_weights=WEIGHTS, k=length))


def passages(space):
    """The fields of citations without end: each a sentence of its own, fifty to a source."""
    while True:
        version = make.source(space, "".join(f"{sentence(4)}.\n" for _ in range(50))).record.current
        for start, end in split_sentences(version.body):
            yield {"version": version, "start": start, "end": end, "quote": version.body[start:end]}


def first_lines(notes, count):
    """The fields of `count` citations, spread evenly over some notes."""
    for number in range(count):
        version = notes[number * len(notes) // count].record.current
        line = version.body.partition("\n")[0]
        yield {"version": version, "start": 0, "end": len(line), "quote": line}


def neighbour_of(at, count):
    """Mostly another of the same topic, of 40, and now and then any."""
    return rng.randrange(count) if rng.random() < 0.04 else min(at // 40 * 40 + rng.randrange(40), count - 1)


def add_notes(space, count, links):
    titles, notes = [f"{sentence(1)} {number}" for number in range(count)], []
    with transaction.atomic():
        for at, title in enumerate(titles):
            linked = " ".join(f"[[{titles[neighbour_of(at, count)]}]]" for _ in range(links))
            body, origin = f"{sentence(14)}.\n{linked}", f"vault/{title}.md"
            notes.append(add_source(space, title, body, Source.Channel.FILE, origin=origin)[0])
    return notes


def add_memories(space, count, citing=()):
    cited, made = first_lines(citing, count) if citing else passages(space), []
    for first in range(0, count, 5_000):
        kinds = rng.choices(Memory.Kind.values, k=min(5_000, count - first))
        drafts = [records.draft(space, "memory", sentence(2), sentence(14), details={"kind": kind}) for kind in kinds]
        with transaction.atomic():
            records.save_all(drafts)
            drafts = [draft.record for draft in drafts]
            made += Memory.objects.bulk_create(
                Memory(record=draft, space=space, number=number, kind=kind, status="accepted", author="owner")
                for number, (draft, kind) in enumerate(zip(drafts, kinds, strict=True), 1_000 + first)
            )
            Citation.objects.bulk_create([Citation(owner=draft, **next(cited)) for draft in drafts])
            Event.objects.bulk_create(
                Event(space=space, version=d.current, kind="memory", action="confirmed") for d in drafts
            )
    return made


def add_relations(memories, count):
    """Most join memories of one topic, and a few reach across."""
    pairs = set()
    while len(pairs) < count:
        at = rng.randrange(len(memories))
        other = neighbour_of(at, len(memories))
        pairs |= {(at, other)} if at != other else set()
    drawn = {"space": memories[0].space, "label": "related_semantic", "origin": "drawn", "status": "accepted"}
    Relation.objects.bulk_create(Relation(source=memories[a], target=memories[b], **drawn) for a, b in sorted(pairs))


def add_messages(space, count):
    now = timezone.now()
    for first in range(0, count, 10_000):
        conversations = [
            imports.Conversation(
                f"c{at}",
                sentence(3),
                [imports.Turn(str(n), "user", sentence(10), now - timedelta(minutes=count - at)) for n in range(50)],
            )
            for at in range(first, min(first + 10_000, count), 50)
        ]
        imports.apply_plan(space, imports.plan(space, conversations, restore_deleted=False))

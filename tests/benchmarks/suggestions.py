"""Samples what `suggest` proposes from public users' turns, for someone to judge; or times it on a large space."""

import argparse
import hashlib
import random
import time
import tracemalloc
from datetime import UTC, datetime
from itertools import cycle, islice
from pathlib import Path

from tests.benchmarks import public
from tests.benchmarks.recall import store_chat
from tests.benchmarks.rig import set_up_django

HALVES = ("tuned", "held-out")
DAY = datetime(2025, 1, 1, tzinfo=UTC)


def conversations_in(path):
    """The users' turns of each conversation in LongMemEval, LoCoMo, MemDaily, or a file that `import` reads."""
    entries = public.load(path) if path.suffix == ".json" else None
    fields = entries[0] if isinstance(entries, list) else {}
    if "haystack_sessions" in fields:
        sessions = (session for entry in entries for session in entry["haystack_sessions"])
        return [[turn["content"][:12_000] for turn in each if turn["role"] == "user"] for each in sessions]
    if "conversation" in fields:
        parts = (part for entry in entries for part in entry["conversation"].values())
        return [[turn["text"] for turn in part] for part in parts if isinstance(part, list)]
    if "message_list" in fields:
        return [[turn["message"] for turn in entry["message_list"]] for entry in entries]
    return exported(path)


def exported(path):
    from spaces.services import create_space
    from xingxi.importing.inputs.files import on_disk
    from xingxi.importing.report import Options
    from xingxi.importing.run import Import

    Import(space := create_space(f"export {time.monotonic_ns()}"), Options()).run([on_disk(path)])
    return [
        list(thread.records.filter(kind="message").order_by("pk").values_list("current__body", flat=True))
        for thread in space.threads.order_by("pk")
    ]


def half_of(conversations, half):
    """Distinct conversations, each in the half that a hash of its first turn gives it."""
    distinct = {turns[0]: turns for each in conversations if (turns := [turn for turn in each if turn.strip()])}
    return [
        turns for first, turns in distinct.items() if HALVES[hashlib.sha256(first.encode()).digest()[0] % 2] == half
    ]


def space_with(name, conversations):
    from spaces.services import create_space

    histories = [(DAY, {f"{c}.{n}": turn for n, turn in enumerate(turns)}) for c, turns in enumerate(conversations)]
    store_chat(space := create_space(name), histories)
    return space


def every_proposal(space):
    """In the order in which an owner who rejects each would see them."""
    from knowledge import memories
    from knowledge.suggestions import suggest

    while made := suggest(space):
        yield from map(memories.archive, made)


def print_sample(conversations, size):
    proposals = list(enumerate(every_proposal(space_with("sample", conversations)), 1))
    for place, memory in sorted(random.Random(0).sample(proposals, min(size, len(proposals)))):
        cited = memory.record.citations.get()
        before = cited.version.body[max(cited.start - 80, 0) : cited.start]
        print(place, memory.kind, repr(f"{before}⟦{cited.quote}⟧{cited.version.body[cited.end : cited.end + 40]}"))
    print(f"{len(proposals)} proposals from {sum(map(len, conversations)):,} turns")


def print_cost(conversations, messages):
    from knowledge import memories
    from knowledge.suggestions import suggest

    turns = list(islice(cycle(turn for each in conversations for turn in each), messages))
    space = space_with("large", [turns[first : first + 10] for first in range(0, messages, 10)])
    started = time.process_time()
    made = suggest(space)
    seconds = time.process_time() - started
    for memory in made:
        memories.archive(memory)
    tracemalloc.start()  # It slows a run, so it watches a second one.
    suggest(space)
    print(f"{messages:,} messages: {seconds:.1f} s of CPU, {tracemalloc.get_traced_memory()[1] / 2**20:.1f} MB at most")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--size", type=int, default=100, help="how many proposals to print")
    parser.add_argument("--messages", type=int, help="time one run on this many, repeating the turns as needed")
    options = parser.parse_args()
    set_up_django()
    conversations = half_of([each for path in options.files for each in conversations_in(path)], options.half)
    if options.messages:
        print_cost(conversations, options.messages)
    else:
        print_sample(conversations, options.size)


if __name__ == "__main__":
    main()

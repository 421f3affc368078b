"""Importing and syncing notes by the command, beside the same texts as messages and a command that does nothing.

Each note links to another. Times are of the processor, so other work on the machine disturbs them little.
"""

import json
import random
import resource
import sys

from tests.benchmarks.rig import scratch_installation

WORDS = [f"word{number}" for number in range(20_000)]
CONVERSATION_LENGTH = 50


def make_texts(count):
    rng = random.Random(0)
    return [f"{' '.join(rng.choices(WORDS, k=20))} [[note {rng.randrange(count)}]]" for _note in range(count)]


def write_vault(folder, texts):
    folder.mkdir()
    for number, text in enumerate(texts):
        (folder / f"note {number}.md").write_text(text, "utf-8")
    return folder


def write_export(file, texts):
    messages = [
        {"uuid": str(number), "sender": "human", "text": text, "created_at": "2026-01-01T00:00:00Z"}
        for number, text in enumerate(texts)
    ]
    conversations = [
        {"uuid": str(first), "name": f"#{first}", "chat_messages": messages[first : first + CONVERSATION_LENGTH]}
        for first in range(0, len(messages), CONVERSATION_LENGTH)
    ]
    file.write_text(json.dumps(conversations), "utf-8")
    return file


def time_command(installation, *arguments):
    """Return the processor's seconds for a command, and what it printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = installation.run(*arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, result


def measure(count):
    """Print the times for one size, and return those of the import and the sync."""
    installation = scratch_installation()
    texts = make_texts(count)
    vault = write_vault(installation.folder.parent / "vault", texts)
    export = write_export(installation.folder.parent / "conversations.json", texts)
    for name in ("Chat", "Notes"):
        installation.run("space", "create", name)
    idle, _spaces = time_command(installation, "space", "list")
    messages, chat = time_command(installation, "import", export, "--space", "Chat")
    notes, first = time_command(installation, "import", vault, "--space", "Notes", "--sync")
    sync, second = time_command(installation, "import", vault, "--space", "Notes", "--sync")
    assert chat["messages"] == first["sources"] == second["unchanged"] == count
    print(f"{count:,} notes: import {notes:.1f} s ({notes / messages:.1f}x the same texts as messages)")
    print(f"{count:,} notes: unchanged sync {sync:.1f} s ({sync / idle:.1f}x an idle command)")
    return notes, sync


def main(few=2_000, many=20_000):
    few_import, few_sync = measure(few)
    many_import, many_sync = measure(many)
    print(f"{many / few:.0f}x the notes: import {many_import / few_import:.1f}x, sync {many_sync / few_sync:.1f}x")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

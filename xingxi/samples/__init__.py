"""The two sample spaces of a first start. All of their content is invented."""

import locale
import os
import tomllib
from importlib.resources import files
from typing import Any

from django.utils import translation

from knowledge import memories, relations
from knowledge.memories import Wording
from knowledge.models import Memory, Source
from knowledge.sources import add_source
from spaces.models import Space
from spaces.quotes import QuoteFinder
from spaces.services import create_space

Data = dict[str, Any]


def machine_language() -> str:
    named = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    language = next(filter(None, named), None) or locale.getlocale()[0] or ""
    return "zh-hans" if language.lower().startswith(("zh", "chinese")) else "en"


def create_samples() -> None:
    language = machine_language()
    with translation.override(language):
        for data in tomllib.loads((files(__name__) / f"{language}.toml").read_text("utf-8"))["space"]:
            fill(create_space(data["name"], data["kind"], data["description"], is_sample=True), data)


def fill(space: Space, data: Data) -> None:
    made = {memory.title: memory for source in data["source"] for memory in add_memories(space, source)}
    for source, label, target in data["relations"]:
        relations.draw(made[source], made[target], label)


def add_memories(space: Space, data: Data) -> list[Memory]:
    """A note is its memories' quotes, a paragraph each. A memory is [kind, title, quote, body?]."""
    rows = [*data["memories"], *data.get("pending", [])]
    text = "\n\n".join([data["opening"], *(row[2] for row in rows)])
    finder = QuoteFinder(add_source(space, data["title"], text, Source.Channel.PASTE)[0].record.current)
    made = []
    for row in rows:
        is_pending = row not in data["memories"]
        author = Memory.Author.AGENT if is_pending else Memory.Author.OWNER
        memory = memories.propose(space, Wording(row[1], row[-1], row[0]), [finder.find(row[2])], author)
        made.append(memory if is_pending else memories.accept(memory))
    return made

"""Whether a coding agent is given the memories that its prompt needs, also when there are too many for the brief."""

import argparse
import json
import random
from pathlib import Path
from statistics import mean
from uuid import uuid4

from tests.benchmarks.rig import set_up_django

KINDS = ("rule", "decision", "experience", "workflow", "preference", "concept")


def list_filler(histories):
    """Sentences that developers typed, which have the words of coding work and bear on none of the prompts."""
    from spaces.lib.sentences import split_sentences

    texts = [prompt["text"] for each in histories for session in each["sessions"] for prompt in session["prompts"]]
    sentences = {text[start:end] for text in texts if len(text) < 1_500 for start, end in split_sentences(text)}
    return sorted(each for each in sentences if 60 <= len(each.encode()) <= 300)


def fill_space(project, filler, size):
    """A space with a project's memories at random places among others, and the key of each of its own by record."""
    from spaces.services import create_space
    from tests.support import make

    rng = random.Random(0)
    others = [{"body": each, "title": each[:40], "kind": rng.choice(KINDS)} for each in filler]
    wanted = [*project["memories"], *rng.sample(others, max(size - len(project["memories"]), 0))]
    space, keys = create_space(str(uuid4())), {}
    for each in rng.sample(wanted, len(wanted)):
        memory = make.rule(space, each["body"], each["title"], each["kind"], project["repository"])
        keys[memory.pk] = each.get("key", memory.pk)
    return space, keys


def list_given(space, keys, repository, event, prompt=""):
    """The memories that a new session's first event is given whole, and those that it is given by title."""
    from tests.support import make

    make.hook(space, event, prompt, session=str(uuid4()), folder=repository, captures=False)
    added = list(space.hook_events.latest("pk").additions.values_list("version__record", "reason"))
    return [{keys[key] for key, reason in added if (reason == "title") == is_title} for is_title in (False, True)]


def measure(project, space, keys):
    briefed, titled = list_given(space, keys, project["repository"], "SessionStart")
    for prompt in project["prompts"]:
        given, _none = list_given(space, keys, project["repository"], "UserPromptSubmit", prompt["text"])
        if needs := set(prompt["needs"]):
            yield "whole, by the brief or the prompt", needs <= given | briefed
            yield "whole or by title", needs <= given | briefed | titled
            yield "by the prompt alone", bool(needs & given)
        else:
            yield "memories for a prompt that needs none", len(given)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path, help="repositories, each with memories and the prompts that need them")
    parser.add_argument("histories", type=Path, help="developers' sessions, whose sentences become the other memories")
    parser.add_argument("--sizes", type=int, nargs="+", default=[20, 500])
    parser.add_argument("--semantic", action="store_true")
    options = parser.parse_args()
    set_up_django()
    from spaces.search.embeddings import indexer

    filler = list_filler(json.loads(options.histories.read_bytes()))
    if options.semantic:
        indexer.enable()
    for size in options.sizes:
        figures = {}
        for project in json.loads(options.projects.read_bytes()):
            space, keys = fill_space(project, filler, size)
            if options.semantic:
                list(indexer.embed_all())
            for name, value in measure(project, space, keys):
                figures.setdefault(name, []).append(value)
        print(f"{size} memories:", "; ".join(f"{name} {mean(values):.2f}" for name, values in figures.items()))


if __name__ == "__main__":
    main()

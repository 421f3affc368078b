"""What becomes of a prompt that reverses a confirmed memory, repeats one, states a new rule, or only sets a task."""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path
from uuid import uuid4

from tests.benchmarks.delivery import fill_space
from tests.benchmarks.rig import set_up_django


def judge(space, keys, repository, prompt):
    """Send a prompt in a session of its own, and name what Xingxi did with it."""
    from tests.support import make

    def name(record_id):
        return "its memory" if keys.get(record_id) == prompt.get("key") else "another memory"

    session = {"session": str(uuid4()), "folder": repository}
    make.hook(space, "SessionStart", **session)
    output = make.hook_output(space, "UserPromptSubmit", prompt["text"], **session)
    if change := space.changes.first():
        return f"a change of {name(change.target.record_id)}"
    if offer := space.offers.exclude(rival=None).first():
        return f"a proposal that can replace {name(offer.rival.record_id)}"
    if usage := space.usages.filter(not_followed__gt=0).first():
        return f"{name(usage.pk)} was not followed"
    if space.memories.filter(status="pending").exists():
        return "a proposal"
    return "the agent is asked" if "`remember`" in json.dumps(output) else "nothing"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path, help="repositories, each with memories and labelled later prompts")
    parser.add_argument("--semantic", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="print each prompt's outcome")
    options = parser.parse_args()
    set_up_django()
    from django.db import transaction

    from spaces.search.embeddings import indexer

    if options.semantic:
        indexer.enable()
    outcomes = defaultdict(Counter)
    for project in json.loads(options.projects.read_bytes()):
        project["memories"] = [{"title": each["body"][:40], "kind": "rule"} | each for each in project["memories"]]
        space, keys = fill_space(project, [], 0)
        if options.semantic:
            list(indexer.embed_all())
        for prompt in project["prompts"]:
            with transaction.atomic():
                outcome = judge(space, keys, project["repository"], prompt)
                transaction.set_rollback(True)
            outcomes[relation := prompt.get("relation", "task")][outcome] += 1
            if options.verbose:
                print(f"{relation}: {outcome}: {prompt['text']!r}")
    for relation, counts in sorted(outcomes.items()):
        print(f"{relation}, {counts.total()}:", "; ".join(f"{name} {count}" for name, count in sorted(counts.items())))


if __name__ == "__main__":
    main()

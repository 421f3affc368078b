"""Lists the topics found in a sample of LoCoMo's or LongMemEval's turns, or with --all every turn, for labelling."""

import argparse
import json
import random
from datetime import date
from pathlib import Path

from tests.benchmarks.rig import set_up_django

TODAY = date(2026, 3, 4)


def list_turns(value):
    if isinstance(value, dict):
        is_users = "speaker" in value or value.get("role") == "user"
        yield from [value.get("text") or value["content"]] if is_users else list_turns(list(value.values()))
    elif isinstance(value, list):
        for each in value:
            yield from list_turns(each)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("first", type=int, help="of the turns, in one fixed shuffle")
    parser.add_argument("count", type=int)
    parser.add_argument("--all", action="store_true")
    options = parser.parse_args()
    set_up_django()
    from chat.topics.finding import read_sentences

    turns = list(dict.fromkeys(list_turns(json.loads(options.file.read_text("utf-8")))))
    random.Random(0).shuffle(turns)
    for number, turn in list(enumerate(turns))[options.first : options.first + options.count]:
        found = [each for each in read_sentences(turn, TODAY) if each.is_topic]
        for each in found:
            print(number, "TOPIC", each.day or "", turn[slice(*each.span)])
        if options.all and not found:
            print(number, " ".join(turn.split()))


if __name__ == "__main__":
    main()

"""Reads the public sets. A case is the histories of one space, and questions with the ids that answer them."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path


def load(path):
    return json.loads(Path(path).read_bytes())


def locomo(path):
    for dialogue in load(path):
        log, histories = dialogue["conversation"], []
        for name in filter(re.compile(r"session_\d+$").match, log):
            day = datetime.strptime(log[name + "_date_time"] + " +0000", "%I:%M %p on %d %B, %Y %z")
            histories.append((day, {turn["dia_id"]: locomo_line(turn) for turn in log[name]}))
        ids = {key for _day, turns in histories for key in turns}
        # The fifth category is adversarial, and has no answer to find.
        asked = [
            (qa["question"], ids.intersection(re.findall(r"D\d+:\d+", str(qa["evidence"]))))
            for qa in dialogue["qa"]
            if qa["category"] < 5
        ]
        yield histories, [pair for pair in asked if pair[1]]


def locomo_line(turn):
    caption = turn.get("blip_caption")
    return "{speaker}: {text}".format_map(turn) + (f" [photo: {caption}]" if caption else "")


def longmemeval(path):
    for entry in load(path):
        histories, answers = [], set()
        for stamp, turns in zip(entry["haystack_dates"], entry["haystack_sessions"], strict=True):
            own = {f"{len(histories)}.{n}": turn for n, turn in enumerate(turns) if turn["role"] == "user"}
            answers.update(key for key, turn in own.items() if turn.get("has_answer"))
            day = datetime(*map(int, re.findall(r"\d+", stamp)), tzinfo=UTC)
            histories.append((day, {key: turn["content"][:12_000] for key, turn in own.items()}))
        if answers:
            yield histories, [(entry["question"], answers)]


def cmrc(path):
    """Its title, its text and its questions, for each paragraph."""
    return [
        (article["title"], paragraph["context"], [qa["question"] for qa in paragraph["qas"]])
        for article in load(path)["data"]
        for paragraph in article["paragraphs"]
    ]

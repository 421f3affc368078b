"""Lists what masking takes out of some files, and times it. Give it text that holds no real credential.

usage: python -m tests.benchmarks.masking FILE...
"""

import json
import sys
import time
from pathlib import Path

from spaces.lib.credentials import find_spans


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings_in(inner)


def texts_in(path):
    text = path.read_text("utf-8")
    return strings_in(json.loads(text)) if path.suffix == ".json" else [text]


def main(paths):
    texts = list(dict.fromkeys(text for path in paths for text in texts_in(path)))
    started = time.process_time()
    found = [(text, start, end) for text in texts for start, end in find_spans(text)]
    seconds = time.process_time() - started
    for text, start, end in found:
        print(repr(f"{text[max(0, start - 50) : start]}⟦{text[start:end][:80]}⟧{text[end : end + 25]}"))
    print(f"{len(found)} masks in {len(texts):,} texts of {sum(map(len, texts)):,} characters, in {seconds:.1f} s")


if __name__ == "__main__":
    main(map(Path, sys.argv[1:]))

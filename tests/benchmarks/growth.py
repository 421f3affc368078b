"""The pages and the hook from a real `serve`, with many notes and pending items, beside a tenth as many."""

import argparse
import json
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from statistics import median
from uuid import uuid4

import httpx

from tests.benchmarks.notes import make_texts, write_vault
from tests.benchmarks.rig import milliseconds, scratch_installation, set_up_django

ROUNDS = 21
PAGES = ["library/", "timeline/", "workshop/", "chat/", "review/", "review/?group=source", "changes/", "agents/"]
PAGES += ["search/?q=word7", "map/", "map/outline/", "map/data/", "map/list/"]


def add_pending(folder, count):
    """Runs in a process of its own, since Django is set up for one data folder."""
    set_up_django(XINGXI_DATA_DIR=str(folder))
    from knowledge.models import Source
    from spaces.models import Space
    from tests.benchmarks import filler

    space = Space.objects.get()
    filler.add_memories(space, count, citing=list(Source.objects.select_related("record__current")))
    space.memories.update(status="pending")
    space.records.filter(kind="memory").update(is_live=False)
    return [str(each) for each in space.memories.values_list("record__uuid", flat=True)[:ROUNDS]]


class Served:
    def __init__(self, notes, pending, stack):
        self.installation = installation = scratch_installation(XINGXI_BACKGROUND="1")
        self.space = installation.run("space", "create", "Vault")["id"]
        installation.run("import", write_vault(installation.folder.parent / "vault", make_texts(notes)))
        with ProcessPoolExecutor(1) as process:
            self.items = process.submit(add_pending, installation.folder, pending).result()
        server = stack.enter_context(installation.serve())
        self.browser = httpx.Client(base_url=f"{server.url}/s/{self.space}/", trust_env=False, timeout=120)
        self.browser.get(server.sign_in_link)

    def load(self, page):
        return self.browser.get(page).raise_for_status()

    def place_stars(self):
        while "isPlacing" in self.load("map/data/").json():
            time.sleep(0.1)

    def open_card(self):
        self.load(f"review/card/?group=source&item={self.items[-1]}")

    def decide(self):
        token = next(value for name, value in self.browser.cookies.items() if "csrf" in name)
        headers = {"Prefer": "return=minimal", "X-CSRFToken": token}
        choice = {"id": self.items.pop(), "accept": 1}
        self.browser.post("review/decide/", data=choice, headers=headers).raise_for_status()

    def send_hook(self, name):
        event = {"hook_event_name": name, "session_id": str(uuid4()), "cwd": str(self.installation.home)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        hook = self.installation.start("hook", "claude-code", "--space", self.space, **pipes)
        hook.communicate(json.dumps(event | {"prompt": "Why does word7 fail after word12?"}))


def compare(name, pair, step, *arguments, rounds=ROUNDS):
    times = [[milliseconds(step, each, *arguments) for each in pair] for _round in range(rounds)]
    small, large = map(median, zip(*times, strict=True))
    print(f"{name:22} {small:7.1f} ms with a tenth, {large:7.1f} ms with all ({large / small:.2f}x)", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=20_000)
    parser.add_argument("--pending", type=int, default=10_000)
    options = parser.parse_args()
    with ExitStack() as stack:
        pair = [Served(options.notes // share, options.pending // share, stack) for share in (10, 1)]
        compare("placing the stars", pair, Served.place_stars, rounds=1)
        for page in PAGES:
            compare(page, pair, Served.load, page)
        compare("a card", pair, Served.open_card)
        compare("a decision", pair, Served.decide)
        for event in ("SessionStart", "UserPromptSubmit"):
            compare(event, pair, Served.send_hook, event)


if __name__ == "__main__":
    main()

"""How long an agent's append waits while bulk work runs, against the time that the work takes.

usage: python -m tests.benchmarks.lock cmrc2018_dev.json
"""

import json
import os
import random
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks.rig import milliseconds, set_up_django, wire_to
from tests.support.model_server import model_server

SHARE, FLOOR_SECONDS = 0.15, 0.3


def chinese(path):
    """Gives text of any length, made of the articles' clauses in a random order."""
    articles = json.loads(Path(path).read_bytes())["data"]
    clauses = [c for a in articles for p in a["paragraphs"] for c in re.findall("[^，。]+[，。]", p["context"])]
    rng = random.Random(1)
    return lambda length: "".join(rng.choices(clauses, k=length // 8))[:length]


def measure(call, name, work):
    session, finished = call("session_create", spaceId="Agent")["id"], threading.Event()

    def append_until_finished():
        waits = []
        while not waits or not finished.wait(0.02):
            message = {"spaceId": "Agent", "sessionId": session, "role": "user", "clientId": str(len(waits))}
            waits.append(milliseconds(call, "session_append", body="One more turn", **message) / 1000)
        return waits

    with ThreadPoolExecutor(1) as thread:
        appending = thread.submit(append_until_finished)
        try:
            seconds = milliseconds(work) / 1000
        finally:
            finished.set()
    worst = max(appending.result())
    verdict = "ok" if worst < max(SHARE * seconds, FLOOR_SECONDS) else "OVER"
    print(f"{name}: {seconds:.1f} s; worst wait {worst:.2f} s, {worst / seconds:.0%}: {verdict}", flush=True)


def main(path):
    installation, text = set_up_django(), chinese(path)
    from chat import sessions
    from knowledge import sources
    from spaces import services
    from tests.support import make
    from tests.support.installation import execute
    from tests.xingxi.importing.exports import gpt_chat

    services.create_space("Agent")
    space, database = services.create_space("Bulk"), installation.folder / "xingxi.sqlite"
    for number in range(800):
        make.pending(space, f"{number} {text(60)}")
    export = installation.folder / "conversations.json"
    export.write_text(json.dumps([gpt_chat(*(text(600) for _ in range(4_000)))]))
    long_text = text(2_000_000)

    def run(*words):
        return lambda: installation.run(*words, "--space", "Bulk")

    with wire_to(installation) as call, model_server() as model:
        os.environ |= {"XINGXI_MODEL_URL": model.url, "XINGXI_MODEL_CONTEXT": "262144"}
        measure(call, "review accept --all, 800 items", run("review", "accept", "--all"))
        measure(call, "import a conversation of 4,000 turns", run("import", export))
        measure(call, "add a source of 2,000,000 characters", lambda: make.source(space, long_text, "Long"))
        conversation = sessions.list_sessions(space).get()
        measure(call, "reply to 2,000 characters", lambda: make.reply(space, text(2_000)))
        measure(call, "reindex", run("reindex"))
        for partition in space.partitions.all():
            execute(database, f"DELETE FROM search_term WHERE partition_id = {partition.pk}")
        measure(call, "reindex with all terms lost", run("reindex"))
        measure(call, "delete the conversation", lambda: sessions.delete_session(conversation))
        measure(call, "delete the source", lambda: sources.delete_source(space.sources.get(length=len(long_text))))
        make.source(space, long_text, "Again")
        measure(call, "delete the space", lambda: services.delete_space(space, space.name))
    assert installation.run("doctor")["ok"]


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Each trial does one kind of work, has it killed, and checks what is left. It returns whether it was killed."""

import json
import re
import subprocess
import threading
import time
from contextlib import suppress

import httpx

from tests.benchmarks.rig import wire_to
from tests.support.installation import Installation
from tests.xingxi.importing.exports import gpt_chat

LIVE_NOTES = """SELECT origin, body, uuid FROM knowledge_source AS source
                JOIN spaces_record AS record ON record.id = source.record_id
                JOIN spaces_version AS version ON version.id = record.current_id
                WHERE is_live AND origin LIKE '%/vault/%'"""
COMPILED_BEACONS = """SELECT (SELECT count(*) FROM spaces_citation WHERE version_id = version.id)
                      FROM knowledge_compiledrange JOIN spaces_version AS version USING (record_id)
                      WHERE body LIKE 'Beacon %'"""


def append(soak):
    said = {"role": "user", "body": "潮汐 tide " * 20}
    return soak.kill_agent(lambda call, n: call("session_append", sessionId=soak.sessions[-1], clientId=n, **said))


def reply(soak):
    return soak.kill_agent(lambda call, n: call("chat_reply", sessionId=soak.sessions[-1], body="Hi", clientId=n))


def job(soak):
    def compile_one(call, number):
        source = call("wiki_ingest", title=number, body="Tides turn.")
        soak.model.offers({"title": number, "body": number, "kind": "rule", "quotes": ["Tides turn."]})
        call("wiki_compile", sourceId=source["id"])
        time.sleep(0.15)
        return source

    return soak.kill_agent(compile_one)


def compilation(soak):
    """By an agent. A part that counts as done has each of its claims, once."""

    def compile_one(call, number):
        source = call("wiki_ingest", title=number, body=f"Beacon {number} is lit.")
        part = call("compile_next")
        quotes = re.findall(r"Beacon \d+ is lit\.", part["text"])
        claims = [{"title": each[:-1], "body": f"Lit: {each}", "kind": "concept", "quotes": [each]} for each in quotes]
        results = call("compile_submit", partId=part["partId"], memories=claims)["results"]
        assert {each["status"] for each in results} == {"proposed"}
        return source

    soak.kill_agent(compile_one)
    assert set(soak.query(COMPILED_BEACONS)) <= {(1,)}
    return True


def confirmation(soak):
    with wire_to(soak.installation) as call:
        for _ in range(40):
            call("memory_submit", facts=[{"type": "action", "text": f"step{next(soak.numbers)}"}])
    return soak.kill_command("review", "accept", "--all")


def send(soak, session, event, *, may_kill=False):
    (file := soak.scratch / "event.json").write_text(json.dumps({"session_id": session, "cwd": "/shop", **event}))
    with file.open() as stdin:
        if may_kill:
            return soak.kill_command("hook", "claude-code", stdin=stdin, earliest=0.75)
        assert soak.installation.start("hook", "claude-code", stdin=stdin, stdout=subprocess.DEVNULL).wait() == 0
    return False


def spool(soak):
    """Turns that met a locked database arrive once and in order, though the hook that delivers them is killed."""
    name = f"spool{next(soak.numbers)}"
    turns = [f"{name} says {number}." for number in range(4)]
    prompts = [{"hook_event_name": "UserPromptSubmit", "prompt": each} for each in turns]
    with soak.installation.holding_the_lock():
        for prompt in prompts[:2]:
            send(soak, name, prompt)
    was_killed = send(soak, name, prompts[2], may_kill=True)
    send(soak, name, prompts[3])
    stored = (
        f"SELECT body FROM spaces_version JOIN chat_message USING (record_id) WHERE body LIKE '{name} %' ORDER BY id"
    )
    assert [body for (body,) in soak.query(stored)] in (turns, [*turns[:2], turns[3]] if was_killed else turns)
    return was_killed


def hook(soak):
    """A prompt is stored with its event or not at all, and the session's next hook works."""
    name = f"hook{next(soak.numbers)}"
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": f"{name} asks: from now on, always check the 潮汐 tide."}
    was_killed = send(soak, name, prompt, may_kill=True)
    assert soak.count_texts(f"{name} asks%") >= (not was_killed)
    answer = {"hook_event_name": "Stop", "last_assistant_message": f"{name} answers."}
    send(soak, name, answer)
    assert soak.count_texts(f"{name} answers.") == 1
    unlogged = f"""SELECT 1 FROM chat_message JOIN spaces_version USING (record_id) WHERE body LIKE '{name} %'
                   AND record_id NOT IN (SELECT message_id FROM spaces_hookevent WHERE message_id IS NOT NULL)"""
    assert soak.query(unlogged) == []
    return was_killed


def importing(soak):
    name, export = f"import{next(soak.numbers)}", soak.scratch / "export.json"
    export.write_text(json.dumps([gpt_chat(*[f"{name} {n}" for n in range(50)], key=f"{name}.{c}") for c in range(20)]))
    was_killed = soak.kill_command("import", export)
    soak.installation.run("import", export)
    assert soak.count_texts(f"{name} %") == 1000
    return was_killed


def sync(soak):
    """After a second run, search holds just the folder's notes, and one that has only moved is the same source."""
    (vault := soak.scratch / "vault").mkdir(exist_ok=True)
    before = {origin: uuid for origin, _body, uuid in soak.query(LIVE_NOTES)}
    notes = soak.rng.sample(sorted(vault.rglob("*.md")), min(len(before), 24))
    (partition := vault / f"partition{next(soak.numbers)}").mkdir()
    moved = {str(note.rename(partition / note.name)): before[str(note)] for note in notes[:8]}
    for note in notes[8:16]:
        note.unlink()
    for note in [*notes[16:], *(partition / f"{next(soak.numbers)}.md" for _ in range(12 if notes else 30))]:
        note.write_text(" ".join(f"word{soak.rng.randrange(10**6)}" for _ in range(40)))
    was_killed = soak.kill_command("import", vault, "--sync")
    soak.installation.run("import", vault, "--sync")
    live = soak.query(LIVE_NOTES)
    assert sorted(row[:2] for row in live) == sorted((str(note), note.read_text()) for note in vault.rglob("*.md"))
    assert moved.items() <= {origin: uuid for origin, _body, uuid in live}.items()
    return was_killed


def deletion(soak):
    """What a kill leaves is deleted in the next trial. What was acknowledged leaves no word behind."""
    if len(soak.doomed) < 3:
        doom(soak)
    with soak.pages() as (client, process), suppress(httpx.TransportError):
        threading.Timer(soak.rng.uniform(0.02, 1.5), process.kill).start()
        delete_doomed(soak, client)
    return bool(soak.doomed)


def doom(soak):
    """Stores a conversation and a source, both long enough to go in batches, and a memory that quotes the source."""
    said, noted, claimed = (f"doomed{next(soak.numbers)}x" for _ in range(3))
    with wire_to(soak.installation) as call:
        session = call("session_create")["id"]
        for number in map(str, range(12)):
            call("session_append", sessionId=session, role="user", body=f"{said} {number}. " * 1_000, clientId=number)
        source = call("wiki_ingest", title="Doomed", body=f"Keep this. {f'{noted} 潮汐. ' * 3_000}")["id"]
        evidence = [{"sourceId": source, "quote": "Keep this."}]
        memory = call("memory_propose", title=claimed, body=claimed, kind="concept", evidence=evidence)["id"]
    # Left waiting, it would rightly stop `review accept --all` once a kill had taken its source but not it.
    soak.installation.run("review", "reject", memory)
    soak.doomed += [(f"chat/{session}", said), (f"sources/{source}", noted), (f"memories/{memory}", claimed)]


def delete_doomed(soak, client):
    while soak.doomed:
        path, word = soak.doomed[0]
        assert client.post(f"{path}/delete/").status_code in (302, 404)
        assert not soak.count_texts(f"%{word}%")
        assert not soak.query(f"SELECT 1 FROM search_term WHERE term = '{word}'")
        del soak.doomed[0]


def backup(soak):
    was_killed = soak.kill_command("backup")
    for path in (soak.installation.folder / "backups").glob("*.zip"):
        soak.installation.run("backup", "verify", path)
        path.unlink()
    return was_killed


def first_start(soak):
    fresh = Installation(soak.scratch / f"fresh{next(soak.numbers)}", XINGXI_NO_SEED="")
    was_killed = soak.kill_command("space", "list", installation=fresh)
    assert len(fresh.run("space", "list")["spaces"]) == 2
    return was_killed


TRIALS = [append, confirmation, importing, job, reply, hook, spool, compilation, sync, deletion, backup, first_start]

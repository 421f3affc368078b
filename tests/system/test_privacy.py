import json
import zipfile

import httpx
import pytest

from chat import sessions
from chat.transcripts import save_as_source
from knowledge import sources
from spaces import services
from tests.benchmarks.rig import wire_to
from tests.support import make
from tests.support.installation import ROOT
from tests.support.traces import tables_holding
from tests.support.world import furnish
from tests.xingxi.importing.exports import gpt_chat
from tests.xingxi.importing.helpers import import_files
from xingxi.transfer.wiki.export import build_files

MODEL_KEY = "sk-made-up-for-the-privacy-trial"
LOCAL_KEY = "lm-made-up-for-the-privacy-trial"
# Python imports this at start, in every process of the trial.
SPY = """
import sys
def note(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        with open(__file__ + ".log", "a") as log:
            print(arguments[:2] if event.startswith("socket.get") else arguments[1], file=log)
sys.addaudithook(note)
"""


@pytest.mark.django_db(transaction=True)
def test_a_deleted_conversation_leaves_only_what_the_dialog_listed(space, model):
    import_files(space, {"c.json": [gpt_chat(*["zqx 蘅芜 said"] * 70) | {"title": "zqx"}]})
    message = sessions.list_space_messages(space).first()
    make.summary(message, "zqx in brief")
    make.change(make.memory(space, "Port 80"), "zqx instead", evidence=message)
    make.change(sessions.list_space_messages(space).last(), "Something else")
    make.reply(space, "What was said, in brief, about the port?")
    make.reply(space, "Go on", message.session)
    assert "zqx" in json.dumps(model.requests[0])
    saved = save_as_source(message.session)
    sessions.delete_session(message.session)
    assert [name for name, text in build_files(space, conversations=True) if "zqx" in text] == [
        "sources/zqx.md",
        "index.md",
    ]
    sources.delete_source(saved)
    assert tables_holding("zqx") == tables_holding("蘅") == []


def test_a_deleted_space_leaves_nothing(space, outsider):
    furnish(space, "zqx")
    make.call(space, "memory_recall", task="zqx")
    services.delete_space(space, space.name)
    assert tables_holding("zqx") == []


def test_a_whole_run_connects_only_to_the_model_and_leaks_no_secret(model, installation, tmp_path, capfd):
    (tmp_path / "sitecustomize.py").write_text(SPY)
    installation.env |= {"PYTHONPATH": str(tmp_path), "XINGXI_NO_SEED": ""}
    space = installation.run("space", "create", "Work")["id"]
    agent_key = installation.run("key", "create")["key"]
    installation.run("import", ROOT / "tests/fixtures/notes")
    with (
        installation.serve() as server,
        wire_to(installation) as call,
        httpx.Client(trust_env=False, timeout=60) as web,
    ):
        token = server.sign_in_link.partition("=")[2]
        web.get(server.sign_in_link)
        web.headers["Authorization"], base = f"Bearer {token}", f"{server.url}/s/{space}"
        model.key = LOCAL_KEY
        choice = {"provider": "deepseek", "key": MODEL_KEY, "local_url": model.url, "local_key": LOCAL_KEY}
        seen = [web.post(f"{base}/workshop/model/", data=choice, follow_redirects=True).content]
        session = call("session_create")["id"]
        call("chat_reply", sessionId=session, body="When does the gate open?", clientId="1")
        source = call("source_search", query="gate")["passages"][0]["sourceId"]
        for job in (call("wiki_compile", sourceId=source), call("summary_build", sessionId=session)):
            make.eventually(lambda job=job: call("job_status", jobId=job["id"])["status"] not in ("queued", "running"))
        call("memory_submit", facts=[{"type": "rule", "text": "Mind the gate"}])
        installation.run("review", "accept", "--all")
        web.post(
            f"{server.url}/memory/recall", json={"task": "gate"}, headers={"Authorization": f"Bearer {agent_key}"}
        ).raise_for_status()
        pages = "map/data library timeline chat review changes agents search workshop "
        pages += "workshop/model workshop/agents workshop/jobs"
        seen += [web.get(f"{base}/{page}/").raise_for_status().content for page in pages.split()]
        seen += [
            web.get(f"{server.url}/admin/{page}/1/change/").raise_for_status().content
            for page in ("mcpbridge/agentkey", "spaces/job", "spaces/preference")
        ]
    installation.run("export", "--to", tmp_path / "wiki", "--conversations")
    with zipfile.ZipFile(installation.run("backup")["path"]) as backup:
        seen += map(backup.read, backup.namelist())
    seen += [path.read_bytes() for path in (tmp_path / "wiki").rglob("*.md")]
    seen.append(repr([installation.run("doctor"), capfd.readouterr(), model.requests]).encode())
    assert LOCAL_KEY.encode() not in b"".join(seen)
    seen.append(repr([each.items() for each in model.headers]).encode())
    assert not [secret for secret in (token, agent_key, MODEL_KEY) if secret.encode() in b"".join(seen)]
    assert set((tmp_path / "sitecustomize.py.log").read_text().splitlines()) == {str(("127.0.0.1", model.server_port))}

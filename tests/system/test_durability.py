import json
import random
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.benchmarks.rig import wire_to
from tests.support.installation import execute, make_newer
from tests.support.trials import short_and_long
from tests.system.soak import rounds, trials
from tests.system.soak.killing import Soak
from tests.xingxi.importing.exports import gpt_chat

resource = pytest.importorskip("resource")
linux_only = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Only Linux can limit another process.")


@short_and_long("chosen", [trials.append, trials.hook], trials.TRIALS)
def test_a_short_soak(installation, model, chosen):
    soak = Soak(installation, model, random.Random(1))
    rounds.run(soak, chosen, len(chosen))
    soak.query("UPDATE spaces_job SET lease_until = '2000-01-01'")
    rounds.check_nothing_stays_locked(soak)
    assert soak.acknowledged


@short_and_long("agent_count", 3, 8)
def test_many_processes_start_together_on_an_empty_folder_and_write_at_once(first_start, tmp_path, agent_count):
    installation = first_start
    installation.env["XINGXI_SPACE"] = "Sample: Evenings"
    export = tmp_path / "conversations.json"
    export.write_text(json.dumps([gpt_chat(*["imported"] * 50, key=str(key)) for key in range(40)]))

    def agent(number):
        with wire_to(installation) as call:
            session = call("session_open", binding="shared")["id"]
            for turn in range(15):
                for client_id in (f"all:{turn}", f"{number}:{turn}"):
                    call("session_append", sessionId=session, role="user", body=client_id, clientId=client_id)
            return session, call("wiki_ingest", title="Same", body="Same")["id"]

    with ThreadPoolExecutor(11) as threads:
        imports = [threads.submit(installation.run, "import", export, "--space", "Sample: Evenings") for _ in range(2)]
        backup, agents = threads.submit(installation.run, "backup"), threads.map(agent, range(agent_count))
        with installation.serve() as server:
            assert len(set(agents)) == 1
            token = server.sign_in_link.partition("=")[2]
            assert httpx.post(
                f"{server.url}/spaces/new/",
                data={"name": "Web", "kind": "work"},
                headers={"Authorization": f"Bearer {token}"},
                trust_env=False,
                timeout=60,
            ).is_redirect
    assert sum(done.result()["messages"] for done in imports) == 2000
    assert installation.run("backup", "verify", backup.result()["path"])["ok"]
    counted = "SELECT count(*) FROM chat_message JOIN chat_session ON thread_id = session_id WHERE binding = 'shared'"
    assert execute(installation.folder / "xingxi.sqlite", counted) == [((agent_count + 1) * 15,)]
    assert (len(installation.run("space", "list")["spaces"]), installation.run("doctor")["ok"]) == (3, True)


@linux_only
@pytest.mark.sqlite
def test_a_full_disk_gives_a_clear_error_and_loses_nothing(installation):
    installation.run("space", "create", "Work")
    with wire_to(installation) as call:
        call("wiki_ingest", title="Before", body="tide")
        # No file may grow past this, which is how a full disk looks to a process.
        resource.prlimit(call.process.pid, resource.RLIMIT_FSIZE, (1024**2, resource.RLIM_INFINITY))
        refused = call.ask("tools/call", name="wiki_ingest", arguments={"title": "Large", "body": "tide " * 390_000})
        assert "free disk space" in refused["content"][0]["text"]
        resource.prlimit(call.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        call("wiki_ingest", title="After", body="tide")
        assert {passage["title"] for passage in call("source_search", query="tide")["passages"]} == {"Before", "After"}
    assert installation.run("doctor")["ok"]


def test_a_server_from_before_an_upgrade_refuses_to_write(installation):
    installation.run("space", "create", "Work")
    with wire_to(installation) as call:
        make_newer(installation.folder / "xingxi.sqlite")
        assert "Restart" in call.ask("tools/call", name="session_create", arguments={})["content"][0]["text"]
    assert execute(installation.folder / "xingxi.sqlite", "SELECT * FROM chat_session") == []


@linux_only
def test_each_limit_holds_under_a_cap_on_memory_and_time(installation, tmp_path):
    installation.run("space", "create", "Work")
    installation.env |= {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
    with wire_to(installation) as call:
        resource.prlimit(call.process.pid, resource.RLIMIT_DATA, (900 * 1024**2,) * 2)
        resource.prlimit(call.process.pid, resource.RLIMIT_CPU, (120, 120))
        session, text = call("session_create")["id"], "潮汐😀 tide，turns。" * 140_000
        evidence = [{"sourceId": call("wiki_ingest", title="T", body=text[:5001])["id"], "quote": "潮"}]
        memory = {"title": "T", "body": "B", "kind": "rule", "evidence": evidence}
        for tool, others, name, limit in [
            ("wiki_ingest", {"title": "T"}, "body", 2_000_000),
            ("wiki_ingest", {"body": "B"}, "title", 160),
            ("session_create", {}, "title", 100),
            ("session_append", {"sessionId": session, "role": "user", "clientId": "1"}, "body", 200_000),
            ("memory_propose", memory, "body", 20_000),
            ("source_search", {"limit": 50}, "query", 2_000),
        ]:
            past = call.ask("tools/call", name=tool, arguments=others | {name: text[:limit] + "x"})
            assert past["isError"] and f"{limit:,}" in past["content"][0]["text"]
            assert len(json.dumps(call(tool, **others | {name: text[:limit]}), ensure_ascii=False).encode()) < 61_000
    with (tmp_path / "large.md").open("wb") as sparse:
        sparse.truncate(100 * 1024**2 + 1)
    assert "100 MB" in installation.refusal("import", tmp_path / "large.md")

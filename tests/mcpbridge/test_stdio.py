import json
import subprocess
import tomllib

import mcp
import pytest
from filelock import FileLock

from mcpbridge.connect import configuration
from spaces.lib.masking import MARKS
from tests.support.installation import result_of


def test_the_knowledge_loop_with_no_web_server(installation):
    installation.run("space", "create", "Work")

    async def play(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools["context_get"].annotations.read_only_hint
        assert not tools["memory_propose"].annotations.read_only_hint
        source = await result_of(client, "wiki_ingest", title="纪要", body="会上决定：周二发版。散会。")
        proposal = {"title": "发版日", "body": "周二发版", "kind": "decision"}
        invented = [{"sourceId": source["id"], "quote": "周五发版"}]
        assert (await client.call_tool("memory_propose", proposal | {"evidence": invented})).is_error
        evidence = [{"sourceId": source["id"], "quote": "周二发版"}]
        proposed = await result_of(client, "memory_propose", **proposal, evidence=evidence, status="accepted")
        assert (await result_of(client, "context_get", query="哪天发版？"))["entries"] == []
        assert [item["id"] for item in installation.run("review", "list")["items"]] == [proposed["id"]]
        installation.run("review", "accept", proposed["id"])
        (entry,) = (await result_of(client, "context_get", query="哪天发版？"))["entries"]
        return await result_of(client, "knowledge_read", entryId=entry["id"])

    (cited,) = installation.agent(play)["sources"]
    assert (cited["before"], cited["quote"], cited["after"]) == ("会上决定：", "周二发版", "。散会。")
    assert installation.run("reindex")["passages"] == 2
    assert installation.run("search", "发版")["entries"][0]["title"] == "发版日"


def test_the_printed_configuration_works_with_no_other_environment(installation, tmp_path):
    entry = json.loads(installation.attempt("mcp", "--print-config").stdout)["mcpServers"]["xingxi"]
    assert tomllib.loads(configuration.as_codex_toml(entry))["mcp_servers"]["xingxi"] == entry
    done = subprocess.run(
        [entry["command"], *entry["args"]], env=entry["env"], cwd=tmp_path, input=b"", capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_an_unknown_tool_is_a_protocol_error(installation):
    async def play(client):
        with pytest.raises(mcp.MCPError, match=r"no such tool.*recall"):
            await client.call_tool("forget", {})

    installation.agent(play)


@pytest.mark.sqlite
def test_the_tools_are_listed_while_a_first_start_waits(installation):
    installation.folder.mkdir(exist_ok=True)
    (lock := FileLock(installation.folder / "start.lock", thread_local=False)).acquire()

    async def play(client):
        assert "recall" in [tool.name for tool in (await client.list_tools()).tools]
        assert not (installation.folder / "xingxi.sqlite").exists()
        lock.release()
        return await result_of(client, "space_list")

    assert installation.agent(play)["spaces"] == []


def test_a_proposal_repeats_nothing_that_a_hook_took_out_of_its_prompt(installation):
    installation.run("space", "create", "Work")
    prompt = "Deploy through the bastion <private>falcon-nine, 壁虎诊所</private>. The password is Rk4#yy92tM"
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": prompt}
    with installation.start("hook", "claude-code", stdin=subprocess.PIPE) as hook:
        hook.communicate(json.dumps(event))
    body = "Deploy 壁虎诊所 through Falcon-Nine with Rk4#yy92tM or Rk4%23yy92tM."
    made = installation.call("remember", title="Bastion", body=body, kind="rule", quote="Deploy through the bastion")
    private, credential = MARKS
    assert made["evidence"] == "said"
    assert installation.run("review", "show", made["ref"])["body"] == (
        f"Deploy {private} through {private} with {credential} or {credential}."
    )

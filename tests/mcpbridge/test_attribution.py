from knowledge import memories
from mcpbridge.calls import call_tool
from mcpbridge.transport import keys
from spaces.models.actor import AGENT
from tests.support import make
from tests.support.installation import execute


def test_a_card_names_the_agent_and_its_key_even_after_the_key_is_revoked(owner, stranger, space):
    key, secret = keys.create_key(space, "Build server")
    lesson = {"facts": [{"type": "observation", "text": "It leaks"}], "actor": {"name": "<night> bot"}}
    stranger.post("/memory/submit", lesson, "application/json", headers={"authorization": f"Bearer {secret}"})
    keys.revoke_key(space, key.uuid)
    for url in (make.url("review", space), make.url("memory", space, space.memories.get())):
        page = owner.get(url).text
        assert ("&lt;night&gt; bot" in page, "key “Build server”" in page) == (True, True)


def test_a_changes_card_names_the_agent(owner, space):
    memory, source = make.memory(space, "Port 80"), make.source(space, "Port 443")
    proposal = {
        "kind": "change",
        "title": "Port",
        "body": "Port 443",
        "target": {"kind": "knowledge", "id": make.id_of(memory), "revision": memories.reload_memory(memory).revision},
        "source": {"kind": "source", "id": make.id_of(source), "quote": "Port 443"},
    }
    call_tool("memory_change_propose", proposal, space, actor=AGENT.named("editor-agent"))
    assert "editor-agent" in owner.get(make.url("review", space)).text


def test_over_stdio_an_agent_goes_by_its_clients_name(installation):
    installation.run("space", "create", "Work")
    installation.call("memory_submit", facts=[{"type": "observation", "text": "It leaks"}])
    rows = execute(installation.folder / "xingxi.sqlite", "SELECT actor_kind, actor_name FROM spaces_event")
    assert set(rows) == {("agent", "mcp")}

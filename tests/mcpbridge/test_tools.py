import json

import pytest

from mcpbridge.calls import call_tool
from mcpbridge.output.results import count_bytes
from mcpbridge.tools import TOOLS
from spaces.lib.errors import AppError
from spaces.services import create_space
from tests.support import make


def test_schemas_are_plain_and_small():
    listed = [[tool.name, tool.description, tool.input_schema] for tool in TOOLS.values()]
    text = json.dumps([dict(zip(("name", "description", "inputSchema"), row, strict=True)) for row in listed])
    assert len(text.encode()) <= 24_000
    assert not any(word in text for word in ("$ref", "anyOf", "$defs"))
    assert TOOLS["wiki_ingest"].input_schema["required"] == ["title", "body"]


def test_the_space_can_be_left_out_only_when_it_is_clear(space):
    create_space("Sample", is_sample=True)
    assert call_tool("context_get", {"spaceId": "", "limit": None, "asOf": ""})["entries"] == []
    create_space("Second")
    with pytest.raises(AppError, match=r"Ours .*Second"):
        call_tool("context_get", {})
    assert call_tool("context_get", {"spaceId": "second"})["entries"] == []


def test_a_pinned_server_sees_no_other_space(space, outsider):
    assert [listed["name"] for listed in call_tool("space_list", {}, space)["spaces"]] == ["Ours"]
    with pytest.raises(AppError) as refusal:
        call_tool("context_get", {"spaceId": str(outsider.uuid)}, space)
    assert "Theirs" not in str(refusal.value)


def test_ids_do_not_cross_spaces(space, outsider):
    memory = make.memory(outsider, "Secret")
    source_id = make.id_of(outsider.sources.get())
    proposal = {"title": "T", "body": "B", "kind": "rule", "evidence": [{"sourceId": source_id, "quote": "Secret"}]}
    for tool, arguments in [
        ("knowledge_read", {"entryId": make.id_of(memory)}),
        ("source_read", {"sourceId": source_id}),
        ("memory_propose", proposal),
    ]:
        with pytest.raises(AppError, match="no such"):
            make.call(space, tool, **arguments)


def test_a_source_without_a_title_takes_its_opening(space):
    assert make.call(space, "wiki_ingest", title="", body="\n# Tides\nThey turn.")["title"] == "Tides"


def test_long_text_comes_whole_in_windows(space):
    body = '汐😀"\x01' * 20_000
    source_id, text, offset = make.id_of(make.source(space, body)), "", 0
    while offset is not None:
        result = make.call(space, "source_read", sourceId=source_id, offset=offset)
        assert count_bytes(result) <= 60_000
        text, offset = text + result["body"], result["nextOffset"]
    assert text == body


def test_a_long_list_pages(space):
    for number in range(12):
        make.memory(space, f"{number} " + "潮" * 9000)
    seen, offset = set(), 0
    while offset is not None:
        result = make.call(space, "context_get", query="潮", limit=50, offset=offset)
        assert count_bytes(result) <= 60_000
        assert all(entry["truncated"] for entry in result["entries"])
        seen |= {entry["id"] for entry in result["entries"]}
        offset = result.get("nextOffset")
    assert len(seen) == 12

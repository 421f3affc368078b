import json

import pytest

from mcpbridge.transport import keys
from spaces.lib.errors import AppError
from spaces.models import Record
from tests.support import make
from tests.support.installation import Installation

LESSON = {"title": "Tide export", "facts": [{"type": "action", "text": "Flush the tide export before closing."}]}


def test_a_list_or_object_in_a_string_is_decoded(space):
    payload = json.dumps({"observation": "Slow", "decision": "Cache", "action": "Cached the tides"})
    make.call(space, "memory_submit", payload=payload, modifiedFiles='["a.py", "b.py"]', tags="tides", artifacts="null")
    lesson = space.memories.get().lesson
    assert (lesson.scope.files, lesson.tags, len(lesson.facts)) == (["a.py", "b.py"], ["tides"], 3)


def test_text_that_looks_like_json_stays_text(space):
    source_id = make.call(space, "wiki_ingest", title="[1]", body='{"a": 1}')["id"]
    assert make.call(space, "source_read", sourceId=source_id)["body"] == '{"a": 1}'


def test_snake_case_is_understood(space):
    make.said(space, "I sold the kayak.")
    assert make.quotes(space, "kayak", as_of="2020-01-01") == []
    assert "ignored" not in make.call(space, "conversation_recall", query="kayak", as_of="2020-01-01")


def test_an_unknown_argument_is_named_and_cannot_stand_for_the_query(space):
    make.said(space, "I sold the kayak.")
    assert make.call(space, "conversation_recall", query="kayak", top_k=3, unset=None)["ignored"] == ["top_k"]
    with pytest.raises(AppError, match=r"no argument q\. Give the question as `query`"):
        make.call(space, "conversation_recall", q="kayak")


def test_what_the_zhiyi_client_sends_is_accepted(space):
    metadata = {"modifiedFiles": ["src/tides.py"], "branch": "main"}
    made = make.call(space, "memory_submit", **LESSON, metadata=metadata, artifacts=[{"contentRef": ""}])
    assert made["ignored"] == ["metadata.branch"]
    assert space.memories.get().lesson.references == ["src/tides.py"]
    make.decision(space, [made["draftId"]], "accepted")
    found = make.call(space, "memory_recall", task="tide export", limit=500, factTypes=["Action", "pitfall"])
    assert ([item["title"] for item in found["items"]], found["ignored"]) == (["Tide export"], ["factTypes.pitfall"])
    assert make.call(space, "memory_graph_explore", centerId=1, limit=5000)["edges"] == []


def test_the_start_of_an_id_is_enough_unless_it_is_short_or_ambiguous(space):
    first, second = make.source(space, "One"), make.source(space, "Two")
    for source, ending in ((first, "1"), (second, "2")):
        Record.objects.filter(pk=source.pk).update(uuid=f"abcdef12-{ending}000-4000-8000-000000000000")
    assert make.call(space, "source_read", sourceId="ABCDEF12-2")["body"] == "Two"
    with pytest.raises(AppError, match="More than one"):
        make.call(space, "source_read", sourceId="abcdef12")
    with pytest.raises(AppError, match="no such"):
        make.call(space, "source_read", sourceId="abcdef1")


def test_a_401_says_how_to_authenticate(space, stranger):
    keys.create_key(space)
    for response in (stranger.post("/memory/recall"), stranger.get("/")):
        assert (response.status_code, response["WWW-Authenticate"]) == (401, 'Bearer realm="Xingxi"')


@pytest.mark.parametrize("code_page", ["cp936", "cp1252"])
def test_json_is_valid_on_a_windows_code_page(tmp_path, code_page):
    installation = Installation(tmp_path / "data", PYTHONIOENCODING=code_page)
    assert installation.run("space", "create", "潮汐 é 🌊")["name"] == "潮汐 é 🌊"

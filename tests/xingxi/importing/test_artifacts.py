import json

from tests.xingxi.importing.exports import gpt_node
from tests.xingxi.importing.helpers import import_files


def claude(*calls):
    blocks = [{"type": "tool_use", "name": name, "input": call} for name, call in calls]
    messages = [
        {"uuid": "1", "sender": "human", "text": "Write"},
        {"uuid": "2", "sender": "assistant", "content": blocks},
    ]
    return {"conversations.json": [{"uuid": "k", "name": "Talk", "chat_messages": messages}]}


def canvas(*calls):
    mapping = {"0": gpt_node(None, "user", "Write")}
    for tool, key, call in calls:
        number = len(mapping)
        mapping[str(number)] = gpt_node(
            str(number - 1), "assistant", json.dumps(call), recipient=f"canmore.{tool}_textdoc"
        )
        mapping[str(number + 1)] = gpt_node(str(number), "tool", "Done", metadata={"canvas": {"textdoc_id": key}})
    return {"conversations.json": [{"id": "c", "current_node": str(len(mapping) - 1), "mapping": mapping}]}


def list_current(space):
    return {each.title: each.body for each in space.sources.filter(record__is_live=True) if each.is_attachment}


def test_an_artifact_is_stored_as_its_edits_left_it_and_follows_a_later_export(space):
    calls = [
        ("artifacts", {"command": "create", "id": "a", "title": "Rota", "content": "Bins on Monday."}),
        ("create_file", {"path": "/out/plan.md", "file_text": "Sow beans."}),
        ("artifacts", {"command": "update", "id": "unknown", "old_str": "Bins", "new_str": "Tins"}),
    ]
    import_files(space, claude(*calls))
    calls += [
        ("artifacts", {"command": "update", "id": "a", "old_str": "Monday", "new_str": "Friday"}),
        ("str_replace", {"path": "/out/plan.md", "old_str": "beans", "new_str": "peas"}),
    ]
    import_files(space, claude(*calls))
    assert list_current(space) == {"Rota": "Bins on Friday.", "plan.md": "Sow peas."}


def test_each_canvas_takes_its_own_edits(space):
    export = canvas(
        ("create", "a", {"name": "Rules", "content": "Off at ten.\nOn at ten."}),
        ("create", "b", {"name": "Paths", "content": "Old\ntext"}),
        ("update", "a", {"updates": [{"pattern": r"\bten", "multiple": True, "replacement": "nine"}]}),
        ("update", "b", {"updates": [{"pattern": ".*", "multiple": True, "replacement": r"C:\new"}]}),
        ("update", "b", {"updates": [{"pattern": "(", "replacement": "never"}]}),
    )
    assert [skip["path"] for skip in import_files(space, export).skipped] == ["conversations.json (Paths)"]
    assert list_current(space) == {"Rules": "Off at nine.\nOn at nine.", "Paths": r"C:\new"}


def test_a_canvas_that_the_user_began_is_stored_and_takes_its_edits(space):
    export = canvas(("update", "real", {"updates": [{"pattern": "Monday", "replacement": "Friday"}]}))
    mapping = export["conversations.json"][0]["mapping"]
    begun = {"user_created_temp_textdoc_id": "draft", "title": "Rota", "content": "Bins on Monday."}
    mapping["0"]["message"]["metadata"] = {"canvas": {"user_created_textdocs": [begun]}}
    link = {"canvas": {"user_created_temp_textdoc_id": "draft", "textdoc_id": "real"}}
    mapping["link"] = gpt_node("0", "system", "", metadata=link)
    mapping["1"]["parent"] = "link"
    import_files(space, export)
    assert list_current(space) == {"Rota": "Bins on Friday."}

import json

import pytest

from chat import sessions
from chat.capture import imports
from chat.sessions import list_messages
from spaces.lib import batches, limits
from tests.support import make
from tests.xingxi.importing.exports import code_line, gpt_chat, gpt_node, lines, zipped
from tests.xingxi.importing.helpers import import_files
from xingxi.importing.formats import json_files


def stored(space):
    return [(message.role, message.body) for message in sessions.list_space_messages(space).order_by("pk")]


@pytest.mark.parametrize("leaf", ["answer", None])
def test_chatgpt_gives_the_visible_branch_and_only_chat(space, leaf):
    mapping = {
        "root": {"parent": None, "message": None},
        "context": gpt_node("root", "user", "About me", content_type="user_editable_context"),
        "hidden": gpt_node("context", "user", "x", metadata={"is_visually_hidden_from_conversation": True}),
        "draft": gpt_node("hidden", "user", "First try", 100),
        "edit": gpt_node("hidden", "user", [{"asset": 1}, "Second try"], 200, "multimodal_text"),
        "call": gpt_node("edit", "assistant", "search()", recipient="browser"),
        "tool": gpt_node("call", "tool", "Results"),
        "answer": gpt_node("tool", "assistant", "Yes【1†src】\ue200cite\ue202turn0\ue201.", 300),
    }
    import_files(space, {"conversations.json": [{"id": "c", "title": None, "current_node": leaf, "mapping": mapping}]})
    assert stored(space) == [("user", "Second try"), ("assistant", "Yes.")]
    assert (str(space.sessions.get()), sessions.list_space_messages(space).first().record.at.timestamp()) == (
        "Second try",
        200,
    )


def test_claude_leaves_out_thinking_attachments_and_other_branches(space):
    blocks = [{"type": "thinking", "thinking": "Hmm"}, {"type": "text", "text": "New"}]
    messages = [
        {"uuid": "1", "sender": "human", "text": "Hi", "attachments": [{"extracted_content": "File"}]},
        {"uuid": "2", "sender": "assistant", "text": "Old", "parent_message_uuid": "1"},
        {"uuid": "3", "sender": "assistant", "text": "Hmm New", "content": blocks, "parent_message_uuid": "1"},
    ]
    import_files(space, {"conversations.json": {"uuid": "c", "name": "N" * 300, "chat_messages": messages}})
    assert stored(space) == [("user", "Hi"), ("assistant", "New")]


def test_claudes_older_answers_lose_their_inline_thinking(space):
    text = 'So:\n<antThinking>Hmm</antThinking>\n<antArtifact title="Plan">Row</antArtifact>'
    messages = [{"sender": who, "text": text} for who in ("human", "assistant")]
    import_files(space, {"conversations.json": {"uuid": "c", "chat_messages": messages}})
    assert stored(space) == [("user", text), ("assistant", "So:\nRow")]


def test_an_unknown_sender_is_reported_rather_than_dropped(space):
    chats = [{"uuid": who, "chat_messages": [{"sender": who, "text": "Hi"}]} for who in ("Human ", "someone")]
    assert (len(import_files(space, {"c.json": chats}).skipped), stored(space)) == (1, [("user", "Hi")])


def test_deepseek_is_ordered_by_its_tree(space):
    def node(parent, *fragments):
        return {"parent": parent, "message": {"inserted_at": "2025-01-01T08:00:00+08:00", "fragments": fragments}}

    answer = node("1", {"type": "SEARCH"}, {"type": "THINK", "content": "Hmm"}, {"type": "RESPONSE", "content": "答"})
    mapping = {"2": answer, "1": node("root", {"type": "REQUEST", "content": "问"})}
    import_files(space, {"conversations.json": [{"id": key, "mapping": mapping} for key in "ab"]})
    assert stored(space) == [("user", "问"), ("assistant", "答")] * 2


def test_claude_code_keeps_the_persons_words_and_follows_a_growing_log(space):
    log = [
        code_line(
            "1", None, "user", "<ide_selection>x</ide_selection>Fix <div> it<system-reminder>y</system-reminder>"
        ),
        code_line("2", "1", "user", "Caveat", isMeta=True),
        code_line("3", "2", "user", [{"type": "tool_result", "content": "Output"}]),
        code_line("4", "3", "assistant", [{"type": "text", "text": "One"}], "reply"),
        code_line("5", "4", "assistant", [{"type": "text", "text": "Two"}], "reply"),
        code_line("6", "5", "user", "Taken back"),
        code_line("7", "5", "user", "Thanks"),
    ]
    assert import_files(space, {"s.jsonl": lines(*log[:4]) + b'{"half', "agent-1.jsonl": lines(*log)}).messages == 2
    assert import_files(space, {"s.jsonl": lines(*log)}).messages == 1
    assert stored(space) == [("user", "Fix <div> it"), ("assistant", "One\n\nTwo"), ("user", "Thanks")]


def test_importing_again_adds_only_what_is_new_and_respects_a_deletion(space):
    assert (import_files(space, {"a.json": [gpt_chat("one")]}, dry_run=True).messages, stored(space)) == (1, [])
    import_files(space, {"a.json": [gpt_chat("one")]})
    longer = {"b.json": {"conversations": [gpt_chat("one", "two")]}}
    report = import_files(space, longer)
    assert (report.sessions, report.messages, make.quotes(space, "two")[0]) == (0, 1, "two")
    sessions.delete_session(space.sessions.get())
    assert ("You deleted" in import_files(space, longer).skipped[0]["reason"], stored(space)) == (True, [])
    assert import_files(space, longer, restore_deleted=True).messages == 2


@pytest.mark.parametrize("small", [json_files.SMALL, 0])
def test_a_bad_part_is_reported_and_the_rest_goes_in(space, monkeypatch, small):
    monkeypatch.setattr(json_files, "SMALL", small)
    export = [
        gpt_chat("a\0b \ud83d c", "x" * 200_001),
        {"mapping": 7},
        None,
        gpt_chat("last", key="c2"),
        gpt_chat("cut"),
    ]
    report = import_files(space, {"c.json": json.dumps(export).encode()[:-20], "user.json": {"email": "x"}})
    assert (report.messages, len(report.skipped), stored(space)[-1]) == (2, 5, ("user", "last"))


@pytest.mark.parametrize("mask", [True, False])
def test_credentials_are_masked_and_counted_unless_turned_off(space, mask):
    key = "sk-" + "a1" * 12
    report = import_files(space, {"c.json": [gpt_chat(f"密钥是{key}吗") | {"title": key}]}, mask_credentials=mask)
    assert (report.masked, key in stored(space)[0][1], key in str(space.sessions.get())) == (mask, not mask, not mask)


def test_a_zip_is_read_unless_it_escapes_or_is_too_large(space, monkeypatch):
    files = {"conversations-001.json": json.dumps([gpt_chat("hello")]), "chat.html": "<script>var x</script>"}
    assert "outside itself" in import_files(space, {"bad.zip": zipped(files | {"..\\x.md": "x"})}).refused[0]
    with monkeypatch.context() as patch:
        patch.setattr(limits, "EXPORT_BYTES", 50)
        assert "limit" in import_files(space, {"big.zip": zipped(files)}).refused[0]
    report = import_files(space, {"export.ZIP": zipped(files)})
    assert (report.messages, report.sources) == (1, 0)


def test_a_zip_with_a_password_is_named_as_one(space):
    data = bytearray(zipped({"a.md": "The kiln is booked."}))
    data[data.index(b"PK\x01\x02") + 8] |= 1  # The flag of encryption, in the zip's directory.
    assert "has a password" in import_files(space, {"a.zip": bytes(data)}).skipped[0]["reason"]


def test_half_an_emoji_is_replaced_and_whole_ones_are_kept_across_reads(space):
    texts = ["a \udc00 b \ud83d c", "😀" * 20_000, "a literal \\ud83d"]
    import_files(space, {"c.json": [gpt_chat(*texts)]})
    assert [body for _role, body in stored(space)] == ["a \ufffd b \ufffd c", *texts[1:]]


def test_a_tag_that_the_person_typed_is_kept(space):
    import_files(space, {"s.jsonl": lines(code_line("1", None, "user", "Name it <task-id>-slug, please"))})
    assert stored(space) == [("user", "Name it <task-id>-slug, please")]


def test_a_long_conversation_is_saved_in_order_over_many_transactions(space, monkeypatch):
    monkeypatch.setattr(batches, "SMALLEST", 300)
    sizes, apply_plan = [], imports.apply_plan
    monkeypatch.setattr(imports, "apply_plan", lambda *given: (sizes.append(given[1].turn_count), apply_plan(*given)))
    export = {"c.json": [gpt_chat(*(texts := [f"Turn {number}" for number in range(30)]))]}
    report = import_files(space, export)
    assert (report.sessions, report.messages, max(sizes)) == (1, 30, 3)
    assert [message.body for message in list_messages(space.sessions.get())] == texts
    assert import_files(space, export).unchanged == 1


def v3_message(key, parent, kind, text):
    return {"id": key, "parent_id": parent, "fragments": [{"type": "THINK"}, {"type": kind, "content": text}]}


@pytest.mark.parametrize(("current", "answer"), [(2, "Tides turn. Twice."), (None, "Later")])
def test_deepseeks_third_version_gives_the_current_branch_without_citation_marks(space, current, answer):
    messages = [
        v3_message(10, 1, "RESPONSE", "Later"),
        v3_message(1, None, "REQUEST", "What is [citation:1]?"),
        v3_message(2, 1, "RESPONSE", "Tides turn [citation:1][citation:12]. Twice.[reference:0]"),
    ]
    import_files(space, {"a.json": {"id": "a", "current_message_id": current, "messages": messages}})
    assert stored(space) == [("user", "What is [citation:1]?"), ("assistant", answer)]


def test_a_link_in_a_chatgpt_answer_keeps_its_label(space):
    text = "Read \ue200url\ue202the guide\ue202https://example.com\ue201 twice.\ue200cite\ue202turn0search1\ue201"
    import_files(space, {"c.json": {"id": "c", "mapping": {"a": gpt_node(None, "assistant", text)}}})
    assert stored(space) == [("assistant", "Read the guide twice.")]

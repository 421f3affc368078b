"""What is attached to a chat, and what else lies beside the conversations of an export."""

import json

import pytest

from chat import sessions
from knowledge import sources
from knowledge.models import Source
from knowledge.sources import attachments, documents
from knowledge.sources.documents import Document
from spaces.quotes import cite
from tests.support import make
from tests.support.traces import tables_holding
from tests.xingxi.importing.exports import gpt_chat, zipped
from tests.xingxi.importing.helpers import import_files
from tests.xingxi.importing.test_chat import v3_message

SECRET, MASKED = "Heron setup: DB_PASS=Walrus7Kettle", "Heron setup: DB_PASS=[credential removed]"
UPLOAD = "file-Ab12-setup.txt"


def chatgpt(more):
    chat = gpt_chat("See the file")
    chat["mapping"]["0"]["message"]["metadata"] = {"attachments": [{"id": "file-Ab12", "name": "setup.txt"}]}
    files = more | {"chat.html": "<p>See the file</p>", "conversations.json": json.dumps([chat]), "user.json": "{}"}
    return {name: text.encode() for name, text in files.items()}


def claude(text=SECRET):
    message = {"uuid": "m", "sender": "human", "text": "Look", "attachments": [{"extracted_content": text}]}
    return {"conversations.json": [{"uuid": "c", "chat_messages": [message]}]}


def live(space):
    return sorted((each.channel, each.body) for each in Source.objects.of(space).filter(record__is_live=True))


@pytest.mark.parametrize(
    "files",
    [
        claude(),
        chatgpt({UPLOAD: SECRET}),
        {"e.zip": zipped(chatgpt({UPLOAD: SECRET}))},
        {"e.zip": zipped(chatgpt({"file-Ab12-setup.py": SECRET}))},
        {"e.zip": zipped(chatgpt({"file-Ab12-setup.json": SECRET}))},
        {"outer.zip": zipped({"in/e.zip": zipped(chatgpt({"uploads/file-Ab12.md": SECRET}))})},
        {"e.zip": zipped(chatgpt({"file-Ab12.dat": SECRET}))},
    ],
)
def test_an_attachment_is_a_masked_source_of_its_conversation_with_no_noise_beside_it(space, files):
    preview, report = import_files(space, files, dry_run=True), import_files(space, files)
    assert (report, report.sources, report.attachments, report.masked, report.skipped) == (preview, 1, 1, 1, [])
    assert (live(space), space.sources.get().saved_from) == ([("attachment", MASKED)], space.threads.get())
    assert not tables_holding("Walrus7")
    assert not import_files(space, files, mask_credentials=False).changes_anything


def test_an_attachment_is_labelled_wherever_it_is_found(space, owner):
    import_files(space, claude())
    source = space.sources.get()
    assert make.call(space, "source_search", query="heron")["passages"][0]["attachment"] is True
    assert make.quotes(space, "heron") == []
    for url in (make.url("source", space, source), make.url("search", space) + "?q=heron"):
        assert "Chat attachment" in owner.get(url).text


def test_a_note_beside_an_unpacked_export_is_still_a_note(space):
    import_files(space, chatgpt({"file-naming.md": SECRET}))
    assert live(space) == [("file", SECRET)]


def test_a_deleted_or_hidden_conversation_brings_in_no_attachment(space):
    import_files(space, claude(""))
    sessions.update_session(space.sessions.get(), title="", recall_enabled=False)
    assert "recall is off" in import_files(space, claude()).skipped[0]["reason"]
    sessions.delete_session(space.sessions.get())
    assert "you deleted" in import_files(space, claude()).skipped[-1]["reason"]
    assert live(space) == []
    assert import_files(space, claude(), restore_deleted=True).attachments == 1


def test_a_stored_attachment_outlives_its_conversation_and_its_own_deletion_holds(space):
    import_files(space, claude())
    sessions.delete_session(space.sessions.get())
    assert live(space) == [("attachment", MASKED)]
    sources.delete_source(space.sources.get())
    assert (import_files(space, claude()).sources, live(space)) == (0, [])


@pytest.mark.parametrize("zip_name", ["e.zip", "elsewhere/e.zip"])
@pytest.mark.parametrize(("text", "now"), [(SECRET, MASKED), ("Plain", "Plain")])
def test_an_upload_that_was_stored_as_a_file_is_mended(space, zip_name, text, now):
    documents.save(space, Document(f"{zip_name}/{UPLOAD}", UPLOAD.removesuffix(".txt"), text))
    for mended in (1, 0):
        assert import_files(space, {"e.zip": zipped(chatgpt({UPLOAD: text}))}).mended == mended
        assert (live(space), space.sources.count()) == ([("attachment", now)], 1)
    assert not tables_holding("Walrus7")


def test_unless_it_is_cited_when_it_leaves_search_and_is_named(space):
    old = documents.save(space, Document(f"e.zip/{UPLOAD}", "Setup", SECRET))
    cite(make.memory(space, "Birds").record, [make.quote(old, "Heron setup")])
    for _run in range(2):
        [skip] = import_files(space, {"e.zip": zipped(chatgpt({UPLOAD: SECRET}))}).skipped
        assert str(old.record.uuid) in skip["path"]
        assert [body for _channel, body in live(space) if "Heron" in body] == [MASKED]


def test_pages_follow_their_masked_text():
    pages = [{"start": 0, "end": len(SECRET), "page": 1}, {"start": len(SECRET) + 2, "end": len(SECRET) + 5, "page": 2}]
    document = attachments.masked(Document("a.pdf", "A", f"{SECRET}\n\nEnd", pages))
    assert [document.body[page["start"] : page["end"]] for page in document.sections] == [MASKED, "End"]


def test_claudes_memories_and_projects_are_attachments_in_either_layout(space):
    project = {"uuid": "p", "name": "Pond", "prompt_template": "Be brief", "docs": [{"uuid": "d", "content": SECRET}]}
    memories = {"conversations_memory": "Keeps koi", "project_memories": {"p": "Digs a pond"}}
    files = {"memories.json": [memories], "projects.json": [project], "m.json": memories, "projects/p.json": project}
    assert import_files(space, files).skipped == []
    assert live(space) == [("attachment", text) for text in ("Be brief", "Digs a pond", MASKED, "Keeps koi")]


def test_claudes_manifest_says_what_to_download(space):
    manifest = {"data_files": [{"export_url": "https://example.com/1"}]}
    assert "download the zips" in import_files(space, {"manifest-1.json": manifest}).skipped[0]["reason"]


def test_deepseeks_index_files_are_passed_over(space):
    session = json.dumps({"id": "a", "messages": [v3_message(1, None, "REQUEST", "Hi")]})
    files = {"manifest.json": "{}", "chat_session_index.json": '[{"id": "a"}]', "chat_sessions/a.json": session}
    report = import_files(space, {"e.zip": zipped(files)})
    assert (report.messages, report.skipped) == (1, [])

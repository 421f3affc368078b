import io
import json
import signal
import subprocess

import docx
import pytest

from knowledge import memories, sources
from knowledge.memories import Wording
from knowledge.models import Memory
from tests.support import make
from tests.support.installation import execute, hear_ctrl_c
from tests.xingxi.importing.exports import lines, pdf
from tests.xingxi.importing.helpers import import_files
from xingxi.review import decisions, inbox

TEXT = "周五前核对发票抬头。\n第二行写的是会议室的安排。"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(space, encoding, line_end):
    import_files(space, {"NOTE.TXT": (TEXT + "\n\n").replace("\n", line_end).encode(encoding)})
    assert space.sources.get().body == TEXT


@pytest.mark.parametrize(
    "text", ["战国无双是由", "An English note. " * 20_000 + "— and one dash."], ids=["short", "long"]
)
def test_valid_utf8_is_never_taken_for_another_encoding(space, text):
    import_files(space, {"note.md": text.encode()})
    assert space.sources.get().body == text


def test_each_format_gives_its_text(space):
    word = docx.Document()
    word.add_paragraph("Minutes")
    word.add_table(1, 2).rows[0].cells[1].text = "Cell"
    word.save(saved := io.BytesIO())
    files = {
        "a.md": b"---\ntitle: Own title\n---\nBody",
        "b.md": b"---\ncreated: {{date}}\n---",
        "c.html": b"<title>Page</title><script>x</script><h1>Head</h1><p>One\n<b>two</b> &amp; three",
        "d.docx": saved.getvalue(),
        "empty.md": b"\n",
        "scan.pdf": pdf(""),
        "broken.docx": b"no",
        "song.mp3": b"x",
    }
    reasons = [skip["reason"] for skip in import_files(space, files).skipped]
    assert [(source.title, source.body) for source in space.sources.order_by("pk")] == [
        ("Own title", files["a.md"].decode()),
        ("b", files["b.md"].decode()),
        ("Page", "# Head\n\nOne two & three"),
        ("d", "Minutes\n\n | Cell"),
    ]
    assert all(word in reason for word, reason in zip(["no text", "scan", "damaged", "cannot"], reasons, strict=True))


def test_a_pdfs_passages_name_their_page(space):
    import_files(space, {"book.pdf": pdf("Preface", "", "Tides turn")})
    assert make.call(space, "source_search", query="tides")["passages"][0]["page"] == 3


def test_a_changed_file_replaces_its_source_and_flags_what_lost_its_quote(space):
    import_files(space, {"n.md": b"Kept. Dropped."})
    old = space.sources.get()
    for words in ("Kept.", "Dropped."):
        memories.accept(
            memories.propose(space, Wording(words, words, "concept"), [make.quote(old, words)], Memory.Author.OWNER)
        )
    assert import_files(space, {"n.md": b"Kept. Dropped."}).sources == 0
    assert import_files(space, {"n.md": b"Kept. Added."}).replaced == 1
    assert make.passages(space, "kept") == ["Kept. Added."]
    assert ([entry.title for entry in inbox.list_entries(space)], make.recalled(space, "dropped")) == (
        ["Dropped."],
    ) * 2
    import_files(space, {"n.md": b"Kept. Dropped."})
    assert make.passages(space, "kept") == ["Kept. Dropped."]
    sources.delete_source(old)
    assert import_files(space, {"n.md": b"Changed again"}).sources == 0


def test_the_memory_servers_file_becomes_pending_memories_and_relations(space):
    def entity(name, *observations):
        return {"type": "entity", "name": name, "entityType": "thing", "observations": observations}

    graph = [entity("Boat", "Is blue"), entity("Dock"), entity("Boat", "Leaks")]
    graph += [{"type": "relation", "from": "Boat", "to": to, "relationType": "moors at"} for to in ("Dock", "Nowhere")]
    report = import_files(space, {"memory.json": lines(*graph)})
    assert (report.sources, report.memories, report.relations, len(report.skipped)) == (2, 2, 1, 1)
    report = import_files(space, {"memory.json": lines(*graph, entity("Boat", "Was sold"))})
    assert (report.memories, report.relations, len(inbox.list_entries(space))) == (1, 0, 4)
    assert [memory.body for memory in space.memories.order_by("pk")] == [
        "- Is blue\n- Leaks",
        "Dock (thing)",
        "- Was sold",
    ]


def test_watching_follows_a_vault(installation, tmp_path):
    installation.run("space", "create", "Vault")
    (vault := tmp_path / "vault" / ".obsidian").mkdir(parents=True)
    (vault / "hidden.md").write_text("Hidden")
    (vault.parent / "a.md").write_text("First")
    with installation.start("import", vault.parent, "--watch", "--json", stdout=subprocess.PIPE) as process:
        try:
            assert json.loads(process.stdout.readline())["sources"] == 1
            (vault.parent / "a.md").write_text("Second")
            assert json.loads(process.stdout.readline())["replaced"] == 1
        finally:
            process.terminate()


def test_a_change_stays_beside_its_passage_when_the_file_is_edited(space):
    import_files(space, {"n.md": b"Port 80."})
    quotes = [make.quote(space.sources.get())]
    make.change(
        memories.accept(memories.propose(space, Wording("P", "80", "rule"), quotes, Memory.Author.OWNER)), "8080"
    )
    import_files(space, {"n.md": b"New line. Port 80."})
    assert make.call(space, "source_search", query="port")["passages"][0]["changes"][0]["body"] == "8080"


def test_a_pending_memory_is_not_flagged_so_undoing_its_rejection_leaves_it_pending(space):
    import_files(space, {"n.md": b"Port 80."})
    memory = memories.propose(space, Wording("P", "80", "rule"), [make.quote(space.sources.get())], Memory.Author.AGENT)
    import_files(space, {"n.md": b"Other."})
    make.decision(space, [make.id_of(memory)], "archived")
    decisions.undo(space, [make.id_of(memory)])
    assert memories.reload_memory(memory).status == "pending"


def test_pasting_a_files_earlier_text_makes_it_searchable_again(space):
    for text in (b"Log \x1b[31mred\x1b[0m", b"Second"):
        import_files(space, {"n.md": text})
    make.source(space, "Log \x1b[31mred\x1b[0m", "n")
    assert (len(make.passages(space, "log")), space.sources.count()) == (1, 2)


def test_ctrl_c_tells_what_the_command_had_added(installation, tmp_path):
    installation.run("space", "create", "Work")
    (notes := tmp_path / "notes").mkdir()
    for number in range(2_000):
        (notes / f"{number}.md").write_text(f"Note {number}")
    database = installation.folder / "xingxi.sqlite"
    with installation.start("import", notes, stdout=subprocess.PIPE, preexec_fn=hear_ctrl_c) as process:
        make.eventually(lambda: len(execute(database, "SELECT 1 FROM knowledge_source")) > 2, 60)
        process.send_signal(signal.SIGINT)
        assert process.stdout.read().startswith("Stopped. Added:")
    assert execute(database, "SELECT status FROM spaces_job") == [("cancelled",)]

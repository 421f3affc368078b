"""What an import takes in, whatever the format, and how its report tells of it."""

import io
import json
import subprocess
from dataclasses import replace
from uuid import uuid4

import pytest

from knowledge import sources
from spaces.lib import limits
from spaces.models import Job
from tests.xingxi.importing.exports import gpt_chat, zipped
from tests.xingxi.importing.helpers import import_files, input_file
from xingxi.importing import history, uploads
from xingxi.importing.report import Options
from xingxi.importing.run import Import

CZECH = "Ask Dvořák whether the north gate stays open."
MOSTLY_ENGLISH = "Before the long weekend, ask 王芳 whether the north gate stays open."


def bodies(space):
    return sorted(sources.searchable(space).values_list("current__body", flat=True))


def test_a_guessed_encoding_is_named_and_naming_the_right_one_mends_the_text(space):
    files = {"old.md": CZECH.encode("cp1250"), "new.md": "北门".encode(), "wide.md": "é".encode("utf-16")}
    assert import_files(space, files).guessed == [{"path": "old.md", "encoding": "Windows-1252"}]

    report = import_files(space, files, encoding="cp1250")

    assert (report.guessed, report.replacing) == ([], ["old.md"])
    assert bodies(space) == [CZECH, "é", "北门"]


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("王芳", "gbk"),
        ("请核对发票", "gbk"),
        ("請核對發票", "big5"),
        ("Zoë", "cp1252"),
        ("it’s", "cp1252"),
        ("王芳", "utf-16"),
    ],
)
def test_a_few_other_words_in_a_long_english_note_are_read_rightly(space, words, encoding):
    text = "We agreed to ship on Friday.\n" * 40 + f"Ask {words} about it."
    import_files(space, {"a.md": text.encode(encoding)})
    assert bodies(space) == [text]


@pytest.mark.parametrize("encoding", ["shift_jis", "iso2022_jp", "utf-16-le", "euc_kr"])
def test_any_encoding_can_be_named(space, encoding):
    import_files(space, {"all.zip": zipped({"a.txt": "Gate 北門".encode(encoding)})}, encoding=encoding)
    assert bodies(space) == ["Gate 北門"]


def test_text_that_is_not_in_the_named_encoding_is_reported(space):
    [skip] = import_files(space, {"a.txt": "déjà vu, à côté".encode("cp1252")}, encoding="utf-8").skipped
    assert (skip["reason"], bodies(space)) == ("The file is not text in utf-8.", [])


def test_other_text_is_imported_only_when_it_is_named(space):
    files = {"todo.rst": b"* Oil the gate", "a.mp3": b"\x89ID3\0\0", "b.rtf": rb"{\rtf1 Hi}"}
    assert len(import_files(space, files).skipped) == 3

    named = [replace(input_file(name, data), is_named=True) for name, data in files.items()]
    assert [skip["path"] for skip in Import(space, Options()).run(named).skipped] == ["a.mp3", "b.rtf"]
    assert bodies(space) == ["* Oil the gate"]


def nested(depth, content):
    return zipped({"inner.zip": nested(depth - 1, content)}) if depth else zipped({"note.md": content})


def test_zips_inside_a_zip_are_read_to_a_stated_depth(space):
    assert import_files(space, {"a.zip": nested(2, "Within reach")}).skipped == []
    assert "only 2 deep" in import_files(space, {"b.zip": nested(3, "Too deep")}).refused[0]
    assert bodies(space) == ["Within reach"]


def test_zips_inside_a_zip_share_one_limit(space, monkeypatch):
    monkeypatch.setattr(limits, "EXPORT_BYTES", 11_000)
    inner = {f"{letter}.zip": zipped({"note.md": letter * 2_000}) for letter in "abc"}
    report = import_files(space, {"all.zip": zipped(inner)})
    assert (report.sources, [each.partition(":")[0] for each in report.refused]) == (2, ["all.zip/c.zip"])


def test_a_preview_counts_what_the_import_adds(space):
    import_files(space, {"old/Gate.md": b"Same"})
    files = {"a/Gate.md": b"Same", "b/Gate.md": b"Same", "c/Gate.md": b"Other"}
    preview, done = import_files(space, files, dry_run=True), import_files(space, files)
    assert (preview.sources, preview.unchanged) == (done.sources, done.unchanged) == (2, 1)


@pytest.mark.parametrize("paths", [["Gate.md", "vault/Gate.md"], ["vault/Gate.md", "Gate.md"]])
def test_a_file_uploaded_alone_and_with_its_folder_is_one_file(space, paths):
    for path in paths:
        import_files(space, {path: b"Friday"})
    assert import_files(space, {paths[-1]: b"Monday"}).replaced == 1
    assert bodies(space) == ["Monday"]


def test_a_text_that_another_file_still_has_is_not_reported_as_replaced(space):
    import_files(space, {"a/Gate.md": b"Friday"})
    import_files(space, {"b/Gate.md": b"Friday"})
    report = import_files(space, {"a/Gate.md": b"Monday"})
    assert (report.sources, report.replaced, bodies(space)) == (1, 0, ["Friday", "Monday"])


def test_many_skips_of_one_kind_do_not_crowd_another_out_of_the_stored_report(space):
    report = import_files(space, {f"{number}.mp3": b"x" for number in range(600)} | {"last.md": b""})
    history.record(space, ["vault"], Options(), report, Job.Status.DONE)
    job = Job.objects.get()

    groups = history.group_rows(job, "reason", history.load_report(job).skipped)

    assert [(paths[0], size) for _reason, paths, size in groups] == [("last.md", 1), ("0.mp3", 600)]


def test_the_command_groups_skips_names_guesses_and_reads_what_is_named(installation, tmp_path):
    installation.run("space", "create", "Home")
    (vault := tmp_path / "vault").mkdir()
    for number in range(30):
        (vault / f"{number}.svg").write_text("<svg/>")
    (vault / "old.md").write_bytes(MOSTLY_ENGLISH.encode("gb18030"))
    (named := tmp_path / "todo.rst").write_text("* Oil the gate")

    printed = installation.attempt("import", vault, named).stdout

    assert printed.count("\n") == 9
    assert all(words in printed for words in ("Skipped 30: ", "and 27 more", "Read as GB18030", "Sources: 2"))
    assert "no encoding “rot13”" in installation.refusal("import", vault, "--encoding", "rot13")


def test_the_command_reads_stdin(installation):
    installation.run("space", "create", "Home")
    for text, added in [("北门十点关", 1), ("北门十点关", 0), ("北门九点开", 1)]:
        words = ("import", "-", "--title", "Gate / 北门", "--json")
        with installation.start(*words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert json.loads(process.communicate(text)[0])["sources"] == added

    found = installation.call("source_search", query="北门")["passages"]
    assert [each["title"] for each in found] == ["Gate / 北门"] * 2
    assert "needs a title" in installation.refusal("import", "-")


def test_a_named_encoding_wins_over_the_one_that_a_page_declares(space):
    import_files(space, {"a.html": '<meta charset="iso-8859-1"><p>北门十点关'.encode("gbk")}, encoding="gbk")
    assert bodies(space) == ["北门十点关"]


def test_a_preview_counts_a_conversation_in_two_exports_once(space):
    files = {"old.json": [gpt_chat("Hello")], "copy.json": [gpt_chat("Hello")], "new.json": [gpt_chat("Hello", "Hi")]}
    preview, done = import_files(space, files, dry_run=True), import_files(space, files)
    assert preview.counts == done.counts
    assert (done.sessions, done.messages) == (1, 2)


def test_text_past_a_limit_makes_the_import_fail(space):
    files = {"a.md": b"x" * (limits.SOURCE + 1), "b.json": [gpt_chat("y" * (limits.MESSAGE + 1), "Kept")]}
    report = import_files(space, files)
    assert (len(report.refused), report.messages) == (2, 1)


def test_an_uploaded_folder_may_be_hidden_itself_but_what_is_hidden_in_it_is_left_out(space):
    kept, *_hidden = paths = [".claude/projects/log.jsonl", ".claude/.credentials.json", "vault/.obsidian/a.md"]
    uploads.stage(space, batch := uuid4(), [(path, io.BytesIO(b"{}")) for path in paths])
    assert uploads.staged(space, batch) == [kept]
    uploads.discard(space, batch)


def test_a_space_file_is_sent_to_the_command_that_takes_it(space):
    [skip] = import_files(space, {"Home.xingxi": b"\x1f\x8b"}).skipped
    assert "space import FILE" in skip["reason"]

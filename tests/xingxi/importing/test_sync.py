import shutil
import zipfile
from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps

from knowledge import memories, sources
from knowledge.memories import Wording, flags
from knowledge.models import Flag, Memory
from knowledge.notes import index
from knowledge.notes.links import find_backlinks
from spaces.models.actor import AGENT
from tests.support import make
from tests.xingxi.importing.exports import lines
from xingxi.importing.documents import renames
from xingxi.importing.inputs.files import on_disk, walk_files
from xingxi.importing.report import Options
from xingxi.importing.run import Import
from xingxi.review import inbox

GATE = "The gate code changes on Friday. Ask the warden at the north lodge for the new one before you drive up."
GATE_IN_CHINESE = "大门密码每周五更换。上山之前先去北边的小屋，找管理员要新的密码。"


@pytest.fixture
def vault(tmp_path):
    (folder := tmp_path / "vault").mkdir()
    (folder / "Gate.md").write_text(GATE)
    (folder / "Tides.md").write_text("Spring tides come twice a month.")
    return folder


def sync(space, folder, *, mirror=True, progress=lambda *_: None, **options):
    return Import(space, Options(**options), [folder] if mirror else []).run(list(walk_files([folder])), progress)


def counts(report):
    return {
        name: count for name, count in vars(report).items() if isinstance(count, int) and name != "unchanged" and count
    }


def note(space, title):
    return space.sources.filter(record__current__title=title).latest("pk")


def remember(source, words):
    proposal = Wording(words, words, "concept"), [make.quote(source, words)], Memory.Author.OWNER
    return memories.accept(memories.propose(source.space, *proposal))


def flagged(space):
    return list(space.flags.filter(is_open=True).values_list("note", "reason"))


def test_a_note_that_is_gone_leaves_search_and_its_memories_are_flagged(space, vault):
    sync(space, vault)
    remember(gate := note(space, "Gate"), "changes on Friday")
    (vault / "Gate.md").unlink()
    report = sync(space, vault)
    assert (counts(report), report.retiring) == ({"gone": 1}, [str(vault / "Gate.md")])
    assert make.passages(space, "gate") == []
    assert "removed" in make.call(space, "context_get", query="Friday")["entries"][0]["warning"]
    assert "removed" in make.call(space, "read", ref=make.id_of(gate))["warning"]
    assert remember(note(space, "Gate"), "north lodge").status == "accepted"
    assert counts(sync(space, vault)) == {}


@pytest.mark.parametrize("mirror", [True, False])
def test_a_note_that_comes_back_is_live_again_and_its_flags_go(space, vault, mirror):
    sync(space, vault)
    remember(gate := note(space, "Gate"), "changes on Friday")
    (vault / "Gate.md").unlink()
    sync(space, vault)
    (vault / "Gate.md").write_text(GATE)
    assert counts(sync(space, vault, mirror=mirror)) == {"returned": 1}
    assert (make.passages(space, "gate"), note(space, "Gate"), list(inbox.list_entries(space))) == ([GATE], gate, [])


def test_a_note_that_comes_back_edited_leaves_only_its_lost_quotes_flagged(space, vault):
    sync(space, vault)
    for words in ("changes on Friday", "north lodge"):
        remember(note(space, "Gate"), words)
    (vault / "Gate.md").unlink()
    sync(space, vault)
    (vault / "Gate.md").write_text(GATE.replace("Friday", "Monday"))
    sync(space, vault)
    assert flagged(space) == [("changes on Friday", "quote_gone")]


@pytest.mark.parametrize("is_answered", [True, False])
def test_a_return_leaves_an_agents_doubt_as_it_was(space, vault, is_answered):
    sync(space, vault)
    flags.raise_flag(memory := remember(note(space, "Gate"), "Friday"), Flag.Reason.WRONG, "No", AGENT)
    flags.set_open(memory, not is_answered)
    (vault / "Gate.md").unlink()
    sync(space, vault)
    (vault / "Gate.md").write_text(GATE)
    sync(space, vault)
    assert flagged(space) == ([] if is_answered else [("No", "wrong")])


def test_without_sync_removing_a_file_changes_nothing(space, vault):
    sync(space, vault)
    (vault / "Gate.md").unlink()
    assert (counts(sync(space, vault, mirror=False)), make.passages(space, "gate")) == ({}, [GATE])


@pytest.mark.parametrize("left", [None, [], [".DS_Store", "desktop.ini"]], ids=["missing", "empty", "litter"])
def test_a_missing_or_empty_folder_retires_nothing(space, vault, left):
    sync(space, vault)
    shutil.rmtree(vault)
    if left is not None:
        (vault / "subfolder").mkdir(parents=True)
        for name in left:
            (vault / name).write_text("x")
    report = sync(space, vault)
    assert (counts(report), make.passages(space, "gate")) == ({}, [GATE])
    assert "missing or empty" in report.skipped[0]["reason"]


def test_a_disk_that_is_unplugged_midway_retires_nothing(space, vault):
    sync(space, vault)
    (vault / "Gate.md").unlink()
    assert counts(sync(space, vault, progress=lambda *_: shutil.rmtree(vault, ignore_errors=True))) == {}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.symlink_to("unplugged"),
        lambda path: path.with_name(".Gate.md.icloud").touch(),
    ],
    ids=["empty", "broken link", "offloaded"],
)
def test_a_file_that_is_there_but_unreadable_stays(space, vault, spoil):
    sync(space, vault)
    (vault / "Gate.md").unlink()
    spoil(vault / "Gate.md")
    assert (counts(sync(space, vault)), make.passages(space, "gate")) == ({}, [GATE])


def test_the_notes_in_a_subfolder_that_cannot_be_listed_stay(space, vault, monkeypatch):
    (locked := vault / "locked").mkdir()
    (vault / "Gate.md").rename(locked / "Gate.md")
    sync(space, vault)
    (locked / "Gate.md").unlink()
    listing = Path.iterdir

    def refuse(path):  # Permissions do not bind root, which tests may run as.
        if path == locked:
            raise PermissionError
        return listing(path)

    monkeypatch.setattr(Path, "iterdir", refuse)
    assert counts(sync(space, vault)) == {}


def test_a_sync_keeps_to_its_folder_and_its_space(space, outsider, vault):
    (other := vault.with_name("vault 2")).mkdir()
    (other / "Ferry.md").write_text("The ferry leaves at six.")
    for each, folder in [(space, vault), (space, other), (outsider, vault)]:
        sync(each, folder)
    (other / "Ferry.md").unlink()
    (vault / "Gate.md").unlink()
    assert counts(sync(space, vault)) == {"gone": 1}
    assert (len(make.passages(space, "ferry")), make.passages(outsider, "gate")) == (1, [GATE])


def test_a_text_stays_while_another_file_or_a_paste_holds_it(space, vault):
    make.source(space, (vault / "Tides.md").read_text(), "Tides")
    (vault / "z").mkdir()
    shutil.copy(vault / "Gate.md", vault / "z")
    sync(space, vault)
    (vault / "Gate.md").unlink()
    (vault / "Tides.md").unlink()
    sync(space, vault)
    assert (make.passages(space, "gate"), len(make.passages(space, "tides"))) == ([GATE], 1)
    assert note(space, "Gate").origin == str(vault / "z" / "Gate.md")


def test_a_moved_note_is_the_same_source(space, vault):
    sync(space, vault)
    gate = note(space, "Gate")
    (vault / "Hut").mkdir()
    moved = (vault / "Gate.md").rename(vault / "Hut" / "Gate.md")
    report = sync(space, vault)
    assert (counts(report), report.moving) == ({"moved": 1}, [{"from": str(vault / "Gate.md"), "to": str(moved)}])
    assert (note(space, "Gate"), note(space, "Gate").origin) == (gate, str(moved))


def test_links_find_a_moved_note_by_its_new_name(space, vault):
    (vault / "Gate.md").write_text(f"---\ntitle: The gate\n---\n{GATE}")
    (vault / "Hut.md").write_text("See [[Lodge]].")
    sync(space, vault)
    index.catch_up(space)
    assert not find_backlinks(note(space, "The gate")).first
    (vault / "Gate.md").rename(vault / "Lodge.md")
    sync(space, vault)
    index.catch_up(space)
    assert [backlink.source.title for backlink in find_backlinks(note(space, "The gate")).first] == ["Hut"]


def test_after_the_whole_folder_has_moved_an_edit_replaces_the_old_text(space, vault):
    sync(space, vault)
    vault = vault.rename(vault.with_name("elsewhere"))
    assert counts(sync(space, vault)) == {"moved": 2}
    (vault / "Gate.md").write_text("The gate is gone.")
    sync(space, vault)
    assert make.passages(space, "gate") == ["The gate is gone."]


@pytest.mark.parametrize("syncs_between", [0, 1])
def test_a_renamed_note_carries_on_from_its_old_self(space, vault, syncs_between):
    sync(space, vault)
    make.change(remember(note(space, "Gate"), "changes on Friday"), "It changes on Sunday")
    (vault / "Gate.md").unlink()
    for _ in range(syncs_between):
        sync(space, vault)
    (vault / "Lodge.md").write_text(GATE)
    assert counts(sync(space, vault)) == {"moved": 1}
    [passage] = make.call(space, "source_search", query="gate")["passages"]
    assert (passage["title"], passage["changes"][0]["body"], flagged(space)) == ("Lodge", "It changes on Sunday", [])
    assert note(space, "Gate").record.replaced_by == note(space, "Lodge").record


@pytest.mark.parametrize("hour", ["six", "ten"])
def test_tags_that_a_short_note_gains_as_it_is_renamed_hold_for_its_memories(space, vault, hour):
    text = "{}\nThe gym opens at {}."
    (vault / "Small.md").write_text(text.format(pills := "I take sertraline every morning.", "six"))
    sync(space, vault)
    remember(note(space, "Small"), pills)
    (vault / "Small.md").rename(vault / "Health.md").write_text(text.format(f"<private>{pills}</private>", hour))
    assert counts(sync(space, vault)) == {"moved": 1}
    assert "sertraline" not in str(make.call(space, "recall", query="take every morning")["items"])


@pytest.mark.parametrize(
    ("text", "kept", "old", "new"),
    [(GATE, "north lodge", "Friday", "Monday"), (GATE_IN_CHINESE, "管理员", "周五", "周一")],
)
def test_a_note_that_is_edited_as_it_is_renamed_carries_on(space, vault, text, kept, old, new):
    (vault / "Gate.md").write_text(text, "utf-8")
    sync(space, vault)
    for words in (kept, old):
        remember(note(space, "Gate"), words)
    (vault / "Gate.md").rename(vault / "Lodge.md").write_text(text.replace(old, new), "utf-8")
    (vault / "Ferry.md").write_text("The ferry leaves at six.")
    assert counts(sync(space, vault)) == {"moved": 1, "sources": 1}
    assert note(space, "Gate").record.replaced_by == note(space, "Lodge").record
    assert flagged(space) == [(old, "quote_gone")]


@pytest.mark.parametrize(
    ("staying", "leaving", "arriving"),
    [([], [], ["Monday", "Sunday"]), ([], ["Sunday"], ["Monday"]), (["Sunday"], [], ["Monday"])],
    ids=["two heirs", "two forebears", "a template"],
)
def test_like_notes_are_not_taken_for_a_rename_when_it_is_in_doubt(space, vault, staying, leaving, arriving):
    def write(days):
        for day in days:
            (vault / f"{day}.md").write_text(GATE.replace("Friday", day))

    write(staying + leaving)
    sync(space, vault)
    for name in ["Gate", *leaving]:
        (vault / f"{name}.md").unlink()
    write(arriving)
    assert counts(sync(space, vault)) == {"gone": 1 + len(leaving), "sources": len(arriving)}


def test_past_the_limit_of_comparing_every_note_still_arrives(space, vault, monkeypatch):
    monkeypatch.setattr(renames, "COMPARED", renames.SMALLEST)
    sync(space, vault)
    (vault / "Gate.md").rename(vault / "A.md").write_text(GATE + " Soon.")
    (vault / "B.md").write_text("Another")
    assert counts(sync(space, vault)) == {"gone": 1, "sources": 2}


def test_a_dry_run_tells_what_a_sync_does_and_changes_nothing(space, vault):
    (vault / "Ferry.md").write_text("The ferry leaves at six.")
    sync(space, vault)
    (vault / "Gate.md").rename(vault / "Lodge.md").write_text(GATE + " Soon.")
    (vault / "Tides.md").rename(vault / "Sea.md")
    (vault / "Ferry.md").unlink()
    before = list(space.imported.values()), list(space.records.values())
    preview = sync(space, vault, dry_run=True)
    assert (list(space.imported.values()), list(space.records.values())) == before
    assert (preview, counts(preview)) == (sync(space, vault), {"moved": 2, "gone": 1})


@pytest.mark.parametrize("from_before_syncing", [False, True])
def test_what_came_from_a_zip_or_a_graph_goes_with_its_file(space, vault, from_before_syncing):
    with zipfile.ZipFile(vault / "old.zip", "w") as archive:
        archive.writestr("notes/Ferry.md", "The ferry leaves at six.")
    (vault / "memory.json").write_bytes(lines({"type": "entity", "name": "Boat", "observations": ["Is blue"]}))
    sync(space, vault, mirror=False)
    if from_before_syncing:
        space.imported.update(file="", stamp="")
        import_module("knowledge.migrations.0010_gone_files").name_files(apps, None)
    assert sorted(space.imported.values_list("file", flat=True)) == sorted(map(str, vault.iterdir()))
    assert counts(sync(space, vault)) == {}
    (vault / "old.zip").unlink()
    (vault / "memory.json").unlink()
    assert (counts(sync(space, vault)), make.passages(space, "ferry boat")) == ({"gone": 2}, [])


def test_deleting_a_gone_note_leaves_neither_its_name_nor_its_quote(space, vault):
    sync(space, vault)
    remember(note(space, "Gate"), "changes on Friday")
    (vault / "Gate.md").unlink()
    sync(space, vault)
    sources.delete_source(note(space, "Gate"))
    assert (space.imported.filter(file__contains="Gate").count(), space.flags.count()) == (0, 0)
    (vault / "Gate.md").write_text(GATE)
    assert counts(sync(space, vault)) == {}


@pytest.mark.parametrize("mirror", [True, False])
def test_a_deleted_note_stays_deleted_when_its_file_is_renamed(space, vault, mirror):
    sync(space, vault)
    sources.delete_source(note(space, "Gate"))
    (vault / "Gate.md").rename(vault / "North gate.md")
    report = sync(space, vault, mirror=mirror)
    assert (counts(report), "You deleted this" in report.skipped[0]["reason"]) == ({}, True)
    assert counts(sync(space, vault, mirror=mirror, restore_deleted=True)) == {"sources": 1}
    assert sync(space, vault, mirror=False).skipped == []


def test_the_command_syncs_and_refuses_a_missing_folder(installation, vault):
    installation.run("space", "create", "Home")
    installation.run("import", vault)
    (vault / "Gate.md").unlink()
    preview = installation.attempt("import", vault, "--sync", "--dry-run").stdout
    assert preview.startswith(f"Gone {vault / 'Gate.md'}\nWould change:\n  Files gone: 1")
    assert installation.run("import", vault, "--sync")["gone"] == 1
    assert "no file or folder" in installation.refusal("import", vault / "unplugged", "--sync")


def upload(space, path, shown_as):
    return Import(space, Options()).run([on_disk(path, shown_as)])


@pytest.mark.parametrize("shown_as", ["vault/Gate.md", "Gate.md"])
@pytest.mark.parametrize("is_uploaded_first", [True, False])
@pytest.mark.parametrize("reason", [Flag.Reason.FILE_GONE, Flag.Reason.QUOTE_GONE])
def test_a_note_follows_its_file_though_it_was_also_uploaded(space, vault, shown_as, is_uploaded_first, reason):
    if is_uploaded_first:
        upload(space, vault / "Gate.md", shown_as)
    sync(space, vault)
    upload(space, vault / "Gate.md", shown_as)
    remember(note(space, "Gate"), "changes on Friday")

    if reason == Flag.Reason.FILE_GONE:
        (vault / "Gate.md").unlink()
    else:
        (vault / "Gate.md").write_text(GATE.replace("Friday", "Monday"))
    sync(space, vault)

    assert flagged(space) == [("changes on Friday", reason)]
    assert not sources.searchable(space).filter(current__body=GATE).exists()


def test_a_note_edited_between_its_upload_and_its_first_sync_is_replaced(space, vault):
    upload(space, vault / "Gate.md", "vault/Gate.md")
    (vault / "Gate.md").write_text(GATE.replace("Friday", "Monday"))

    assert sync(space, vault).replaced == 1
    assert not sources.searchable(space).filter(current__body=GATE).exists()


def test_a_renamed_note_lists_the_memories_that_cite_its_earlier_text(space, vault):
    sync(space, vault)
    memory = remember(note(space, "Gate"), "changes on Friday")
    (vault / "Gate.md").rename(vault / "Lodge.md")
    sync(space, vault)

    assert list(sources.list_citing_memories(note(space, "Lodge"))) == [memory]

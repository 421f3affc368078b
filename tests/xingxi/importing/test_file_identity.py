"""One file is one source however it arrives, and two files are two."""

import shutil

import pytest

from knowledge import sources
from knowledge.notes import index
from knowledge.notes.links import find_backlinks
from spaces.models import Imported
from tests.xingxi.importing.exports import zipped
from tests.xingxi.importing.helpers import import_files
from tests.xingxi.importing.test_sync import counts, sync
from xingxi.importing.inputs.files import on_disk
from xingxi.importing.report import Options
from xingxi.importing.run import Import

FRIDAY, MONDAY = b"The gate opens on Friday.", b"The gate opens on Monday."
OTHER = b"Buy stamps"
TWINS = {"vault/home/todo.md": FRIDAY, "vault/work/todo.md": FRIDAY}


def live(space, under=""):
    rows = space.sources.filter(record__is_live=True).values_list("origin", "record__current__body")
    return sorted((origin.removeprefix(f"{under}/"), body.encode()) for origin, body in rows)


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text)


@pytest.mark.parametrize("alone", ["Gate.md", "notes/Gate.md"])
def test_a_note_uploaded_again_without_its_folder_replaces_itself(space, alone):
    import_files(space, {"vault/notes/Gate.md": FRIDAY})
    assert import_files(space, {alone: OTHER}, dry_run=True).replacing == ["vault/notes/Gate.md"]
    import_files(space, {alone: OTHER})
    assert live(space) == [("vault/notes/Gate.md", OTHER)]
    assert counts(import_files(space, {"vault/notes/Gate.md": OTHER})) == {}


@pytest.mark.parametrize(("text", "count"), [(MONDAY, 1), (OTHER, 2)])
def test_a_lone_note_is_known_again_in_its_folder_by_its_words(space, text, count):
    import_files(space, {"Gate.md": FRIDAY})
    import_files(space, {"vault/Gate.md": text})
    assert ("vault/Gate.md", text) in live(space)
    assert len(live(space)) == count


def test_a_lone_note_replaces_the_namesake_that_it_is_most_like(space):
    import_files(space, {"vault/home/todo.md": OTHER, "vault/work/todo.md": FRIDAY})
    import_files(space, {"todo.md": MONDAY})
    assert live(space) == [("vault/home/todo.md", OTHER), ("vault/work/todo.md", MONDAY)]


def test_a_lone_note_replaces_nothing_in_a_doubt(space):
    import_files(space, TWINS)
    assert import_files(space, {"todo.md": MONDAY}).replaced == 0


def test_namesakes_that_are_uploaded_together_are_different_files(space):
    import_files(space, {"vault/Gate.md": FRIDAY})
    assert import_files(space, {"Gate.md": MONDAY, "vault/Gate.md": FRIDAY}).replaced == 0


def test_an_edited_note_of_an_imported_folder_may_be_uploaded_and_still_follows_its_file(space, tmp_path):
    write(tmp_path, {"Gate.md": FRIDAY, "Post.md": OTHER})
    sync(space, tmp_path)
    import_files(space, {"Gate.md": MONDAY})
    assert live(space, tmp_path) == [("Gate.md", MONDAY), ("Post.md", OTHER)]
    (tmp_path / "Gate.md").unlink()
    assert counts(sync(space, tmp_path)) == {"gone": 1}


def test_two_files_with_one_text_stay_two_and_links_tell_them_apart(space):
    files = {**TWINS, "vault/Plan.md": b"See [[work/todo]]."}
    assert import_files(space, files, dry_run=True).sources == 3
    assert import_files(space, files).sources == 3
    index.catch_up(space)
    linked = [source.origin for source in space.sources.all() if find_backlinks(source).first]
    assert linked == ["vault/work/todo.md"]
    assert counts(import_files(space, files)) == {}


def test_the_same_files_in_another_zip_add_nothing(space):
    assert import_files(space, {"vault.zip": zipped(TWINS)}).sources == 2
    assert counts(import_files(space, {"vault (1).zip": zipped(TWINS)})) == {}


def test_each_of_two_such_files_has_its_own_history(space):
    import_files(space, TWINS)
    work = space.sources.get(origin="vault/work/todo.md")
    import_files(space, {**TWINS, "vault/work/todo.md": MONDAY})
    assert live(space) == [("vault/home/todo.md", FRIDAY), ("vault/work/todo.md", MONDAY)]
    import_files(space, {"vault/work/todo.md": FRIDAY})
    sources.delete_source(space.sources.get(origin="vault/home/todo.md"))
    import_files(space, TWINS)
    assert list(space.sources.filter(record__is_live=True)) == [work]


def test_a_watch_keeps_a_new_copy_apart_and_a_moved_folder_keeps_both(space, tmp_path):
    write(tmp_path, {"vault/home/todo.md": FRIDAY})
    sync(space, tmp_path / "vault")
    write(tmp_path, TWINS)
    Import(space, Options(), roots=[tmp_path / "vault"]).run([on_disk(tmp_path / "vault/work/todo.md")])
    assert live(space, tmp_path) == sorted(TWINS.items())
    shutil.move(tmp_path / "vault", tmp_path / "moved")
    assert counts(sync(space, tmp_path / "moved")) == {"moved": 2}
    assert live(space, tmp_path / "moved") == [("home/todo.md", FRIDAY), ("work/todo.md", FRIDAY)]


def test_importing_again_parts_files_that_an_earlier_release_made_one(space):
    import_files(space, {"vault/work/todo.md": FRIDAY})
    space.imported.create(key=Imported.make_key("vault/home/todo.md"), record=space.sources.get().record)
    assert counts(import_files(space, TWINS)) == {"sources": 1}
    assert live(space) == sorted(TWINS.items())

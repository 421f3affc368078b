import json
import os
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
import watchfiles

from xingxi.importing.sync import watcher
from xingxi.importing.sync.watcher import Watcher


@pytest.fixture
def vault(tmp_path):
    (folder := tmp_path / "vault" / "sub").mkdir(parents=True)
    (folder.parent / "a.md").write_text("First")
    (folder / "b.md").write_text("Second")
    return folder.parent


@pytest.fixture
def watch(monkeypatch):
    """Starts a watch, and gives a function that waits for its next batch's names and whether any came or went."""
    monkeypatch.setattr(watcher, "TICK_SECONDS", 0.05)
    monkeypatch.setattr(watcher, "STILL_SECONDS", 0.3)
    (deadline := threading.Timer(30, (stop := threading.Event()).set)).start()

    def watch(*roots):
        batches = Watcher(roots, stop).batches()
        next(batches)
        return lambda: (lambda batch: ([file.name.name for file in batch.files], batch.names_changed))(next(batches))

    yield watch
    deadline.cancel()


def test_one_edit_is_all_that_is_looked_at(watch, vault, monkeypatch):
    change, walked, walk = watch(vault), [], os.walk
    monkeypatch.setattr(os, "walk", lambda path: walked.append(path) or walk(path))
    (vault / ".hidden.md").write_text("Hidden")
    (vault / "a.md").write_text("Again")
    assert (change(), walked) == ((["a.md"], False), [vault / "a.md"])


def test_subfolders_are_followed_as_they_come_move_and_go(watch, vault, tmp_path):
    change = watch(vault)
    (vault / "sub").rename(vault / "moved")
    assert change() == (["b.md"], True)
    (vault / "moved" / "b.md").write_text("Again")
    assert change() == (["b.md"], False)
    (vault / "moved").rename(tmp_path / "outside")
    assert change() == ([], True)
    (vault / "link").symlink_to(tmp_path / "outside")
    (vault / "c.md").write_text("Third")
    assert change() == (["c.md"], True)


@pytest.mark.parametrize("remove", [shutil.rmtree, lambda path: path.rename(path.with_name("away"))])
def test_a_folder_that_vanishes_and_returns_is_watched_again(watch, vault, remove):
    change = watch(vault)
    remove(vault)
    assert change() == ([], True)
    vault.mkdir()
    (vault / "c.md").write_text("Third")
    assert change() == (["c.md"], True)
    (vault / "c.md").write_text("Again")
    assert change() == (["c.md"], False)


def test_a_single_file_is_followed_through_saves_that_replace_it(watch, vault):
    change = watch(vault / "a.md")
    for text in ("Again", "And again"):
        (vault / "draft").write_text(text)
        (vault / "draft").replace(vault / "a.md")
        assert change() == (["a.md"], False)


def test_a_name_that_is_not_unicode_does_not_end_the_watch(watch, vault, monkeypatch):
    monkeypatch.setattr(watcher, "RESCAN_SECONDS_WITHOUT_EVENTS", 0.2)
    change = watch(vault)
    Path(vault, os.fsdecode(b"caf\xe9.md")).write_text("Third")
    assert change() == (["caf\ufffd.md"], True)


def test_without_events_it_says_so_once_and_looks_now_and_then(watch, vault, monkeypatch):
    def refuse(*_paths, **_options):
        raise OSError("OS file watch limit reached.")

    monkeypatch.setattr(watchfiles, "watch", refuse)
    monkeypatch.setattr(watcher, "RESCAN_SECONDS_WITHOUT_EVENTS", 0.2)
    batches = Watcher([vault]).batches()
    assert "limit reached" in next(batches).trouble
    (vault / "a.md").write_text("Again")
    batch = next(batches)
    assert ([file.name.name for file in batch.files], batch.trouble) == (["a.md"], "")


def test_the_command_follows_a_rename_and_a_removal(installation, vault):
    installation.run("space", "create", "Vault")
    with installation.start("import", vault, "--watch", "--sync", "--json", stdout=subprocess.PIPE) as process:

        def reported(*names):
            report = json.loads(process.stdout.readline())
            return [report[name] for name in names]

        try:
            assert reported("sources") == [2]
            (vault / "a.md").rename(vault / "c.md")
            assert reported("moved", "gone", "unchanged") == [1, 0, 0]
            shutil.rmtree(vault / "sub")
            assert reported("gone") == [1]
        finally:
            process.terminate()

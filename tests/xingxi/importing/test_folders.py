from uuid import uuid4

import pytest
from django.conf import settings
from django.db import OperationalError

from spaces.lib.errors import AppError
from spaces.models.actor import AGENT
from tests.support import make
from tests.support.installation import execute
from xingxi.importing import formats
from xingxi.importing.sync import folders, supervisor
from xingxi.importing.sync.watcher import Watcher


@pytest.fixture
def vault(tmp_path):
    (folder := tmp_path / "vault" / "sub").mkdir(parents=True)
    (folder.parent / "a.md").write_text("First")
    return folder.parent


@pytest.fixture
def idle_followers(monkeypatch):
    """Makes the threads that a supervisor starts do nothing."""
    monkeypatch.setattr(supervisor.Follower, "run", lambda _self: None)


def sync_once(follower):
    watcher = Watcher([follower.root])
    follower.sync(next(watcher.batches()), watcher, is_first=True)
    follower.folder.refresh_from_db()


def test_a_path_may_be_quoted_or_start_at_home(space, home):
    (home / "My notes").mkdir()
    assert folders.add(space, ' "~/My notes/" ').path == str(home / "My notes")


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("notes", "full path"),
        ("~nobody-at-all/notes", "no such folder"),
        ("{vault}/a.md", "no such folder"),
        ("{vault}/" + "x" * 300, "no such folder"),
        ("{vault}\0", "NUL"),
        ("{vault}", "overlaps"),
        ("{vault}/sub", "overlaps"),
        ("{vault}/..", "overlaps"),
        ("{data}", "own data"),
        ("{data}/..", "own data"),
    ],
)
def test_a_bad_path_is_refused(space, vault, path, reason):
    folders.add(space, str(vault))
    with pytest.raises(AppError, match=reason):
        folders.add(space, path.format(vault=vault, data=settings.DATA_DIR))
    assert space.synced_folders.count() == 1


def test_only_the_owner_chooses_folders(space, vault):
    with pytest.raises(AppError, match="Only a person"):
        folders.add(space, str(vault), actor=AGENT)


def test_a_restart_reads_only_what_has_changed(space, vault, monkeypatch):
    sync_once(supervisor.Follower(folder := folders.add(space, str(vault))))
    (vault / "b.md").write_text("Second")
    read, parse = [], formats.parse
    monkeypatch.setattr(formats, "parse", lambda file: read.append(file.name.name) or parse(file))
    sync_once(supervisor.Follower(folder))
    assert (read, folder.state, folder.result["sources"]) == (["b.md"], "in_step", 1)


def test_a_failure_is_shown_until_a_retry_works(space, vault, monkeypatch):
    def refuse(*_arguments):
        raise OperationalError("database is locked")

    follower = supervisor.Follower(folder := folders.add(space, str(vault)))
    with monkeypatch.context() as patch:
        patch.setattr(supervisor, "drop_unchanged", refuse)
        follower.attempt()
    folder.refresh_from_db()
    assert (folder.state, "busy" in folder.error) == ("failed", True)
    sync_once(follower)
    assert (folder.state, folder.error, make.passages(space, "first")) == ("in_step", "", ["First"])


@pytest.mark.usefixtures("idle_followers")
def test_one_supervisor_follows_a_folder_and_another_takes_over(space, vault):
    folder, first, second = folders.add(space, str(vault)), supervisor.Supervisor(), supervisor.Supervisor()
    first.reconcile()
    second.reconcile()
    assert (list(first.running), list(second.running)) == ([folder.uuid], [])
    first.lock.release()
    second.reconcile()
    follower = second.running[folder.uuid]
    folders.stop(folder)
    second.reconcile()
    second.lock.release()
    assert (follower.stop.is_set(), second.running) == (True, {})


def test_a_folder_outlives_the_server_that_followed_it(installation, vault):
    def stored():
        return {body for (body,) in execute(database, "SELECT body FROM spaces_version")}

    installation.run("space", "create", "Home")
    database = installation.folder / "xingxi.sqlite"
    execute(
        database,
        "INSERT INTO spaces_syncedfolder (uuid, space_id, path, language, state, done, total, error, skipped, result, "
        f"updated_at) SELECT '{uuid4().hex}', id, '{vault}', 'en', 'reading', 0, 0, '', '[]', '{{}}', '2025-01-01' "
        "FROM spaces_space",
    )
    with installation.serve() as first:
        make.eventually(stored, 60)
        with installation.serve():
            first.process.kill()
            (vault / "b.md").write_text("Second")
            make.eventually(lambda: stored() == {"First", "Second"}, 60)

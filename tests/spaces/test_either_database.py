"""Where SQLite and PostgreSQL would differ if left to themselves."""

import io
import random

import pytest
from django.contrib.auth.models import User

from knowledge.models import NoteLink
from knowledge.notes import index
from spaces import people
from spaces.db import is_postgres, staging, vault
from spaces.db.lists import any_of
from spaces.db.locks import Lock
from spaces.db.postgres import staging as table
from spaces.lib.folder import data_folder
from spaces.models import Thread
from tests.support import make

TITLES = ["b", "B", "é", "_", 'a "b", {c}\\', "NULL", "a\nb", "", "潮", "50%"]


@pytest.fixture
def threads(space):
    return [space.threads.create(title=title) for title in TITLES]


def test_a_list_may_hold_any_text_or_nothing(threads):
    assert list(Thread.objects.filter(title__in=any_of(TITLES[2:]))) == threads[2:]
    assert list(Thread.objects.exclude(title__in=any_of([]))) == threads


def test_a_name_with_an_accent_finds_its_account(db):
    assert User.objects.create(username="zoé") == people.user_named("Zoé")


def test_a_link_too_long_for_an_index_is_stored(space):
    letters = [chr(code) for code in range(0x20000, 0x2A000)]
    address = "".join(f"({''.join(random.Random(part).sample(letters, 200))})" for part in range(10))
    make.source(space, f"# Note\n[far]({address})")
    index.catch_up(space)
    assert NoteLink.objects.count() == 1


def test_a_named_lock_has_one_holder(db):
    with Lock("test"), Lock("test").if_free() as is_free, Lock("other").if_free() as is_other_free:
        assert (is_free, is_other_free) == (False, True)
    with Lock("test").if_free() as is_free:
        assert is_free


def test_a_secret_is_where_every_process_finds_it(db):
    vault.put("test", "made-up")
    file = data_folder().secrets_file
    assert (vault.get("test"), file.exists() and "made-up" in file.read_text()) == ("made-up", not is_postgres())
    vault.put("test", "")
    assert vault.get("test") == ""


def test_uploads_are_kept_whole_until_they_are_discarded_or_old(db, monkeypatch):
    monkeypatch.setattr(table, "PIECE_BYTES", 4)
    files = {"a/b.md": b"\x00\xff ten long", "../empty": b""}
    for batch in ("one-1", "two-1"):
        for path, content in [("a/b.md", b"an earlier and longer file"), *files.items()]:
            staging.put(batch, path, io.BytesIO(content))
    assert (data_folder().uploads / "one-1").exists() != is_postgres()
    with staging.on_disk("one-1") as stored:
        assert {path: file.read_bytes() for path, file in stored.items()} == files
    staging.discard("one-")
    staging.discard_older(3600)
    assert (staging.paths("one-1"), sorted(staging.paths("two-1"))) == ([], sorted(files))
    staging.discard_older(-1)
    assert staging.paths("two-1") == []

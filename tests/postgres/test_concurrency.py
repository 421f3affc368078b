"""Writers to different spaces run side by side on PostgreSQL, so keys are not committed in order."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import numpy as np
import pytest
from django.db import OperationalError, connection

from spaces import preferences
from spaces.db import connections
from spaces.db.faults import is_busy
from spaces.db.locks import Lock
from spaces.models import Embedding, Passage, Record
from spaces.search.embeddings import indexer, loading, state
from spaces.search.index import repair
from spaces.transactions import write_transaction
from tests.support import make

pytestmark = [pytest.mark.postgres, pytest.mark.django_db(transaction=True)]


def in_thread(work, *arguments):
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(connections.borrow()(work), *arguments).result()


def can_write(subject):
    try:
        with write_transaction(subject, wait=0):
            return True
    except OperationalError as error:
        assert is_busy(error)
        return False


@contextmanager
def uncommitted(space, work):
    """Another thread has done some work in a transaction, which it commits when told to or when the block ends."""
    has_written, may_commit = threading.Event(), threading.Event()

    @connections.borrow()
    def write():
        with write_transaction(space):
            work()
            has_written.set()
            may_commit.wait(60)

    (thread := threading.Thread(target=write)).start()
    assert has_written.wait(60)
    try:
        yield may_commit.set
    finally:
        may_commit.set()
        thread.join()


def test_a_space_keeps_out_its_own_writers_and_no_space_keeps_out_all(space, outsider):
    with write_transaction(space):
        assert [in_thread(can_write, each) for each in (space, outsider, None)] == [False, True, False]
    with write_transaction(None):
        assert [in_thread(can_write, each) for each in (space, None)] == [False, False]


def test_a_lock_that_went_with_a_savepoint_is_taken_again(space):
    with write_transaction(None):
        with suppress(ZeroDivisionError), write_transaction(space):
            raise ZeroDivisionError
        with write_transaction(space), connection.cursor() as cursor:
            locks = "SELECT count(*) FROM pg_locks WHERE relation = 'spaces_space'::regclass AND mode = 'RowShareLock'"
            assert cursor.execute(locks).fetchone() == (1,)


def test_more_writers_than_the_pool_has_connections_keep_the_index_exact(space, outsider):
    @connections.borrow()
    def write(number):
        for turn in range(3):
            make.said((space, outsider)[number % 2], f"tide {number} turn {turn}")

    with ThreadPoolExecutor(24) as threads:
        list(threads.map(write, range(24)))
    assert Passage.objects.count() == 72
    assert repair.agrees_with_text(space) and repair.agrees_with_text(outsider)


def test_a_passage_that_commits_after_a_later_one_is_still_embedded(space, outsider, monkeypatch):
    preferences.put("semantic", {"model": "fake", "is_folder": False, "generation": "1"})
    with uncommitted(space, lambda: make.said(space, "first")) as commit:
        make.said(outsider, "second")

        class Model:
            def embed(self, texts):
                commit()
                return [np.zeros((1, 4), np.float32) for _text in texts]

        monkeypatch.setattr(loading, "load", lambda _choice: Model())
        list(indexer.embed_all())
    assert (Embedding.objects.count(), state.get_status()["passages"]) == (2, 2)


def test_a_named_lock_is_known_to_be_lost_with_its_connection():
    first, second = Lock("folders"), Lock("folders")
    assert (first.keep(), second.keep()) == (True, False)
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_terminate_backend(%s, 5000)", [first.lock.session.info.backend_pid])
    assert (second.keep(), first.keep()) == (True, False)
    second.release()


def test_a_connection_is_kept_while_rows_are_being_read_from_it(space):
    make.talk(space, "one", "two", "three")
    rows = Record.objects.iterator(1)
    next(rows)
    connections.release()
    assert len(list(rows)) == 2
    connections.release()
    assert connection.connection is None

"""When an idle background server ends."""

import time

import pytest

from mcpbridge.connect.services import connect, disconnect
from xingxi.ops.server.lifetime import Lifetime
from xingxi.ops.server.residence import Residence


@pytest.fixture
def lifetime(space):
    residence = Residence(is_background=True)
    residence.is_ready.set()
    return Lifetime(residence)


def reason_after(lifetime, hours):
    lifetime.residence.used_at = time.time() - hours * 3600
    return lifetime.find_reason_to_end()


def test_it_ends_after_some_idle_hours_unless_it_follows_a_folder(lifetime, space, tmp_path):
    assert (reason_after(lifetime, 3), reason_after(lifetime, 5)) == ("", "it was idle")
    space.synced_folders.create(path=str(tmp_path))
    assert reason_after(lifetime, 5) == ""


def test_a_page_counts_as_use(lifetime, owner):
    reason_after(lifetime, 5)
    owner.get("/")
    assert lifetime.find_reason_to_end() == ""


def test_it_ends_soon_after_the_last_connection_is_removed_on_a_page(lifetime, space):
    connect("codex", space)
    assert reason_after(lifetime, 1) == ""
    disconnect("codex")
    assert (reason_after(lifetime, 0), reason_after(lifetime, 1)) == ("", "the last connection was removed")

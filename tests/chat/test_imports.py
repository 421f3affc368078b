import gc

import pytest
from django.utils import timezone

from chat.capture import imports
from chat.turns import Conversation, Turn
from spaces.models import Record, Thread


@pytest.fixture
def no_collector():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


def rows_in_memory():
    return sum(type(each) in (Record, Thread) for each in gc.get_objects())


def test_a_saved_batch_is_freed_without_the_cycle_collector(space, no_collector):
    turns = [
        Turn(str(n), role, "High tide is at noon.", timezone.now()) for n, role in enumerate(["user", "assistant"])
    ]
    before = rows_in_memory()
    imports.apply_plan(space, imports.plan(space, [Conversation("tides", "Tides", turns)], restore_deleted=False))
    assert rows_in_memory() == before
    assert space.records.count() == 2

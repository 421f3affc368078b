from datetime import datetime
from zoneinfo import ZoneInfo

from django.forms import model_to_dict

from spaces.db import bulk
from spaces.models import Thread
from spaces.text import records


def test_a_built_row_is_what_the_model_would_make(space):
    built, other = (bulk.build(Thread, space=space, title="Tides") for _ in range(2))
    assert model_to_dict(built) == model_to_dict(Thread(space=space, title="Tides", uuid=built.uuid))
    assert built.space is space
    assert built.uuid != other.uuid


def test_rows_get_their_own_keys_across_statements(space):
    threads = [bulk.build(Thread, space=space, title=str(n)) for n in range(2 * bulk.ROWS_PER_STATEMENT + 1)]
    bulk.insert(threads)
    assert dict(space.threads.values_list("pk", "title")) == {thread.pk: thread.title for thread in threads}


def test_a_time_in_another_zone_is_stored_as_the_same_moment(space):
    at = datetime(2024, 3, 1, 7, 30, 0, 250, ZoneInfo("Asia/Shanghai"))
    records.save(records.draft(space, "memory", "Tides", "High at noon.", at=at))
    assert space.records.get(at=at).current.body == "High at noon."

"""A recall runs a few fixed statements, which agree with the ORM's rules that they repeat."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from knowledge.memories import flags
from knowledge.models import Flag
from mcpbridge.pending import count_pending
from spaces.models.actor import IMPORT
from spaces.services import set_chat_recall
from tests.support import make
from tests.support.world import furnish
from xingxi.review import inbox


def count_statements(space, tool):
    with CaptureQueriesContext(connection) as statements:
        make.call(space, tool, query="ferry harbour")
    return len(statements)


def test_more_hits_mean_no_more_statements(space):
    def add(numbers):
        for number in numbers:
            make.memory(space, f"The ferry leaves the harbour at {number}")
            make.talk(space, f"Is the ferry in the harbour on day {number}?", f"The ferry is, on day {number}.")
            make.change(make.memory(space, f"Harbour fee {number}"), f"Ferry fee {number}")

    add(range(10, 12))
    few = count_statements(space, "conversation_recall")
    add(range(12, 20))
    assert count_statements(space, "conversation_recall") <= few + 1 <= 18


def test_the_count_of_waiting_items_is_that_of_the_inbox(space):
    furnish(space, "tide")
    make.change(make.said(space, "Rent is 900"), "Rent is 950", confirm=False)
    partly = make.memory(space, "The gate is red, and the shed is blue.")
    flags.raise_flag(partly, Flag.Reason.QUOTE_GONE, "", IMPORT)
    make.change(partly, "The gate is green.", passage="The gate is red")
    make.summary(make.said(space, "Tea is at four"), "Tea at four", "pending")
    for is_recalled in (True, False):
        set_chat_recall(space, is_recalled)
        assert count_pending(space) == sum(queue.pending(space).count() for queue in inbox.QUEUES) > 0

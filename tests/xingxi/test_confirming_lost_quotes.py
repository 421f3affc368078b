"""A memory that is confirmed after its quote left the note is flagged, by whichever door it is confirmed."""

import pytest

from knowledge import memories
from knowledge.memories.wording import Wording
from knowledge.models import Memory
from spaces.lib.errors import AppError
from tests.support import make
from tests.xingxi.importing.test_lost_quotes import write
from tests.xingxi.importing.test_sync import GATE, flagged, note
from tests.xingxi.test_review_command import review


@pytest.fixture(params=["review page", "memory page", "editor", "command", "command for all"])
def confirm(request, owner, space):
    def confirm(memory):
        if request.param == "review page":
            owner.post(make.url("review_decide", space), {"id": make.id_of(memory), "accept": "1"})
        elif request.param == "memory page":
            owner.post(make.url("memory_accept", space, memory))
        elif request.param == "editor":
            fields = {"title": "Gate", "body": memory.body, "kind": memory.kind, "revision": 1, "confirm": "1"}
            owner.post(make.url("memory_edit", space, memory), fields)
        else:
            review(space, "accept", make.id_of(memory) if request.param == "command" else "--all")
        assert memories.reload_memory(memory).status == "accepted"

    return confirm


@pytest.fixture
def proposal(space):
    write(space, GATE)
    quote = make.quote(note(space, "Gate"), "Friday")
    return memories.propose(
        space, Wording("Gate code", "It changes on Friday.", "concept"), [quote], Memory.Author.MODEL
    )


@pytest.mark.parametrize(("old", "expected"), [("Friday", [("Friday", "quote_gone")]), ("north", [])])
def test_it_is_flagged_only_if_the_edit_took_its_quote(space, proposal, confirm, old, expected):
    write(space, GATE.replace(old, "other"))
    confirm(proposal)
    assert flagged(space) == expected


def test_keeping_it_answers_the_flag_and_undoing_the_confirmation_removes_it(space, proposal):
    write(space, GATE.replace("Friday", "Monday"))
    memories.reopen(memories.accept(proposal))
    assert not space.flags.exists()
    memories.accept(proposal)
    review(space, "accept", make.id_of(proposal))
    memories.restore(memories.archive(proposal))
    assert (space.flags.count(), flagged(space)) == (1, [])


def test_accepting_all_leaves_a_flag_and_names_it(space, proposal):
    memories.accept(proposal)
    write(space, GATE.replace("Friday", "Monday"))
    with pytest.raises(AppError, match=f"{make.id_of(proposal)}: This memory is in doubt"):
        review(space, "accept", "--all")
    assert flagged(space) == [("Friday", "quote_gone")]

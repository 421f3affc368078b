"""A change that is not in force shows nowhere: neither its typed explanation, nor in its conversation's title."""

import json
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from changes import services
from chat import sessions
from tests.support import make
from xingxi.transfer.wiki.export import write_folder

NEW = "The zeppelin hangar rent is 950"


def in_days(days):
    return timezone.now() + timedelta(days=days)


def sources_served(owner, space, **arguments):
    """Whether each door gives the explanation as a source."""
    found = [
        make.passages(space, "zeppelin", **arguments),
        make.passages(space, "", **arguments),
        make.found(space, "zeppelin hangar", **arguments),
    ]
    if not arguments:
        found.append(owner.get(make.url("search", space), {"q": "zeppelin"}).text.count("hangar") * [NEW])
    return {NEW in json.dumps(each) for each in found}


@pytest.mark.parametrize("state", ["pending", "rejected", "scheduled", "lifted", "undone"])
def test_an_explanation_is_not_recalled_unless_its_change_is_in_force(owner, space, state):
    at, confirm = in_days(3) if state == "scheduled" else None, state not in ("pending", "rejected")
    change = make.change(make.memory(space, "Rent is 900"), NEW, "change", at=at, confirm=confirm)
    if state in ("rejected", "lifted"):
        services.archive(change)
    if state == "undone":
        services.undo(change)
    assert sources_served(owner, space) == {False}
    assert "zeppelin" not in str(make.hook(space, "UserPromptSubmit", "What is my zeppelin hangar rent?")).lower()
    assert NEW in owner.get(make.url("source", space, change.evidence)).text


def test_an_explanation_is_recalled_from_its_changes_time(owner, space):
    make.change(make.memory(space, "Rent is 900"), NEW, "change", at=in_days(3))
    before = in_days(1).isoformat()
    with time_machine.travel(in_days(4)):
        assert make.passages(space, "zeppelin") == [NEW]
        assert sources_served(owner, space, asOf=before) == {False}


def test_one_side_of_a_conflict_is_no_plain_source(space):
    make.change(make.memory(space, "Rent is 900"), NEW, "conflict")
    assert (make.passages(space, "zeppelin"), make.in_force(space, "zeppelin")) == ([], [NEW])


def title(space):
    return make.call(space, "session_list")["sessions"][0]["title"]


@pytest.mark.parametrize("given", ["", "Living in Leeds"])
def test_a_scheduled_change_renames_its_conversation_only_when_it_takes_effect(owner, space, given):
    session = sessions.create_session(space, given)
    message = make.said(space, "I live in Leeds and I keep bees", session=session)
    before = title(space)
    change = make.change(message, "I live in York", "change", at=in_days(3), passage="I live in Leeds")
    assert title(space) == before
    with time_machine.travel(in_days(4)):
        assert title(space) == "I keep bees"
        assert "Leeds" not in json.dumps(make.call(space, "conversation_recall", query="bees")["messages"])
    services.archive(change)
    with time_machine.travel(in_days(4)):
        assert title(space) == before


def test_a_scheduled_change_to_a_later_message_does_not_bring_a_renaming_forward(space):
    session = sessions.create_session(space)
    first, second = (make.said(space, body, session=session) for body in ("Rent is 900", "Tea is at four"))
    make.change(second, "Tea is at five", "change", at=in_days(1))
    make.change(first, "Rent is 950", "change", at=in_days(3))
    with time_machine.travel(in_days(2)):
        assert title(space) == "Rent is 900"
    with time_machine.travel(in_days(4)):
        assert title(space) == "Untitled conversation"


def test_the_explanation_of_a_lifted_change_says_so_wherever_it_is_opened(owner, space, tmp_path):
    change = make.change(make.memory(space, "The rent is 900"), NEW)

    def list_warnings(folder):
        write_folder(space, folder, conversations=False)
        texts = [
            "".join(path.read_text() for path in folder.glob("sources/*")),
            owner.get(make.url("source", space, change.evidence)).text,
            json.dumps(make.call(space, "read", ref=make.id_of(change.evidence))),
        ]
        return {"a change that is not in force" in each for each in texts}

    assert list_warnings(tmp_path / "before") == {False}
    services.archive(change)
    assert list_warnings(tmp_path / "after") == {True}

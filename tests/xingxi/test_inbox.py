from datetime import UTC, datetime

import pytest
from bs4 import BeautifulSoup

from knowledge import memories, sources
from knowledge.memories.wording import Wording
from tests.support import make
from xingxi.review import inbox


def test_a_decision_advances_and_can_be_undone(owner, space):
    older, newer = make.pending(space, "Older claim"), make.pending(space, "Newer claim")
    page = owner.get(make.url("review", space))
    assert "<mark>Newer claim</mark>" in page.text
    fields = {"id": make.id_of(newer), "accept": "1", "item": page.context["after_id"]}
    page = owner.post(make.url("review_decide", space), fields, follow=True)
    assert (page.context["memory"], make.recalled(space, "claim")) == (older, ["Newer claim"])
    owner.post(make.url("review_undo", space), {"id": page.context["undo"]})
    assert (make.recalled(space, "claim"), len(inbox.list_entries(space))) == ([], 2)


def test_a_bulk_decision_goes_on_past_an_item_that_cannot_be_decided(space, outsider):
    bare = make.pending(space, "No evidence")
    sources.delete_source(space.sources.get())
    ids = [make.id_of(item) for item in (bare, make.pending(outsider, "Theirs"), make.pending(space, "Fine"))]
    outcome = make.decision(space, ids, "accepted")
    assert (outcome.decided, list(outcome.left)) == (ids[2:], ids[:2])


@pytest.mark.parametrize("group", ["", "source"])
def test_a_proposal_that_quotes_messages_is_dated_by_the_latest(owner, space, group):
    make.pending(space, "From a note")
    said = [make.said(space, "I live in Oslo.", at=datetime(year, 3, 3, tzinfo=UTC)) for year in (2022, 2023, 2021)]
    memories.propose(space, Wording("Home", "Oslo", "concept"), [make.quote(each) for each in said], "agent")
    page = BeautifulSoup(owner.get(make.url("review", space), {"group": group}).text, "html.parser")
    from_messages, from_note = (row.text for row in page.select("#bulk .row-main > p"))
    assert "Said on March 3, 2023" in from_messages
    assert "Said on" not in from_note
    assert "Said on March 3, 2023" in page.select_one(".claim + .meta").text

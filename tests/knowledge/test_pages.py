import pytest
import time_machine
from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext

from knowledge import memories
from knowledge.memories import Wording
from spaces.models import Record, Space
from tests.support import make


def test_pasting_then_making_a_memory(owner, space):
    owner.post(make.url("source_paste", space), {"title": "Note", "body": "One.\r\nTwo."})
    source = space.sources.get()
    fields = {"title": "T", "kind": "rule", "body": "Two it is", "quote": "Two.", "confirm": "1"}
    page = owner.post(make.url("memory_create", space, source), fields, follow=True)
    assert 'One.\n<mark id="passage">Two.</mark>' in page.text
    assert make.recalled(space, "two") == ["Two it is"]


def test_a_stale_edit_is_refused_and_keeps_the_typed_text(owner, space):
    memory = make.memory(space, "First")
    memories.edit(memory, Wording("T", "Second", "concept"), 1)
    fields = {"title": "T", "kind": "concept", "body": "My typed text", "revision": 1}
    page = owner.post(make.url("memory_edit", space, memory), fields)
    assert (page.status_code, memories.reload_memory(memory).body) == (409, "Second")
    assert "My typed text</textarea>" in page.text


def test_comparing_and_restoring_versions(owner, space):
    memory = memories.edit(make.memory(space, "Use Redis", "T"), Wording("T", "Use SQLite", "concept"), 1)
    assert "<del>Redis</del><ins>SQLite</ins>" in owner.get(make.url("memory_history", space, memory)).text
    restore = make.url("memory_edit", space, memory) + "?old=1"
    owner.post(restore, owner.get(restore).context["form"].initial)
    assert (memories.reload_memory(memory).body, memories.reload_memory(memory).revision) == ("Use Redis", 3)


def test_the_library_pages_by_sixty(owner, space):
    for number in range(61):
        make.memory(space, f"memory {number}")
    first = owner.get(make.url("library", space)).context["page"]
    second = owner.get(make.url("library", space), {"before": first.next_before}).context["page"]
    assert (len(first), [memory.body for memory in second]) == (60, ["memory 0"])


@pytest.mark.parametrize(
    "page", ["library", "workshop", "review", "timeline", "chat", "changes", "agents", "star_list"]
)
def test_more_rows_mean_no_more_queries(owner, space, page):
    counts = []
    for batch in range(2):
        for number in range(3):
            make.memory(space, f"confirmed {batch} {number}")
            make.pending(space, f"waiting {batch} {number}")
            make.change(
                make.memory(space, f"old {batch} {number}", kind="rule"), "New", evidence=make.said(space, "New")
            )
            make.call(space, "memory_recall", task="confirmed", knowledgeTypes=["concept"])
        owner.get(make.url(page, space))
        with CaptureQueriesContext(connection) as queries:
            assert owner.get(make.url(page, space)).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


@pytest.mark.parametrize(
    "page", ["memory", "memory_edit", "memory_history", "memory_merge", "memory_relate", "quote_add"]
)
def test_a_memory_is_reached_through_its_own_space_only(owner, space, outsider, page):
    memory = make.memory(space, "<script>alert(1)</script>")
    assert "&lt;script&gt;" in owner.get(make.url(page, space, memory)).text
    assert owner.get(make.url(page, outsider, memory)).status_code == 404


def test_a_space_is_deleted_only_after_its_name_is_typed(owner, space, outsider):
    make.memory(space, "ours")
    make.memory(outsider, "theirs")
    assert owner.post(make.url("space_delete", space), {"typed_name": "ours"}).status_code == 400
    owner.post(make.url("space_delete", space), {"typed_name": "Ours"})
    assert list(Space._base_manager.all()) == [outsider]
    assert Record.objects.count() == 2


def test_the_library_as_of_a_day_lists_only_what_had_been_written(owner, space):
    with time_machine.travel("2020-05-01"):
        early = make.memory(space, "Early")
    make.memory(space, "Made today")
    make.change(make.memory(space, "Made and corrected today"), "Corrected")
    for day, listed in [("2001-01-01", []), ("2020-05-01", [early])]:
        shown = owner.get(make.url("library", space), {"as_of": day}).context
        assert (list(shown["page"]), shown["change_states"]) == (listed, [])


def test_an_empty_library_search_points_to_the_sources_that_match(owner, space):
    source = make.source(space, "The heron stood still", "Diary")
    page = owner.get(make.url("library", space), {"q": "heron"}).text
    assert ("these sources do" in page, make.url("source", space, source) in page) == (True, True)


def test_the_delete_dialog_tells_each_memorys_fate(owner, space):
    titles = ["Confirmed", "Pending", "Archived", "Supported"]
    confirmed, _pending, archived, supported = (make.pending(space, "One text", title) for title in titles)
    memories.accept(confirmed)
    memories.archive(archived)
    memories.add_quote(memories.accept(supported), make.quote(make.source(space, "Another text")))
    page = owner.get(make.url("source_delete", space, space.sources.first())).text
    told = ["return to review", "cannot be confirmed", "stay archived", "keep their others"]
    in_order = [words for pair in zip(told, (f"{title}</a>" for title in titles), strict=True) for words in pair]
    assert sorted(in_order, key=page.index) == in_order


def test_a_concept_is_called_a_fact_on_pages_alone(owner, space):
    memory = make.memory(space, "I keep bees.", kind="concept")
    assert "</span>Fact</span>" in owner.get(make.url("memory", space, memory)).text
    assert make.call(space, "context_get", query="bees")["entries"][0]["kind"] == "concept"


def test_the_ways_that_need_no_agent_or_model_come_first(owner, space):
    page = BeautifulSoup(owner.get(make.url("jobs", space)).text, "html.parser")
    assert [each.text for each in page.select(".ways h2")][:2] == ["Get suggestions", "Pick them yourself"]

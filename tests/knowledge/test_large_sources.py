"""A long source, or one with many turns or citations, costs no more than the job needs."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from knowledge import memories, sources
from knowledge.memories import queries
from knowledge.memories.wording import Wording
from knowledge.models import Memory, Source
from spaces.lib import batches
from spaces.models import IndexBacklog
from spaces.quotes import QuoteFinder
from spaces.search.index import backlog, repair, writer
from tests.support import make
from tests.support.traces import tables_holding
from tests.xingxi.importing.helpers import import_files

LONG = "\n\n".join(f"Paragraph zqx{number} " + "filler " * 150 for number in range(12))


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "SMALLEST", 3_000)


def fail_at_call(monkeypatch, name, number):
    calls, original = [], getattr(writer, name)

    def stand_in(passages):
        calls.append(passages)
        if len(calls) == number:
            raise KeyboardInterrupt
        original(passages)

    monkeypatch.setattr(writer, name, stand_in)


def let_a_worker_take_over():
    IndexBacklog.objects.update(touched_at=timezone.now() - timedelta(minutes=1))
    backlog.finish_abandoned()


def test_a_long_file_is_indexed_replaced_and_deleted_in_batches(space):
    import_files(space, {"n.md": LONG.encode()})
    assert "zqx11" in make.passages(space, "zqx11")[0]
    import_files(space, {"n.md": LONG.replace("zqx", "new").encode()})
    assert ("Paragraph new11" in make.passages(space, "new11")[0], make.passages(space, "zqx")) == (True, [])
    assert (repair.agrees_with_text(space), IndexBacklog.objects.count()) == (True, 0)
    for source in Source.objects.of(space):
        sources.delete_source(source)
    assert tables_holding("filler") == []


@pytest.mark.parametrize("finish", ["worker", "adding again", "reindex"])
def test_indexing_that_was_cut_off_is_finished(space, monkeypatch, finish):
    fail_at_call(monkeypatch, "add", 3)
    with pytest.raises(KeyboardInterrupt):
        make.source(space, LONG)
    assert (space.sources.get().body, len(make.passages(space, "filler", limit=50))) == (LONG, 4)
    steps = {"adding again": lambda: make.source(space, LONG), "reindex": lambda: repair.rebuild(space)}
    steps.get(finish, let_a_worker_take_over)()
    assert (len(make.passages(space, "filler", limit=50)), IndexBacklog.objects.count()) == (12, 0)
    assert repair.agrees_with_text(space)


def test_a_deletion_that_was_cut_off_leaves_the_source_whole(space, monkeypatch):
    source = make.source(space, LONG)
    fail_at_call(monkeypatch, "remove", 3)
    with pytest.raises(KeyboardInterrupt):
        sources.delete_source(source)
    let_a_worker_take_over()
    assert (len(make.passages(space, "filler", limit=50)), repair.agrees_with_text(space)) == (12, True)


def transcript(space, turns):
    sections = [
        {"start": 20 * number, "end": 20 * number + 20, "role": role} for number, (role, _text) in enumerate(turns)
    ]
    body = "".join(text.ljust(20) for _role, text in turns)
    return sources.add_source(space, "Talk", body, Source.Channel.CONVERSATION, sections=sections)[0]


def test_a_hit_loads_none_of_its_sources_other_turns(space):
    source = transcript(space, [("user", "hello")] * 300 + [("user", "a heron")])
    (passage,) = make.call(space, "source_search", query="heron")["passages"]
    assert (passage["speaker"], passage["start"]) == ("user", 6_000)
    assert len(str(source.record.current.details)) < 100


def test_a_forgiven_quote_is_found_past_many_of_the_assistants_in_a_few_queries(space):
    source = transcript(space, [("assistant", "“low  tide”"), ("user", "hm")] * 200 + [("user", "“low  tide”")])
    with CaptureQueriesContext(connection) as asked:
        quote = QuoteFinder(source.record.current).find('"low tide"')
    assert (quote.start, quote.text, len(asked)) == (8_000, "“low  tide”", 2)


def test_a_sources_pages_list_a_few_of_its_memories_and_lead_to_the_rest(owner, space, monkeypatch):
    monkeypatch.setattr(queries, "FIRST_FEW", 2)
    source = make.source(space, "Tides turn")
    for number in range(5):
        wording = Wording(f"Claim {number}", "Tides turn", "concept")
        memories.accept(memories.propose(space, wording, [make.quote(source)], Memory.Author.OWNER))
    make.memory(space, "Unrelated")
    for name in ("source", "source_delete"):
        page = owner.get(make.url(name, space, source)).text
        assert (page.count("Claim "), "And 3 more." in page) == (2, True)
    assert len(owner.get(make.url("library", space), {"source": make.id_of(source)}).context["page"]) == 5

from itertools import islice

import pytest
from django.db import connection, transaction
from hypothesis import given
from hypothesis import strategies as st

from knowledge.sources import delete_source
from spaces import preferences
from spaces.db import amending, is_postgres, postings
from spaces.models import Embedding, Partition, Passage, Record, Space
from spaces.search.index import analysis, reanalysis, rebuilding, repair, writer
from spaces.text import positions, records
from tests.support import make

LONG = "".join(f"Paragraph {number} is about e-mail. {'Filler. ' * 100}\n\n" for number in range(40))


@pytest.fixture
def earlier(monkeypatch):
    """What is stored before this is called is analysed as by an earlier release, which knew no compounds."""
    analyse = analysis.analyse
    monkeypatch.setattr(analysis, "analyse", lambda text: analyse(text.replace("e-mail", "former")))

    def upgrade():
        monkeypatch.undo()
        preferences.put("reindex", {"due": True})

    return upgrade


def talk(space, count):
    session = make.said(space, "opening").session
    return [make.said(space, f"e-mail number{number}", session=session) for number in range(count)]


def assert_rebuilt(space):
    assert (rebuilding.percent_done(), repair.agrees_with_text(space)) == (None, True)


def test_it_resumes_from_its_mark_and_passages_keep_their_keys_slots_and_vectors(space, earlier):
    talk(space, 80)
    partition = space.partitions.get()
    Embedding.objects.bulk_create(
        Embedding(passage=each, partition=partition, windows=1) for each in Passage.objects.all()
    )
    places = list(Passage.objects.values_list("pk", "slot"))
    earlier()
    list(islice(rebuilding.steps(1_000), 4))
    # PostgreSQL does not give the keys of earlier tests out again.
    assert 0 < rebuilding.percent_done() < (100 if is_postgres() else 50)
    assert repair.agrees_with_text(space)
    assert Passage.objects.filter(words__contains="former").count() == 80 - 31
    assert len(list(rebuilding.steps(1_000))) == 8
    assert_rebuilt(space)
    assert (list(Passage.objects.values_list("pk", "slot")), Embedding.objects.count()) == (places, 81)
    assert postings.look_up(space.partitions.get().pk, ["former"]) == []


@pytest.mark.parametrize("passage_size", [writer.PASSAGE_SIZE, 500])
def test_a_long_source_stays_in_search_at_every_step(space, earlier, monkeypatch, passage_size):
    make.source(space, LONG)
    earlier()
    monkeypatch.setattr(writer, "PASSAGE_SIZE", passage_size)
    found = [len(make.passages(space, "paragraph", limit=50)) for _step in rebuilding.steps(5_000)]
    assert len(found) > 5
    assert min(found) > 0
    assert_rebuilt(space)


def test_what_is_edited_or_deleted_between_the_look_and_the_write_is_not_brought_back(space, earlier, monkeypatch):
    doomed, memory = make.source(space, "e-mail one"), make.memory(space, "e-mail two")
    earlier()
    meanwhile = [lambda: delete_source(doomed), lambda: records.revise(memory.record, "Title", "three")]
    bring = reanalysis.bring_in_line
    monkeypatch.setattr(reanalysis, "bring_in_line", lambda *step: (meanwhile and meanwhile.pop()(), bring(*step))[1])
    list(rebuilding.finish())
    assert not meanwhile
    assert_rebuilt(space)


def test_a_turn_that_is_moved_meanwhile_is_not_missed(space, earlier):
    *_others, last = talk(space, 30)
    earlier()
    steps = rebuilding.steps(1_000)
    next(steps)
    positions.move_to_end(last.record.thread, [last.pk])
    list(steps)
    assert_rebuilt(space)


def test_an_emptied_index_is_filled_in_order_around_what_is_said_meanwhile(space):
    session = talk(space, 5)[0].session
    writer.remove(Passage.objects.all())
    preferences.put("reindex", {"due": True})
    make.said(space, "meanwhile", session=session)
    assert rebuilding.finish_in_background()
    assert_rebuilt(space)
    in_order = Record.objects.order_by("pk").values_list("pk", flat=True)
    assert list(Passage.objects.order_by("slot").values_list("record", flat=True)) == list(in_order)


def test_a_space_that_is_being_deleted_does_not_hold_it_up(space, outsider, earlier):
    talk(space, 2)
    talk(outsider, 2)
    earlier()
    Space.objects.filter(pk=outsider.pk).update(is_deleted=True)
    list(rebuilding.finish())
    assert_rebuilt(space)


def test_only_the_first_start_takes_steps_and_pages_show_the_rest(space, owner, earlier, monkeypatch):
    talk(space, 30)
    earlier()
    monkeypatch.setattr(rebuilding, "WORKER_STEP", 200)
    rebuilding.begin()
    percent = rebuilding.percent_done()
    rebuilding.begin()
    assert 0 < percent == rebuilding.percent_done()
    assert f'<progress max="100" value="{percent}"' in owner.get("/", follow=True).text
    list(rebuilding.finish())
    assert "being rebuilt" not in owner.get("/", follow=True).text


IDS = st.builds(range, st.integers(1, 300), st.integers(1, 600), st.integers(1, 5)).map(set)


@pytest.mark.parametrize("long_list", [0, amending.LONG_LIST])
@given(held=IDS, rounds=st.lists(IDS, max_size=5))
def test_amended_lists_stay_exact_and_ascending(space, monkeypatch, long_list, held, rounds):
    monkeypatch.setattr(amending, "LONG_LIST", long_list)
    with transaction.atomic():
        partition = Partition.objects.create(space=space, kind="source").pk
        for start in range(0, len(held), 40):
            postings.add(partition, dict.fromkeys("ab", sorted(held)[start : start + 40]))
        for ids in filter(None, rounds):
            amending.amend(partition, {"a": list(ids - held)}, {"a": list(ids & held)})
            held = held ^ ids
        stored = [
            (term.passages, list(postings.unpack(postings.read_newest(partition, term, 1_000))))
            for term in postings.look_up(partition, ["a"])
        ]
        assert stored == [(len(held), sorted(held))] * bool(held)
        assert held or not connection.cursor().execute("SELECT * FROM search_block WHERE term = 'a'").fetchall()
        transaction.set_rollback(True)

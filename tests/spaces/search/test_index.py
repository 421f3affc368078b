import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from knowledge.sources import delete_source
from spaces.db import postings
from spaces.lib.sentences import split
from spaces.search.index import repair
from spaces.search.ranking import first_pass
from tests.support import make


def ids_under(space, term):
    partition = space.partitions.get(kind="source")
    return sorted(
        postings.unpack(postings.read_all([partition.pk], postings.look_up(partition.pk, [term])).get(term, b""))
    )


def test_postings_stay_exact_through_blocks_and_deletions(space):
    sources = [make.source(space, f"common word{number}") for number in range(150)]
    for source in sources[::3]:
        delete_source(source)
    kept = [source.record.passages.get().pk for number, source in enumerate(sources) if number % 3]
    assert ids_under(space, "common") == kept
    assert ids_under(space, "word0") == []
    assert space.partitions.get().passage_count == 100


def test_rebuilding_gives_the_same_results(space):
    for body in ("潮汐 tide", "tide tables", "tables"):
        make.source(space, body)
    before = make.passages(space, "tide tables")
    assert repair.rebuild(space) == 3
    assert make.passages(space, "tide tables") == before
    assert len(before) == 3


def test_excluded_rows_do_not_use_up_the_candidates(space, monkeypatch):
    monkeypatch.setattr(first_pass, "POSTINGS_BUDGET", 10)
    make.memory(space, "the old tide table, confirmed long ago")
    for number in range(300):
        make.pending(space, f"tide {number}")
    assert make.recalled(space, "tide") == ["the old tide table, confirmed long ago"]


@given(st.text("ab 。\n#", max_size=300), st.integers(2, 40))
def test_spans_cover_the_text_and_fit(text, size):
    spans = list(split(text, size))
    assert "".join(text[start:end] for start, end in spans) == text
    assert all(end - start <= size for start, end in spans)


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM search_term WHERE term = 'common'",
        "DELETE FROM search_block",
        "UPDATE search_term SET passages = passages + 1",
        "UPDATE search_term SET term = 'stray' WHERE term = 'word7'",
        "UPDATE spaces_partition SET passage_count = 0",
        "UPDATE spaces_passage SET words = ' wrong ' WHERE id % 9 = 0",
        "DELETE FROM spaces_passage WHERE id % 9 = 0",
        "DELETE FROM spaces_partition",
    ],
)
def test_damage_is_found_and_mended(space, monkeypatch, damage):
    monkeypatch.setattr(repair, "POSTINGS_PER_PASS", 100)
    session = make.said(space, "common").session
    for number in range(70):
        make.said(space, f"common word{number}", session=session)
    for number in range(9):
        make.source(space, f"common word{number}")

    def answers():
        return [ask(space, query) for ask in (make.quotes, make.passages) for query in ("7", "8", "stray")]

    before = answers()
    connection.cursor().execute(damage)
    assert not repair.agrees_with_text(space)
    assert (repair.rebuild(space), repair.agrees_with_text(space)) == (80, True)
    assert answers() == before


def test_a_repair_keeps_what_is_written_between_its_look_and_its_write(space, monkeypatch):
    doomed = make.source(space, "tide one")
    make.source(space, "tide two")
    connection.cursor().execute("DELETE FROM search_term WHERE term = 'tide'")
    mend = repair.mend_terms
    meanwhile = [lambda: delete_source(doomed), lambda: make.source(space, "tide three")]
    monkeypatch.setattr(repair, "mend_terms", lambda *wrong: ([step() for step in meanwhile], mend(*wrong)))
    repair.rebuild(space)
    assert (sorted(make.passages(space, "tide")), repair.agrees_with_text(space)) == (["tide three", "tide two"], True)

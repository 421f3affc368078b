"""Which copies a change's form offers, in what order, and which it ticks."""

import pytest

from changes.copies.offers import find_copies
from changes.coverage.covers import RecordSpan
from knowledge import memories
from knowledge.memories.wording import Wording
from tests.support import make


def offered(target, **options):
    return [
        (copy.text, copy.is_ticked) for copy in find_copies(target.record.space, RecordSpan(target.record), **options)
    ]


@pytest.mark.parametrize("mark", ["", "。", "，", "；", "……", "～", "!\n"])
def test_a_copy_that_differs_only_by_its_final_punctuation_is_ticked(space, mark):
    make.said(space, f"我住在杭州{mark}")
    assert [is_ticked for _text, is_ticked in offered(make.said(space, "我住在杭州。"))] == [True]


def test_a_sign_that_is_part_of_a_word_is_no_final_punctuation(space):
    make.said(space, "We write services in C#")
    assert offered(make.said(space, "We write services in C")) == [("We write services in C#", False)]


def test_the_words_that_the_target_quotes_are_ticked(space):
    quote = make.quote(make.said(space, "我住在杭州，周末有什么安静的地方？"), "我住在杭州")
    memory, _is_new = memories.write(space, Wording("住处", "家在杭州", "concept"), quote, confirm=True)
    assert offered(memory) == [("我住在杭州", True)]


def test_an_answer_that_only_acknowledges_comes_after_the_real_copies(space):
    message, _answer = make.talk(space, "The staging port is 7412", "Looking.")
    make.said(space, "Staging listens on port 7412")
    assert offered(message) == [("Staging listens on port 7412", False), ("Looking.", False)]

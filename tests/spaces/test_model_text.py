import pytest
from hypothesis import given
from hypothesis import strategies as st

from spaces.llm import tokens
from spaces.llm.reasoning import strip_reasoning


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        ("<think>Hmm</think>\n\nYes", "Yes"),
        (" <think>Hmm", ""),
        ("<thi", ""),
        ("Hmm\n</think>\n\nYes", "Yes"),
        ('Hmm</think>{"items": []}', '{"items": []}'),
        ("<think></think>Close it with </think>\nthen stop", "Close it with </think>\nthen stop"),
        *((text, text) for text in ("Like so:\n<think>\nHmm\n</think>\nYes", "Strip `</think>` first", "<b>Yes</b>")),
    ],
)
def test_only_reasoning_before_the_answer_is_removed(content, answer):
    assert strip_reasoning(content) == answer


@given(st.text(st.characters(codec="utf-8")), st.integers(4, 200))
def test_an_opening_fits_and_is_whole_if_it_can_be(text, room):
    start = tokens.opening(text, room)
    assert text.startswith(start) and tokens.of_json(start) <= room
    assert (start == text) == (tokens.of_json(text) <= room)


@pytest.mark.parametrize(
    ("reported", "is_cut"), [(0, False), (40, False), (900, True), (4095, True), (4096, True), (4400, False)]
)
def test_a_cut_is_told_from_a_full_count_and_from_a_cached_one(reported, is_cut):
    prompt = [{"role": "system", "content": "Be brief. " * 50}, {"role": "user", "content": "High tide " * 2_100}]
    assert tokens.shows_cut(prompt, reported) == is_cut

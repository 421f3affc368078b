"""Search forgives an unfinished word or a slip, and still puts the word as typed first."""

import pytest
from django.urls import reverse

from knowledge.memories.queries import list_library
from spaces.search.highlight import cut_snippet
from tests.support import make

COMMIT = "5591730ab04e1c77d2f3a9b8e6c04d1f2a3b4c5d"
NEAR = [
    ("We run Elasticsearch here", "elast"),
    ("Went running at dawn", "runni"),
    ("The configuration is shared", "configurat"),
    (f"Broken since {COMMIT}", COMMIT[:6]),
    (f"Broken since {COMMIT}", COMMIT[:11]),
    ("Renew the insurance", "insurence"),
    ("Renew the insurance", "insruance"),
    ("Renew the insurance", "nsurance"),
    ("Renew the insurance", "renew insurrance"),
    ("Купил велосипед", "велосепед"),
    ("Send an email", "e-mail"),
    ("The night ferry is late", "night-ferry"),
]


def recalled(space, query):
    return [item["text"] for item in make.call(space, "recall", query=query)["items"]]


@pytest.mark.parametrize(("text", "query"), NEAR)
def test_every_search_finds_a_near_word(owner, space, text, query):
    make.memory(space, "Something else")
    memory = make.memory(space, text)
    on_map = owner.get(reverse("star_matches", args=[space.uuid]), {"q": query}).json()["ids"]

    assert make.recalled(space, query) == recalled(space, query) == [text]
    assert (list(list_library(space, query=query)), on_map[0]) == ([memory], make.id_of(memory))
    assert "<mark>" in cut_snippet(text, query, 200)


@pytest.mark.parametrize(
    ("text", "query"),
    [("The cat is in", "cut"), ("Port 80417", "8041"), ("An elephant", "el"), ("The insurance", "inshuranse")],
)
def test_what_is_too_short_or_too_far_is_not_guessed_at(space, text, query):
    make.memory(space, text)
    assert make.recalled(space, query) == []


@pytest.mark.parametrize(("word", "other"), [("terra", "terraform"), ("calender", "calendar")])
def test_the_word_as_typed_comes_first_however_good_the_near_one_is(owner, space, word, other):
    exact = make.memory(space, f"{'Long and rambling words. ' * 30}Is it {word}?", "Aside")
    near = make.memory(space, f"{other} {other}")
    page = owner.get(reverse("library", args=[space.uuid]), {"q": word}).context["page"]

    assert make.recalled(space, word) == [exact.body, near.body]
    assert list(page) == [exact, near]


def test_an_exact_answer_comes_before_a_near_memory(space):
    make.memory(space, "Use terraform")
    make.talk(space, "Which one?", "Try terra")
    assert recalled(space, "terra") == ["Try terra", "Use terraform"]


def test_a_slip_is_forgiven_in_a_question_that_was_stored_before_it_was_asked(space):
    make.said(space, "The insurance runs out in May")
    make.said(space, question := "When is my insurence due?")
    assert "The insurance runs out in May" in make.quotes(space, question)


def test_another_spaces_words_change_no_guess(space, outsider):
    make.memory(space, "Renew the insurance")
    for number in range(3):
        make.memory(outsider, f"insurence {number}")
    assert make.recalled(space, "insurence") == ["Renew the insurance"]


def test_an_agents_task_is_not_matched_by_a_guess(space):
    make.memory(space, "Never touch the parser", kind="rule")
    assert make.call(space, "memory_recall", task="parsec")["items"] == []

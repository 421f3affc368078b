"""Guesses what a typed word was meant to be: the start of a longer one, or one with a slip in it.

The index holds stems, so each possible spelling is stemmed and looked up. That costs the same in a space of any size.
"""

from functools import lru_cache
from string import ascii_lowercase

from spaces.search.index import analysis, vocabulary
from spaces.search.index.partitions import SpaceIndex
from spaces.search.query.related import RELATED, Expansion
from spaces.search.query.terms import extract_content_words, is_telling

GUESS_SHARE = 0.6
# The fewest characters that are completed or respelled. A sentence is held to more, since most of its words are right.
SHORTEST_START = 3
SHORTEST_NUMBER = 6
SHORTEST_SLIP = 5
MORE_IN_A_SENTENCE = 1
LONGEST_SLIP = 24
# A word that the space has this seldom may be a slip too, as in a question that was stored before it was answered.
SELDOM_IN_A_SENTENCE = 1
SELDOM = 3
MOST_DOUBTED = 3
MOST_COMPLETIONS = 24
ENDINGS = vocabulary.ENDINGS.split()
CYRILLIC = "абвгдежзийклмнопрстуфхцчшщъыьэюя"


def guess_terms(index: SpaceIndex, text: str, *, is_sentence: bool) -> dict[str, Expansion]:
    """The space's terms that a text's words may have been meant for. Any keyword may be unfinished."""
    if not (words := list_typed_words(text)):
        return {}
    counts = index.count(words.values())
    most = SELDOM_IN_A_SENTENCE if is_sentence else SELDOM
    seldom = [word for word, term in words.items() if counts[term] <= most and _is_doubtful(term)]
    doubted = sorted(seldom, key=lambda word: counts[words[word]])[:MOST_DOUBTED]
    unfinished = [word for word in doubted if not counts[words[word]]] if is_sentence else list(words)
    margin = MORE_IN_A_SENTENCE * is_sentence
    found: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for word in unfinished:
        if _can_complete(word, margin):
            found |= dict.fromkeys(_complete(index, word), words[word])
            spellings |= dict.fromkeys(_list_completions(word), words[word])
    for word in doubted:
        if len(word) >= SHORTEST_SLIP + margin:
            spellings |= dict.fromkeys(_list_respellings(word), words[word])
    found |= {term: spellings[term] for term in index.count(spellings)}
    return {term: Expansion(typed, GUESS_SHARE, is_guess=True) for term, typed in found.items()}


def list_typed_words(text: str) -> dict[str, str]:
    """Each word of a spaced script, folded and joined, with its term."""
    words = [word for word in extract_content_words(text) if word[0].isalnum() and not analysis.RUN.match(word)]
    return {analysis.folded(analysis.joined(word)): analysis.stems(word).partition(" ")[0] for word in words}


def _is_doubtful(term: str) -> bool:
    """A word of Xingxi's own lists is spelled right, whether the space has it or not."""
    return is_telling(term) and term not in RELATED


def _can_complete(word: str, margin: int = 0) -> bool:
    return len(word) >= (SHORTEST_NUMBER if word.isdigit() else SHORTEST_START + margin)


def _complete(index: SpaceIndex, start: str) -> list[str]:
    return [term for term, _count in index.count_starting_with(start).most_common(MOST_COMPLETIONS)]


@lru_cache(maxsize=64)
def _list_completions(start: str) -> set[str]:
    """The stems of the words that a start may become, where it already runs into their ending, as "runni" does."""
    cuts = range(max(SHORTEST_START, len(start) - 6), len(start) + 1)
    return analysis.stem_all([start[:at] + end for at in cuts for end in ENDINGS if end.startswith(start[at:])])


@lru_cache(maxsize=64)
def _list_respellings(word: str) -> set[str]:
    """The stems of the words that differ by a letter missing, added, wrong, or swapped with the next."""
    if not word.isalpha() or len(word) > LONGEST_SLIP:
        return set()
    letters = CYRILLIC if word[0] in CYRILLIC else ascii_lowercase
    halves = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    words = [left + letter + right[skip:] for left, right in halves for skip in (0, 1) for letter in letters]
    words += [left + right[1:] for left, right in halves]
    words += [left + right[1::-1] + right[2:] for left, right in halves]
    return {term for term in analysis.stem_all(words) if len(term) >= SHORTEST_SLIP - 1}


def resembles(word: str, term: str) -> bool:
    """Whether a term could be a guess for a typed word."""
    is_longer = _can_complete(word) and (term.startswith(word) or term in _list_completions(word))
    return is_longer or (len(word) >= SHORTEST_SLIP and term in _list_respellings(word))

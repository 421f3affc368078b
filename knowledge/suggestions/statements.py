"""Finds the plain statements in a message: rules, decisions, preferences and lasting facts."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from knowledge.memories.scope import list_repositories
from knowledge.models import Memory
from knowledge.models.lesson import BINDING_KINDS
from knowledge.suggestions import prose, qualifiers
from knowledge.suggestions.chinese import CHINESE
from knowledge.suggestions.english import ENGLISH
from knowledge.suggestions.grammar import Cue, Grammar, Weight
from knowledge.suggestions.terms import extract_terms
from knowledge.suggestions.work import finding, signs
from spaces.lib.clauses import HAN
from spaces.lib.masking import MARKS, find_secrets
from spaces.lib.sentences import split_sentences
from spaces.lib.spans import Span
from spaces.models import Space
from spaces.quotes import Quote
from spaces.search.index.analysis import SIMPLIFIED

READ = 20_000  # characters of a message
LONGEST = 240
MOST_AT_WORK = 2  # from one prompt, beside those that announce themselves
WORK_KINDS = (*BINDING_KINDS, Memory.Kind.EXPERIENCE)
# A question, a lead-in to something else, a sentence that trails off, or a line of code or of a table.
NOT_PLAIN = re.compile(r"(?:[?？]\W*|[:：,，{]|\.\.\.|…)$|[{}|]|=>|\[\[")
# A pronoun that comes early points out of its sentence, and a later one, or one after a name, mostly into it.
POINTS_AT_CONTEXT = re.compile(
    r"^(?:\S+ ){0,4}(?<![\w/.-]{6}, )(?:it|that|this|these|those|them|there)\b(?! (?:repo|project|codebase))"
    r"|\bthe (?:other|same|last|above)\b|\blike (?:this|that)\b"
    r"|^.{0,8}(?:这个(?!项目|仓库)|那个|它)|这样|那样|上面|刚才|上次"
)
NAMES_A_PROJECT = re.compile(
    r"(?:^|\bover )in ([\w.-]+),? (?:we|i|always|never|use)\b|\bthe ([\w.-]+) (?:repo|project)\b"
    r"|([\w.-]+) ?(?:那个|这个)?(?:项目|仓库)",
    re.ASCII,
)


@dataclass(frozen=True)
class Statement:
    text: str
    start: int
    cue: Cue
    is_about_work: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def claim(self) -> str:
        """The text without any request to remember it."""
        text = normalise(self.text)
        frames = (re.match(grammar.frame, text) for grammar in _choose_grammars(text))
        return self.text[max((frame.end() for frame in frames if frame), default=0) :]

    @property
    def is_local(self) -> bool:
        """Whether it holds only in the repository where it was said."""
        text = normalise(self.text)
        if says_everywhere(text):
            return False
        is_to_keep = self.cue.weight == Weight.URGED and not self.cue.stands
        is_local_fact = self.cue.kind == Memory.Kind.CONCEPT and is_to_keep and not speaks_of_oneself(text)
        return self.is_about_work or self.cue.kind in BINDING_KINDS or self.says_here or is_local_fact

    @property
    def says_here(self) -> bool:
        text = normalise(self.text)
        return any(re.search(each.local, text) for each in _choose_grammars(text))

    @property
    def is_hint(self) -> bool:
        return self.cue.weight == Weight.HINT

    @property
    def needs_context(self) -> bool:
        return self.is_about_work and bool(POINTS_AT_CONTEXT.search(normalise(self.text)))

    @cached_property
    def key(self) -> str:
        return make_key(self.text)


def make_key(text: str) -> str:
    """Return a hash that is the same when a text is said again with other case, spacing or punctuation."""
    return hashlib.sha256(re.sub(r"[^\w+#]", "", normalise(text)).encode()).hexdigest()[:32]


def find_statements(message: str, *, at_work: bool = False) -> list[Statement]:
    """Return a message's statements. `at_work` says that it was said to a coding agent, and brings hints too."""
    message = message[:READ]
    text = normalise(message)
    announced = list(_find_announced(message, text))
    unannounced = list(_find_at_work(message, text)) if at_work else []
    # "We're dropping X. Y from now on" is one statement.
    continuing = [each for each in announced if any(other.start < each.start < other.end for other in unannounced)]
    found = [each for each in announced if each.cue.weight >= Weight.FACT and each not in continuing]
    found += _keep_apart(unannounced, found)[:MOST_AT_WORK]
    found += _keep_apart(announced, found)
    found = list(_qualify(message, text, found))
    secrets = find_secrets(message) if found else []
    return [
        each
        for each in found
        if not any(secret.start < each.end and each.start < secret.end for secret in secrets)
        if not any(mark in each.text for mark in MARKS)
    ]


def _find_announced(message: str, text: str) -> Iterator[Statement]:
    """Yield the statements that open with a cue, as people put them in any conversation."""
    # Most messages have no cue, and finding that out costs far less than telling whose words they are.
    if not any(_find_cued_grammar(text[start:end]) for start, end in split_sentences(text)):
        return
    for offset, stop in prose.find_own_sentences(text):
        if found := _find_plain_part(text[offset:stop].rstrip()):
            cue, start, end = found
            yield Statement(message[offset + start : offset + end], offset + start, cue)


def _find_at_work(message: str, text: str) -> Iterator[Statement]:
    for start, end, (points, kind) in finding.find_lasting(text):
        weight = Weight.HINT if points < signs.ENOUGH else Weight.FACT if points == signs.ENOUGH else Weight.RULE
        if extract_terms(text[start:end]):  # "I told you" says nothing by itself.
            yield Statement(message[start:end], start, Cue(kind, weight, []), is_about_work=True)


def _qualify(message: str, text: str, statements: list[Statement]) -> Iterator[Statement]:
    """Yield each statement with its qualifiers, but not one that is part of another's."""
    widened: dict[Span, Statement] = {}
    for each in statements:
        if span := qualifiers.widen(text, (each.start, each.end)):
            widened.setdefault(span, each)
    for (start, end), each in widened.items():
        if sum(low <= start and end <= high for low, high in widened) == 1:
            yield replace(each, text=message[start:end], start=start)


def _keep_apart(statements: Iterable[Statement], taken: list[Statement]) -> list[Statement]:
    return [
        each for each in statements if not any(other.start < each.end and each.start < other.end for other in taken)
    ]


def find_repository(quote: Quote, kind: str) -> str:
    """Return the repository of a memory with this evidence: the one where it was said, or "" for everywhere.

    It holds everywhere if the words say so, or are about the person and not about the work.
    """
    thread = quote.version.record.thread
    text = normalise(quote.text)
    grammars = _choose_grammars(text)
    is_about_work = kind in WORK_KINDS or any(re.search(each.local, text) for each in grammars)
    is_personal = not is_about_work and speaks_of_oneself(text)
    if not thread or is_personal or says_everywhere(text):
        return ""
    return find_named_repository(thread.space, text) or thread.repository


def find_named_repository(space: Space, statement: str) -> str:
    """Return the repository that a statement says it is about, if it names just one that the space knows."""
    names = {match[match.lastindex or 0] for match in NAMES_A_PROJECT.finditer(normalise(statement))}
    named = [each for each in list_repositories(space) if each.rpartition("/")[2] in names] if names else []
    return named[0] if len(named) == 1 else ""


def says_everywhere(text: str) -> bool:
    """Whether a text speaks of all repositories. "Everywhere in this repo" does not."""
    text = normalise(text)
    grammars = _choose_grammars(text)
    is_general = sets_manner(text) or any(re.search(each.everywhere, text) for each in grammars)
    return is_general and not any(re.search(each.local, text) for each in grammars)


def sets_manner(text: str) -> bool:
    """Whether a text says how to talk to the person."""
    return any(re.search(each.manner, normalise(text)) for each in _choose_grammars(text))


def speaks_of_oneself(text: str) -> bool:
    return sets_manner(text) or any(re.search(each.speaker, normalise(text)) for each in _choose_grammars(text))


def sets_a_scene(message: str) -> bool:
    """Whether a message begins a role-play, or makes the messages after it text to work on."""
    return bool(re.search(prose.SETS_A_SCENE, normalise(message)))


def normalise(text: str) -> str:
    """The text at the same length, in lower case and simplified characters, with one apostrophe."""
    text = text.replace("İ", "i").replace("’", "'").lower()
    return text.translate(SIMPLIFIED) if not text.isascii() and HAN.search(text) else text


def _choose_grammars(sentence: str) -> list[Grammar]:
    """A sentence in either language may have words of the other."""
    return [CHINESE, ENGLISH] if not sentence.isascii() and HAN.search(sentence) else [ENGLISH]


def _find_cued_grammar(sentence: str) -> Grammar | None:
    """The grammar that has a cue for a sentence."""
    return next((each for each in _choose_grammars(sentence) if each.find_cue(sentence[: 2 * LONGEST])), None)


def _find_plain_part(sentence: str) -> tuple[Cue, int, int] | None:
    """A sentence's cue, and its span after any lead-in and before any request, if that is a plain statement."""
    if not (grammar := _find_cued_grammar(sentence)):
        return None
    end = request.start() if (request := re.search(grammar.request, sentence[:LONGEST])) else len(sentence)
    if end > LONGEST or not (found := grammar.find_cue(sentence[:end])):
        return None
    cue, start = found
    part = sentence[start:end]
    return None if NOT_PLAIN.search(part) or re.search(grammar.doubt, part) else (cue, start, end)

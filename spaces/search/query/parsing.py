"""A question as weighted terms."""

import re
from functools import cached_property

from django.utils import timezone
from django.utils.translation import gettext as _

from spaces.lib import limits, validation
from spaces.lib.errors import AppError
from spaces.lib.sentences import split_sentences
from spaces.search.embeddings import state
from spaces.search.index import analysis, vocabulary
from spaces.search.index.partitions import SpaceIndex
from spaces.search.query import related, spelling, syntax, work_subjects
from spaces.search.query.related import Expansion
from spaces.search.query.terms import (
    EVERYDAY_TERMS,
    FUNCTION_CHARACTERS,
    FUNCTION_WORDS,
    build_phrase_term,
    is_telling,
    names_no_subject,
    weigh_terms,
)
from spaces.search.query.time.periods import Period, find_period

EVERYDAY_EMPHASIS = 0.6
# Of a word that is said only around the question. If the question names too little, such words are its subject.
ASIDE_EMPHASIS = 0.2
WORDS_OF_A_SUBJECT = 3
ASKS = re.compile(r"[?？]\W*$")
FIRST_PERSON = re.compile(r"\b(?:i|me|my|we|our)\b|我|^[现現]在|^目前", re.IGNORECASE)
CLAUSE_END = re.compile(r"[,:] |[，：]")
MOST_KEYWORDS = 3


class Query:
    """A checked question, with what every search for it shares, worked out once.

    A literal one finds only its own words. That suits a text that nobody typed as a search.
    One about work also finds the other words and tools of the subjects that it names.
    """

    def __init__(
        self,
        text: str,
        *,
        by_meaning: bool = True,
        is_literal: bool = False,
        is_about_work: bool = False,
        least_similarity: float = state.SIMILAR,
    ) -> None:
        self.least_similarity = least_similarity  # of a passage that matches by meaning alone
        self.text = check_query(text)
        self.by_meaning = by_meaning
        self.is_literal = is_literal
        self.is_about_work = is_about_work
        self.filters = syntax.Filters()

    @classmethod
    def of(cls, query: "Query | str") -> "Query":
        """A plain string is taken as typed into a search box, with its phrases and filters."""
        if isinstance(query, Query):
            return query
        text, filters = syntax.parse(check_query(query))
        if filters.bad_date:
            raise AppError(
                _("“%(filter)s” names no date. Write one as 2026, 2026-03 or 2026-03-04.")
                % {"filter": filters.bad_date}
            )
        typed = cls(text)
        typed.filters = filters
        return typed

    @cached_property
    def is_chinese_sentence(self) -> bool:
        simplified = "" if self.text.isascii() else self.text.translate(analysis.SIMPLIFIED)
        has_grammar = "？" in simplified or not FUNCTION_CHARACTERS.isdisjoint(simplified)
        return has_grammar or bool(vocabulary.CHINESE_QUESTION_WORDS.search(simplified))

    @cached_property
    def is_sentence(self) -> bool:
        """Whether it is worded as speech, and not as a few keywords."""
        words = self.text.lower().split()
        is_wordy = len(words) > MOST_KEYWORDS or (len(words) > 1 and not FUNCTION_WORDS.isdisjoint(words))
        return is_wordy or "?" in self.text or self.is_chinese_sentence

    @cached_property
    def wording(self) -> str:
        """The text without the words that only shape a question, which its answer will not repeat.

        A question about the asker's present gains the word for a state that it only implies.
        """
        if not self.is_sentence:
            return self.text
        if self.is_personal and not vocabulary.PAST_WORDS.search(self.text):
            timeless = vocabulary.NOW_WORDS.sub(" ", self.text)
            if state_word := related.find_implied_state(timeless):
                return f"{state_word} {timeless}"
        return _strip_question_words(self.text)

    @cached_property
    def subject(self) -> str:
        """The wording without a time that it names, which a hit meets by its date and not by its words."""
        if not self.period or len(self.sentences) > 2 or self.names_only_time:
            return self.wording
        return _strip_question_words(self.period.rest)

    @cached_property
    def sentences(self) -> list[str]:
        return [self.wording[start:end] for start, end in split_sentences(self.wording)]

    @cached_property
    def questions(self) -> list[str]:
        return list(filter(ASKS.search, self.sentences))

    @cached_property
    def asking_clauses(self) -> list[str]:
        """What it asks, if it also says something else: each question, and that without its lead-in."""
        clauses = [each for question in self.questions for each in (question, CLAUSE_END.split(question)[-1])]
        return [each for each in dict.fromkeys(clauses) if each.strip() != self.wording.strip()]

    @cached_property
    def terms(self) -> dict[str, float]:
        """Each term, with how much of a word it is."""
        return weigh_terms(self.wording)

    @cached_property
    def emphasis(self) -> dict[str, float]:
        """How much each term matters to the asker."""
        asked = weigh_terms(" ".join(self.questions)) if len(self.questions) < len(self.sentences) else {}
        has_asides = sum(map(is_telling, asked)) >= WORDS_OF_A_SUBJECT
        return {
            term: (EVERYDAY_EMPHASIS if term in EVERYDAY_TERMS else 1)
            * (ASIDE_EMPHASIS if has_asides and term not in asked else 1)
            for term in self.terms
        }

    @cached_property
    def period(self) -> Period | None:
        """The time that it asks about. In a long text, a "today" outside its questions is only chatter."""
        is_long = self.questions and len(self.sentences) > 2
        return find_period(" ".join(self.questions) if is_long else self.text, timezone.now())

    @cached_property
    def names_only_time(self) -> bool:
        """Whether it has a time and no subject, as "What did I say last week?" has."""
        return self.period is not None and names_no_subject(self.period.rest)

    @cached_property
    def time_term(self) -> str:
        """The words of a time that is all it names, if they may be meant as words: "may 2", or "last night" alone."""
        if not (self.period and self.names_only_time):
            return ""
        is_alone = not any(map(str.isalnum, self.period.rest))
        phrase = self.period.name or (self.text if is_alone else "")
        return build_phrase_term(phrase) if phrase else ""

    @cached_property
    def asks_about_now(self) -> bool:
        if not self.is_sentence or len(self.sentences) > 2 or self.period:
            return False
        is_present = not related.STATES.keys().isdisjoint(self.terms) and not vocabulary.PAST_WORDS.search(self.text)
        return is_present or bool(vocabulary.NOW_WORDS.search(self.text))

    @cached_property
    def is_personal(self) -> bool:
        return bool(FIRST_PERSON.search(self.text))

    @cached_property
    def embeddings(self) -> state.Choice | None:
        return state.get_choice() if self.by_meaning else None

    def expand(self, index: SpaceIndex) -> dict[str, Expansion]:
        """Return the other terms by which a text can hold one of this query's, having looked all up in the index."""
        found = related.find_expansions(self.terms, work_subjects.get_related()) if self.is_about_work else {}
        if self.is_sentence and not self.is_literal:
            found |= related.find_expansions(self.terms, related.RELATED)
        index.look_up([*self.terms, *found])
        if not self.is_literal:
            found = spelling.guess_terms(index, self.wording, is_sentence=self.is_sentence) | found
        expansions = {term: each for term, each in found.items() if term not in self.terms and each.term in self.terms}
        index.look_up(expansions)
        return expansions


def _strip_question_words(text: str) -> str:
    rest = vocabulary.NOW_WORDS.sub(" ", vocabulary.SORT_OF_ANSWER.sub(" ", text))
    return rest if rest == text or related.has_state(rest) or any(map(is_telling, weigh_terms(rest))) else text


def check_query(text: str) -> str:
    return validation.check_text(text, _("The query"), limits.QUERY, required=False).strip()

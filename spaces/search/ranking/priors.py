"""What makes a message a likelier answer, apart from the words that it shares with the question."""

import re
from datetime import datetime, timedelta
from itertools import filterfalse

from spaces.search.index import analysis, vocabulary
from spaces.search.query import Query
from spaces.search.query.related import STATES
from spaces.search.query.time.periods import Period
from spaces.search.ranking.scoring import WHOLE, Candidate, Scorer

IN_PERIOD = 1.5
# Things are often told a few days after they happen.
JUST_AFTER = 0.5
TOLD_WITHIN = timedelta(days=7)
TELLS_WHEN = 0.3
TELLS_TIME = 0.1
ONLY_ASKS = 0.45
# A message that opens with a word of the question has it for its subject.
OPENS_WITH_IT = 0.3
OF_ONESELF = 0.2
# The latest message on a subject is lifted by this, and to second place at least.
LATEST = 0.5
ON_THE_SUBJECT = 0.7
JUST_ABOVE = 1.01
OF_ANOTHER = 0.5

ASKS_WHEN = re.compile(
    r"\bwhen\b|how long|\b(?:what|which) (?:day|date|month|year)|什么时候|何时|哪一?[天年]|多久|多长时间|几月", re.I
)
FIRST_PERSON = re.compile(r"(?: (?:i|my|we|our) |我)[^.?]*+(?!\?)")  # in a sentence that asks nothing
SOMEONE_ELSE = re.compile(
    f" (?:(?:my|our) )?(?:{'|'.join(map(analysis.stem, vocabulary.OTHER_PEOPLE.split()))}) |"
    f" ?(?:我们?的?)?(?:{vocabulary.CHINESE_OTHER_PEOPLE})"
)
TIME_WORDS = analysis.analyse(
    "yesterday today tonight tomorrow ago last next recently since week weekend month year "
    "monday tuesday wednesday thursday friday saturday sunday"
)
NAMES_A_TIME = re.compile(
    f" (?:{'|'.join(TIME_WORDS.split())}) |"
    "[昨今明前][天晚年]|去年|[上下这]个?[周月]|星期|周[一二三四五六日末]|最近|[天周月年]前"
)


def weigh_time(candidates: list[Candidate], times: dict[int, datetime], period: Period) -> None:
    for candidate in candidates:
        if (at := times.get(candidate.passage_id)) and period.start <= at < period.end + TOLD_WITHIN:
            candidate.score *= 1 + (IN_PERIOD if at in period else JUST_AFTER)


def weigh_messages(candidates: list[Candidate], query: str) -> None:
    """Lift the messages that tell something over those that only ask."""
    time_lift = 1 + TELLS_TIME + TELLS_WHEN * bool(ASKS_WHEN.search(query))
    for candidate in candidates:
        if "?" in candidate.words:
            candidate.score *= 1 - ONLY_ASKS * len(candidate.questions) / len(candidate.words)
        if NAMES_A_TIME.search(candidate.words):
            candidate.score *= time_lift
        if FIRST_PERSON.search(candidate.words):
            candidate.score *= 1 + OF_ONESELF
        if not candidate.gains.keys().isdisjoint(_openings(candidate.words)):
            candidate.score *= 1 + OPENS_WITH_IT


def _openings(words: str) -> tuple[str, str]:
    """The search terms of a text's first word, and of its first two characters."""
    return words[: words.find(" ", 1) + 1], words[1:3]


def weigh_latest(candidates: list[Candidate], times: dict[int, datetime], scorer: Scorer, query: Query) -> None:
    """For a question about now, lift the latest statement that has most of the words which the best one has."""
    own = candidates
    if query.is_personal and not SOMEONE_ELSE.search(analysis.analyse(query.text)):
        for candidate in filter(_is_of_another, candidates):
            candidate.score *= OF_ANOTHER
        own = list(filterfalse(_is_of_another, candidates))
    if not (best := max(own, key=lambda candidate: candidate.score, default=None)):
        return
    pairs = zip(best.gains, best.held, strict=True)
    subject = {search_term: scorer.words[held] for search_term, held in pairs if held in scorer.words}
    statements = [
        candidate
        for candidate in own
        if sum(subject.get(search_term, 0) for search_term in _list_topics(candidate))
        > ON_THE_SUBJECT * sum(subject.values())
        and candidate.passage_id in times
        and not any(search_term in candidate.questions for search_term in candidate.held)
    ]
    if latest := max(statements, key=lambda candidate: times[candidate.passage_id], default=None):
        second = max((candidate.score for candidate in candidates if candidate is not best), default=0)
        latest.score = max(latest.score * (1 + LATEST), second * JUST_ABOVE)
        latest.is_latest = any(search_term.strip() in STATES for search_term in latest.gains)


def _is_of_another(candidate: Candidate) -> bool:
    return bool(SOMEONE_ELSE.match(candidate.words))


def _list_topics(candidate: Candidate) -> set[str]:
    """The query's terms that a message has. One word for a state stands for all: 入职 tells of 公司 and of 工作."""
    kindred = (term for search_term in candidate.gains for term in STATES.get(search_term.strip(), ()))
    return {*candidate.gains, *map(analysis.to_search_term, kindred)}


def put_guesses_last(candidates: list[Candidate]) -> None:
    """Rank what rests on a guess at the spelling below all that has every word as it was typed."""
    guesses = [candidate for candidate in candidates if candidate.is_guess]
    exact = [candidate.score for candidate in candidates if candidate.coverage > WHOLE] if guesses else []
    if exact and (highest := max(candidate.score for candidate in guesses)) >= min(exact):
        for candidate in guesses:
            candidate.score *= min(exact) / (highest * JUST_ABOVE)

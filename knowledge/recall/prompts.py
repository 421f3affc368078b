"""Chooses what a prompt is given unasked: generously of what a person has confirmed, and seldom of raw chat."""

import math

from changes.recall import Recall
from changes.state.states import ChangeState
from knowledge.memories.scope import name_other_repository, select_changes_in_scope
from knowledge.recall import past, ranking
from knowledge.recall.delivery import Delivery, Reason, Recipient
from knowledge.recall.holding import Holding
from knowledge.recall.items import RecallItem, mask_items
from knowledge.recall.overruled import add_later_words, with_later_words
from spaces.models import Record
from spaces.search.embeddings import queries
from spaces.search.query import Query
from spaces.search.query.work_words import cut_middle, drop_common, drop_short, strip_work_words
from spaces.search.ranking.strength import StrengthScorer
from spaces.search.scope import EVERYTHING

Kind = Record.Kind

CANDIDATES = 20
MOST = 3
# Of a prompt. The rest is mostly pasted, shares words with anything, and would take long to embed.
READ_BYTES = 700
# A match adds the weight of its shared words, where a rare one weighs 1, to its nearness in meaning.
# docs/performance.md says how these were fitted.
ENOUGH_WORDS = 0.55  # More than COMMON_SHARE, so that one common word is never enough.
ENOUGH_WITH_MEANING = 2.2
MEANING_WEIGHT = 7
# A text of a few words is somewhat near to anything.
SHORT_BYTES = 60
SHORTNESS = 0.9
LEAST_SIMILARITY = 0.25
COMMON_SHARE = 0.5
SHARE_OF_BEST = 0.6
ELSEWHERE = 0.5
# The more there are of either, the likelier a match is by chance: a prompt's words, and the space's memories.
FEW_WORDS = 8
FEW_MEMORIES = 20
CROWDING_OF_WORDS = 0.2
CROWDING_WITH_MEANING = 0.11


def choose_for_prompt(recipient: Recipient, prompt: str) -> Delivery:
    confirmed = _list_confirmed(recipient, prompt)
    return Delivery.of_news(recipient, prompt, [*confirmed, *past.choose_earlier_words(recipient, prompt)])


def choose_confirmed(recipient: Recipient, prompt: str) -> Delivery:
    return Delivery.of_news(recipient, prompt, _list_confirmed(recipient, prompt))


def _list_confirmed(recipient: Recipient, prompt: str) -> list[tuple[Reason, Holding]]:
    news = [(Reason.CHANGE, each) for each in recipient.find_news()]
    return [*news, *_match_confirmed(recipient, cut_middle(prompt, READ_BYTES))]


def _match_confirmed(recipient: Recipient, text: str) -> list[tuple[Reason, Holding]]:
    """Return the changes and memories that bear on a text. Words answer alone until the model has loaded."""
    query = Query(
        text, by_meaning=queries.is_loaded(), is_literal=True, is_about_work=True, least_similarity=LEAST_SIMILARITY
    )
    recall = Recall(recipient.space, query)
    items = mask_items(ranking.rank_items(recall, [Kind.MEMORY], CANDIDATES, EVERYTHING, recipient.repository))
    changes = select_changes_in_scope(recall.find_changes(MOST), recipient.repository)
    scorer = StrengthScorer(recall.index, Query(strip_work_words(text), is_literal=True), recall.expansions)
    weighed = sorted(((_weigh_memory(item, scorer, text), item) for item in items), key=lambda pair: -pair[0])
    least = max(_find_bar(recall), SHARE_OF_BEST * weighed[0][0]) if weighed else 0
    chosen = [item for weight, item in weighed if weight >= least][:MOST]
    ranking.add_changes(recipient.space, chosen, None)
    add_later_words(recipient.space, chosen)
    changes = [each for each in changes if _weigh_change(each, scorer, recipient.repository) >= 1]
    return [
        *((Reason.CHANGE, each) for each in with_later_words(recipient.space, changes)),
        *((Reason.MATCH, item) for item in mask_items(chosen)),
    ]


def _find_bar(recall: Recall) -> float:
    crowd = recall.index.kinds[Kind.MEMORY].passage_count / FEW_MEMORIES
    crowding = CROWDING_WITH_MEANING if recall.query.embeddings else CROWDING_OF_WORDS
    return 1 + crowding * math.log(max(crowd, 1))


def _weigh_memory(item: RecallItem, scorer: StrengthScorer, prompt: str) -> float:
    """Return how well a memory matches, where 1 is just enough. A new one may have no embedding yet."""
    words = _weigh_words(item.hit.held, scorer)
    shortness = math.log(max(SHORT_BYTES / max(len(prompt.encode()), 1), 1))
    meaning = MEANING_WEIGHT * item.hit.similarity - SHORTNESS * shortness
    weight = (words + meaning) / ENOUGH_WITH_MEANING if item.hit.similarity else words / ENOUGH_WORDS
    return weight * (ELSEWHERE if item.is_elsewhere else 1)


def _weigh_change(change: ChangeState, scorer: StrengthScorer, repository: str) -> float:
    held = scorer.held_by(f"{change.title}\n{change.own_body}\n{change.old_title}\n{change.old_text}")
    return _weigh_words(held, scorer) / ENOUGH_WORDS * (ELSEWHERE if name_other_repository(change, repository) else 1)


def _weigh_words(held: frozenset[str], scorer: StrengthScorer) -> float:
    whole = scorer.measure(drop_short(held)).weight
    uncommon = scorer.measure(drop_common(drop_short(held))).weight
    return (uncommon + COMMON_SHARE * (whole - uncommon)) / math.sqrt(max(scorer.total_weight / FEW_WORDS, 1))

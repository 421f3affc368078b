"""Answers "What did we fix last week?" by the conversations of that time, which need not have the word "fix"."""

from functools import reduce
from operator import or_

from django.db.models import Min, Q

from knowledge.memories.scope import list_repository_threads
from spaces.models import Record, Space
from spaces.search.query import Query
from spaces.search.query.terms import names_only_work

CONVERSATIONS = 8


def find_first_prompts(space: Space, query: Query, repository: str) -> set[int]:
    """If the query asks about the work of some time, the messages that began its latest coding conversations."""
    if not (query.period and names_only_work(query.period.rest)):
        return set()
    said = Record.objects.filter(query.period.on("at"), space=space, kind=Record.Kind.MESSAGE)
    by_thread = said.filter(thread__in=list_repository_threads(space, repository)).values("thread")
    latest = by_thread.annotate(first=Min("position"), began=Min("at")).order_by("-began")
    places = latest.values_list("thread", "first")[:CONVERSATIONS]
    firsts = [Q(thread=thread, position=first) for thread, first in places]
    return set(Record.objects.filter(reduce(or_, firsts)).values_list("pk", flat=True)) if firsts else set()

"""Fills a sample space through the same services as the owner and their agents use."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.db.models import F
from django.utils import timezone

from changes import services as changes
from changes.recall import Recall
from chat import sessions, summaries
from chat.models import Message, Role
from knowledge import memories, relations, suggestions
from knowledge.experience import feedback, ranking, recall_log, submissions
from knowledge.memories.wording import Wording
from knowledge.models import Memory, Source
from knowledge.models.lesson import Fact, Lesson, Scope
from knowledge.sources import add_source, corrections, ledger
from spaces.models import Event, Record, Space, Status, Version
from spaces.models.actor import AGENT
from spaces.quotes import QuoteFinder

Data = dict[str, Any]


def fill(space: Space, data: Data) -> None:
    made: dict[str, Memory] = {}
    for source in data["source"]:
        made |= {memory.title: memory for memory in _add_memories(space, source)}
        _age(space, days=6)
    for source, label, target in data["relations"]:
        relations.draw(made[source], made[target], label)
    for title, body in data.get("edits", []):
        memories.edit(made[title], Wording(title, body, made[title].kind), 1)
    for experience in data.get("experience", []):
        _add_experience(space, experience)
        _age(space, days=2)
    for title, text in data.get("notes", {}).items():
        add_source(space, title, text, Source.Channel.FILE, origin=f"{title}.md")
    _add_turns(space, data["imported"], timedelta(hours=30))
    opening = _add_conversation(space, data["conversation"])
    for kind, title, body in data["changes"]:
        statement = changes.Statement(kind, "", body)
        target = made[title].record.current
        if body in opening.body:
            changes.accept(changes.propose(space, statement, target, QuoteFinder(opening.record.current).find(body)))
        else:
            changes.accept(changes.propose(space, statement, target, corrections.save_explanation(space, statement)))
    suggestions.suggest(space)


def _age(space: Space, days: int) -> None:
    """Move all that is there so far into the past, to give the timeline something to show."""
    span = timedelta(days)
    Version.objects.filter(record__space=space).update(created_at=F("created_at") - span)
    for model, field in ((Record, "at"), (Event, "at"), (Source, "created_at"), (Memory, "updated_at")):
        model._default_manager.filter(space=space).update(**{field: F(field) - span})


def _add_memories(space: Space, data: Data) -> list[Memory]:
    """Add a note and its memories.

    A note is its memories' quotes, a paragraph each. A memory is [kind, title, quote, body?].
    """
    rows = [*data["memories"], *data.get("pending", [])]
    text = "\n\n".join([data["opening"], *(row[2] for row in rows)])
    source, _is_new = add_source(space, data["title"], text, Source.Channel.PASTE)
    ledger.mark_done(space, [ledger.Range(source.pk, 0, source.length)])
    finder = QuoteFinder(source.record.current)
    made = []
    for row in rows:
        is_pending = row not in data["memories"]
        author = Memory.Author.AGENT if is_pending else Memory.Author.OWNER
        memory = memories.propose(space, Wording(row[1], row[-1], row[0]), [finder.find(row[2])], author)
        made.append(memory if is_pending else memories.accept(memory))
    return made


def _add_experience(space: Space, data: Data) -> None:
    facts = [Fact(name, data[name]) for name in ("observation", "decision", "action")]
    scope = Scope("tide-app", "", "tides", ["tides/clock.py"])
    memory = memories.accept(submissions.submit(space, "experience", data["title"], Lesson(facts, scope=scope)))
    request = ranking.Request(data["task"], scope, limit=3)
    ranked = ranking.rank(Recall(space, request.subject), request)
    served = [recall_log.Served(item.memory.pk, True, item.score) for item in ranked]
    recall_log.log(space, AGENT, "memory_recall", request.task, served, asdict(request.scope))
    feedback.give_feedback(memory, "helpful")


def _add_turns(space: Space, data: Data, ago: timedelta) -> list[Message]:
    """Add a conversation whose turns alternate from the user."""
    session = sessions.create_session(space, data["title"])
    start = timezone.now() - ago
    return [
        sessions.append(session, Role.values[number % 2], body, str(number), start + timedelta(minutes=number))
        for number, body in enumerate(data["turns"])
    ]


def _add_conversation(space: Space, data: Data) -> Message:
    """Add a conversation with its summary, and return its first message."""
    messages = _add_turns(space, data, timedelta(hours=20))
    quote = QuoteFinder(messages[2].record.current).find(messages[2].body)
    summaries.set_status(
        summaries.save(messages, [summaries.Point(Role.USER, data["summary"], [quote])]), Status.ACCEPTED
    )
    return messages[0]

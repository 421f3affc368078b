"""Short ways to make and ask for things in tests."""

import json
import time
from pathlib import Path
from unittest import mock
from uuid import uuid4

from django.urls import reverse

from changes import services as changes
from changes.services import Statement
from chat import replies, sessions, summaries
from knowledge import memories
from knowledge.memories import Wording, standing
from knowledge.models import Memory, Source
from knowledge.models.lesson import Lesson, Scope
from knowledge.sources import add_source, corrections
from mcpbridge.calls import call_tool
from mcpbridge.hooks import handler
from mcpbridge.hooks.client import failures, responding
from mcpbridge.hooks.client.destinations import Destination
from spaces import jobs
from spaces.llm.model_settings import DEEPSEEK_URL
from spaces.quotes import QuoteFinder
from xingxi.ops.workers import handle_job
from xingxi.review import decisions

# The options of a job that is never run, with room for any prompt.
HOSTED_MODEL = {"url": DEEPSEEK_URL, "model": "any"}


def source(space, body, title="Note"):
    return add_source(space, title, body, Source.Channel.PASTE)[0]


def quote(of, text=None):
    return QuoteFinder(of.record.current).find(text or of.record.current.body)


def pending(space, body, title=None, kind="concept"):
    evidence = [quote(source(space, body), body[:1000])]
    return memories.propose(space, Wording(title or body[:40], body, kind), evidence, Memory.Author.AGENT)


def rule(space, body, title=None, kind="rule", repository="shop", paths=()):
    """A confirmed memory of one repository, which by default is that of the hooks here."""
    wording = Wording(title or body[:40], body, kind, Lesson(scope=Scope(repository, files=list(paths))).extras)
    proposed = memories.propose(space, wording, [quote(source(space, body))], Memory.Author.OWNER)
    return memories.accept(proposed, outright=True)


def memory(space, body, title=None, kind="concept"):
    return memories.accept(pending(space, body, title, kind))


def call(space, tool, **arguments):
    return call_tool(tool, {"spaceId": str(space.uuid), **arguments})


def recalled(space, query, **arguments):
    return [entry["body"] for entry in call(space, "context_get", query=query, **arguments)["entries"]]


def passages(space, query, **arguments):
    return [passage["quote"] for passage in call(space, "source_search", query=query, **arguments)["passages"]]


def id_of(item):
    return str(item.record.uuid if hasattr(item, "record") else item.uuid)


def url(name, space, *items):
    return reverse(name, args=[space.uuid, *(item if isinstance(item, int | str) else id_of(item) for item in items)])


def said(space, body, *, session=None, role="user", at=None):
    return sessions.append(session or sessions.create_session(space, "Talk"), role, body, str(uuid4()), at)


def quotes(space, query, **arguments):
    return [message["quote"] for message in call(space, "conversation_recall", query=query, **arguments)["messages"]]


def reply(space, body, session=None):
    return replies.wait_for(replies.ask(session or sessions.create_session(space, "Asking"), body, str(uuid4())))


def summary(message, body, status="accepted"):
    made = summaries.save([message], [summaries.Point(message.role, body, [quote(message)])])
    summaries.set_status(made, status)
    return made


def finished(job):
    jobs.execute(jobs.claim(job), handle_job)
    job.refresh_from_db()
    return job


def eventually(condition, seconds=15):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition was never met."
        time.sleep(0.02)
    return result


def change(target, body, kind="correction", *, evidence=None, at=None, confirm=True, copies=(), passage=None):
    space, statement = target.record.space, Statement(kind, "", body, at)
    cited = quote(evidence) if evidence else corrections.save_explanation(space, statement)
    old = quote(target, passage) if passage else None
    made = changes.propose(space, statement, target.record.current, cited, passage=old and (old.start, old.end))
    if confirm:
        changes.accept(made, [copy.record for copy in copies])
    return made


def in_force(space, query, **arguments):
    return [found["body"] for found in call(space, "memory_change_recall", query=query, **arguments)["changes"]]


def state(change):
    return call(change.space, "memory_change_read", changeId=id_of(change))["state"]


def decision(space, ids, status):
    """As the review page makes it, with no revisions."""
    return decisions.decide(space, dict.fromkeys(ids), status)


def found(space, query, **arguments):
    """The kind and text of each item of `recall`."""
    return [(item["kind"], item["text"]) for item in call(space, "recall", query=query, **arguments)["items"]]


def talk(space, *turns, repository=""):
    """A conversation whose turns alternate from the user."""
    session = sessions.create_session(space, "Talk")
    space.threads.filter(pk=session.pk).update(repository=repository)
    return [said(space, body, session=session, role=("user", "assistant")[n % 2]) for n, body in enumerate(turns)]


def standing_rule(space, body, repository="", title=None):
    rule = memory(space, body, title, "rule")
    standing.make_standing(rule, repository)
    return rule


def hook_output(space, name, text="", *, session="s", folder="/work/shop", captures=True, host="claude-code", **fields):
    """What a hook prints for an event, with the client and the handler both run in this process."""

    class Direct(Destination):
        def deliver(self, report, turn):
            reply = handler.answer(space, report)
            if turn:
                turn.remove()
            return reply

    event = {"hook_event_name": name, "session_id": session, "cwd": str(folder)}
    event |= {"prompt": text, "last_assistant_message": text, **fields}
    arguments = [host, *["--no-capture"] * (not captures)]
    invocation = {"arguments": arguments, "event": json.dumps(event), "id": uuid4().hex, "at": time.time()}
    invocation["variables"] = fields.get("variables", {})
    with mock.patch.object(failures, "log_failure", side_effect=_raise):
        return json.loads(responding.respond(invocation, lambda _options: Direct(Path.home(), {}), Path.home()) or "{}")


def _raise(_host, error, _folder):
    raise error


def hook(space, name, text="", **options):
    """The context that one of Claude Code's events is given."""
    return hook_output(space, name, text, **options).get("hookSpecificOutput", {}).get("additionalContext", "")


def transcripts(space):
    return [[message.body for message in sessions.list_messages(each)] for each in space.sessions.order_by("pk")]

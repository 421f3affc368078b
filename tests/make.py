"""Short ways to make and ask for things in tests."""

from django.urls import reverse

from knowledge import memories
from knowledge.memories import Wording
from knowledge.models import Memory, Source
from knowledge.sources import add_source
from mcpbridge.calls import call_tool
from spaces.quotes import QuoteFinder


def source(space, body, title="Note"):
    return add_source(space, title, body, Source.Channel.PASTE)[0]


def quote(of, text=None):
    return QuoteFinder(of.record.current).find(text or of.record.current.body)


def pending(space, body, title=None, kind="concept"):
    evidence = [quote(source(space, body), body[:1000])]
    return memories.propose(space, Wording(title or body[:40], body, kind), evidence, Memory.Author.AGENT)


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

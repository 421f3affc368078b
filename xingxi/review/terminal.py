"""Waiting items as the `review` command prints them."""

from datetime import datetime
from typing import Any

from django.utils.timezone import localdate

from knowledge.proposals import name_author
from spaces.lib.times import iso
from spaces.models import Citation, Record
from spaces.quotes import Quote
from spaces.review.queues import Description
from xingxi.review.inbox import InboxEntry

AUTHORS = {"said": "your words", "source": "a source", "agent": "an agent's or the assistant's words"}


def as_json(entry: InboxEntry) -> dict[str, Any]:
    """`kind` names the item's queue, as it did when it was released. `type` is the exact one."""
    item: dict[str, Any] = {
        "id": str(entry.uuid),
        "kind": entry.queue.name,
        "type": entry.kind,
        "number": entry.number,
        "title": entry.title,
        "createdAt": iso(entry.at),
    }
    item |= {"awaitsSharing": True} if entry.awaits_sharing else {}
    return item | ({"from": entry.title, "label": entry.relation, "to": entry.other_title} if entry.relation else {})


def format_line(entry: InboxEntry) -> str:
    number = f"#{entry.number}" if entry.number else ""
    number = "yours" if entry.awaits_sharing else number
    return f"{entry.uuid}  {number:>6}  {entry.kind:10}  {_join_lines(entry.heading)}"


def details_as_json(entry: InboxEntry, description: Description) -> dict[str, Any]:
    return as_json(entry) | {
        "revision": entry.revision,
        "body": description.body,
        "quotes": [_quote_as_json(citation) for citation in description.quotes],
        "context": [{"label": label, "text": text} for label, text in description.context],
        "warnings": list(description.warnings),
    }


def _quote_as_json(citation: Citation) -> dict[str, Any]:
    version = citation.version
    record = citation.version.record
    is_answer = record.kind == Record.Kind.ANSWER
    return {
        "quote": citation.quote,
        "ref": str(record.uuid),
        "title": version.heading,
        "start": citation.start,
        "end": citation.end,
        "page": citation.page,
        "saidAt": iso(record.at) if record.thread_id else None,
        "evidence": "agent" if is_answer else name_author(Quote(version, citation.start, citation.end)),
    }


def format_details(entry: InboxEntry, description: Description) -> list[str]:
    sections = [("Warning", warning) for warning in description.warnings]
    sections.append(("Body", description.body))
    for quote in map(_quote_as_json, description.quotes):
        page = f", page {quote['page']}" if quote["page"] else ""
        day = f", on {localdate(datetime.fromisoformat(quote['saidAt']))}" if quote["saidAt"] else ""
        sections.append((f"Quote of {AUTHORS[quote['evidence']]}, in “{quote['title']}”{page}{day}", quote["quote"]))
    lines = [format_line(entry)]
    for label, text in [*sections, *description.context]:
        # Indented, so that stored text cannot pass for a label.
        lines += ["", f"{_join_lines(label)}:", *(f"    {each}".rstrip() for each in text.splitlines())]
    return lines


def _join_lines(text: str) -> str:
    return " ".join(text.split())

"""The Markdown of each kind of page."""

import re
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import yaml
from django.utils.translation import gettext as _

from changes.coverage.beside import find_changes_on, find_quoted
from changes.coverage.marks import find_marks
from changes.state.states import ChangeState, find_covered_passages, find_current_changes
from chat.models import Session
from chat.sessions import list_messages
from knowledge import relations
from knowledge.memories import wikilinks
from knowledge.models import Memory, Source
from knowledge.notes.properties import parse_properties
from knowledge.notes.syntax import FRONT_MATTER
from spaces import quotes
from spaces.lib.times import iso
from spaces.models import Citation, Status

# The file name of each exported record, by its key.
FileNames = Mapping[int, str]


def _as_yaml(fields: Mapping[str, Any]) -> str:
    given = {name: value for name, value in fields.items() if value}
    return yaml.safe_dump(given, allow_unicode=True, sort_keys=False)


def _format_front_matter(**fields: Any) -> str:
    return f"---\n{_as_yaml(fields)}---\n"


def _with_front_matter(text: str, **fields: Any) -> str:
    """A text with one block of front matter. A block of its own stays as written, and gains the fields if it can."""
    if not (own := FRONT_MATTER.match(text)):
        return f"{_format_front_matter(**fields)}\n{text}"
    if (properties := parse_properties(text, *own.span("yaml"))) is None:
        return text
    used = {text[slice(*each.name)] for each in properties}
    added = _as_yaml({f"xingxi_{name}" if name in used else name: value for name, value in fields.items()})
    end = own.end("yaml")
    joined = text[:end] + added + text[end:]
    return joined if parse_properties(joined, own.start("yaml"), end + len(added)) else text


def format_link(names: FileNames, record_id: int, text: str) -> str:
    """A [[link]] to a record's page, or plain text if it is not exported."""
    text = re.sub(r"[\[\]|]", " ", text)
    if not (name := names.get(record_id)):
        return text
    return f"[[{name}]]" if name == text else f"[[{name}|{text}]]"


def _format_change_notice(change_state: ChangeState, passage: str = "") -> str:
    """`passage` is the part that was retired, if that is not all."""
    change = change_state.change
    heading = f"{_('No longer stands')}: {change.get_kind_display()}, {iso(change.effective_at)[:10]}"
    old = [f"~~{' '.join(passage.split())}~~"] if passage else []
    body = change_state.body or change_state.heading
    new = (_("Still holds: “%(rest)s”") % {"rest": body} if change_state.has_only_rest else body).splitlines()
    return "\n> ".join([f"> [!warning] {heading}", *old, *new]) + "\n"


def _format_footnote(number: int, citation: Citation, names: FileNames) -> str:
    record = citation.version.record
    notes = [format_link(names, record.pk, citation.version.heading)]
    notes += [_("page %(page)s") % {"page": citation.page}] if citation.page else []
    notes += [_("The assistant said this")] if citation.speaker == "assistant" else []
    notes += [_("You said this")] if record.thread else [_("An agent wrote this")] * record.source.is_by_agent
    notes += [_("Chat attachment")] if not record.thread and record.source.is_attachment else []
    return f"[^{number}]: “{' '.join(citation.quote.split())}” — {', '.join(notes)}"


def render_memory(memory: Memory, names: FileNames) -> str:
    lesson = memory.lesson
    citations = list(quotes.evidence().filter(owner=memory.record))
    head = _format_front_matter(
        title=memory.title,
        id=str(memory.record.uuid),
        knowledgeId=memory.number,
        kind=memory.kind,
        status=memory.status,
        revision=memory.revision,
        updated=iso(memory.updated_at),
        tags=lesson.tags,
        **asdict(lesson.scope),
    )
    change = find_current_changes(memory.space, [memory.pk]).get(memory.pk)
    beside = [] if change else find_changes_on(memory.space, [find_quoted(citations)])[0]
    related = list(relations.list_memory_relations(memory).filter(status=Status.ACCEPTED, source=memory))
    body = "\n\n".join(f"**{fact.label}:** {fact.text}" for fact in lesson.facts) or memory.body
    targets = {key: target.pk for key, target in wikilinks.choose_targets(memory).items()}
    for written, (key, text) in wikilinks.find_links(body).items():
        body = body.replace(written, format_link(names, targets[key], text)) if targets.get(key) in names else body
    lines = [f"- {each.wording} {format_link(names, each.target_id, each.target.title)}" for each in related]
    marks = "".join(f"[^{number}]" for number in range(1, len(citations) + 1))
    parts = [
        f"{head}# {memory.title}\n",
        f"> [!warning] {flag.get_reason_display()}\n" if (flag := memory.open_flag) else "",
        _format_change_notice(change) if change else "",
        *(_format_change_notice(each, each.old_text) for each in beside),
        f"{body}\n\n{_('Evidence')}{marks}\n",
        "\n".join([f"## {_('Relations')}", *lines, ""]) if lines else "",
        "\n".join(_format_footnote(number, citation, names) for number, citation in enumerate(citations, 1)) + "\n",
    ]
    return "\n".join(filter(None, parts))


def render_source(source: Source, body: str) -> str:
    notices = [
        _format_change_notice(change, mark.passage.text)
        for mark in find_marks(source.space, source.record.current, 0, None)
        for change in mark.changes
    ]
    if source.is_withdrawn:
        notices.append(f"> [!warning] {_('This explains a change that is not in force.')}\n")
    return _with_front_matter(
        "\n".join([f"{body}\n", *notices]),
        title=source.title,
        id=str(source.record.uuid),
        date=iso(source.record.at)[:10],
        added=iso(source.created_at),
        origin=source.origin,
        replaced=bool(source.record.replaced_by_id),
    )


def render_conversation(session: Session) -> str:
    messages = list(list_messages(session))
    covered = find_covered_passages(session.space, [message.pk for message in messages])
    parts = [_format_front_matter(title=str(session), id=str(session.uuid), started=iso(session.created_at))]
    for message in messages:
        parts.append(f"## {message.get_role_display()}, {iso(message.record.at)}\n\n{message.body}\n")
        parts += dict.fromkeys(
            _format_change_notice(change, message.body[cover.start : cover.end] if cover.end else "")
            for cover, change in covered.get(message.pk, ())
        )
    return "\n".join(parts)

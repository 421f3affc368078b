"""Turns the original's rows into a space's contents."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from django.utils import timezone

from changes.models import Change
from chat.models import Role
from knowledge.models import Memory, Source
from spaces.db.foreign import Row
from spaces.models import Space, Status
from xingxi.transfer import contents
from xingxi.transfer.contents import Evidence, Note, Revision
from xingxi.transfer.original.fields import Fields, parse_json
from xingxi.transfer.original.tables import Tables
from xingxi.transfer.original.transcripts import with_turns

CHANNELS = {"conversation": Source.Channel.CONVERSATION, "agent": Source.Channel.AGENT}
TYPED = "manual"  # the origin of a source that was given none
EXPLANATION_TITLE = "记忆变更依据："
OWN_REPLY = "reply:"  # starts the client id of an answer that the original's model wrote
UNAVAILABLE = "unavailable"  # the status of a confirmed change whose evidence was deleted


def item_id(summary_id: str, position: int) -> str:
    """A key for a summary item, which has no id in the original."""
    return f"{summary_id}#{position}"


class SpaceReader:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.began = timezone.now()
        self.notes: list[Note] = []
        # What the targets of changes said when those were written, which is all the history that a summary has.
        self.snapshots: dict[str, dict[int, Revision]] = defaultdict(dict)

    def read(self, row: Row) -> contents.Space:
        space = Fields("space", row, self.notes)
        self.began = space.time("created_at", self.began)
        changes = list(filter(None, map(self.change, self.rows("change", "memory_changes", space))))
        sessions = list(map(self.session, self.rows("conversation", "sessions", space)))
        return contents.Space(
            id=space.id,
            name=space.text("name"),
            kind=space.choice("kind", Space.Kind.values, Space.Kind.WORK.value),
            description=space.text("description"),
            persona=space.text("persona"),
            chat_recall=self.is_on("space_memory", space),
            at=self.began,
            sessions=sessions,
            sources=[self.source(each, sessions) for each in self.rows("source", "sources", space)],
            memories=list(map(self.memory, self.rows("memory", "entries", space))),
            relations=[
                contents.Relation(each.id, each.text("from_id"), each.text("to_id"), each.text("label"))
                for each in self.rows("relation", "relations", space)
            ],
            changes=changes,
            notes=self.notes,
        )

    def rows(self, kind: str, table: str, parent: Fields) -> Iterator[Fields]:
        return (Fields(kind, row, self.notes) for row in self.tables.take(table, parent.id))

    def is_on(self, table: str, parent: Fields) -> bool:
        """A recall switch, which has a row only once it has been set."""
        return all(str(row["enabled"]) == "1" for row in self.tables.take(table, parent.id))

    def source(self, row: Fields, sessions: list[contents.Session]) -> contents.Source:
        title = row.text("title")
        origin = row.text("origin")
        is_explanation = origin == TYPED and title.startswith(EXPLANATION_TITLE)
        channel = Source.Channel.EXPLANATION if is_explanation else CHANNELS.get(origin.lower(), Source.Channel.PASTE)
        source = contents.Source(row.id, title, row.text("body"), channel, origin, row.time("created_at", self.began))
        return with_turns(source, sessions) if channel == Source.Channel.CONVERSATION else source

    def memory(self, row: Fields) -> contents.Memory:
        created = row.time("created_at", self.began)
        current = _read_revision(row, max(row.number("revision", 1), 1), row.time("updated_at", created))
        revisions = {current.number: current}
        # A row is written when its version is replaced, so its time is that of the next version.
        since = created
        for old in self.tables.take("revisions", row.id):
            snapshot = parse_json(old["snapshot"])
            values = (snapshot if isinstance(snapshot, dict) else {}) | old
            version = Fields(f"version {old['revision']} of memory", values, self.notes, row.id)
            number = version.number("revision", 0)
            if not isinstance(snapshot, dict) or not 0 < number <= current.number:
                version.note("Left out: it cannot be read as one of the memory's versions.")
            elif number < current.number:
                revisions[number] = _read_revision(version, number, since)
            since = version.time("created_at", since)
        return contents.Memory(row.id, created, [revisions[n] for n in sorted(revisions)], row.evidence("sourceId"))

    def session(self, row: Fields) -> contents.Session:
        at = row.time("created_at", self.began)
        messages: list[contents.Message] = []
        for each in self.rows("message", "messages", row):
            if role := each.choice("role", Role.values):
                said_at = each.time("created_at", messages[-1].at if messages else at)
                client_id = each.text("client_id")
                is_own = role == Role.ASSISTANT and client_id.startswith(OWN_REPLY)
                messages.append(contents.Message(each.id, role, each.text("body"), client_id, said_at, not is_own))
        bound = self.tables.take("session_bindings", row.id)
        binding, *others = [Fields("conversation", each, self.notes, row.id).text("binding") for each in bound] or [""]
        for other in others:
            row.note(f"Its further binding “{other}” was left out: a conversation has one.")
        summaries = [self.summary(each, at) for each in self.rows("summary", "conversation_summaries", row)]
        is_on = self.is_on("session_memory", row)
        return contents.Session(row.id, row.text("title"), binding, is_on, at, messages, summaries)

    def summary(self, row: Fields, since: datetime) -> contents.Summary:
        at = row.time("created_at", since)
        revision = max(row.number("revision", 1), 1)
        items = []
        for place, values in enumerate(self.tables.take("summary_items", row.id)):
            item = Fields(f"item {values['position']} of summary", values, self.notes, row.id)
            if role := item.choice("role", Role.values):
                key = item_id(row.id, position := max(item.number("position", place), 0))
                earlier = [old for number, old in sorted(self.snapshots[key].items()) if 0 < number < revision]
                revisions = [*earlier, Revision(revision, item.text("title"), item.text("body"), at)]
                items.append(contents.SummaryItem(key, position, role, revisions, item.evidence("messageId")))
        covered = [str(each["message_id"]) for each in self.tables.take("summary_messages", row.id)]
        status = row.choice("status", Status.values, Status.PENDING.value)
        return contents.Summary(row.id, status, revision, at, covered, items)

    def change(self, row: Fields) -> contents.Change | None:
        events = self.tables.take("memory_change_events", row.id)
        if not (kind := row.choice("kind", Change.Kind.values)):
            return None
        at = row.time("created_at", self.began)
        target = row.text("target_id")
        revision = row.number("target_revision", 0)
        if row.row["target_kind"] == "summary":
            target = item_id(target, row.number("target_position", -1))
            if isinstance(snapshot := parse_json(row.row.get("target_snapshot")), dict) and snapshot.get("body"):
                old = Fields("the target of change", snapshot, self.notes, row.id)
                self.snapshots[target][revision] = Revision(revision, old.text("title"), old.text("body"), at)
        status = row.choice("status", [*Status.values, UNAVAILABLE], Status.PENDING.value)
        body = row.text("body")
        decisions = [Fields("change", each, self.notes, row.id) for each in events if each["status"] != UNAVAILABLE]
        return contents.Change(
            id=row.id,
            kind=kind,
            status=Status.ACCEPTED if status == UNAVAILABLE else status,
            title=row.text("title"),
            body=body,
            target_id=target,
            target_revision=revision,
            evidence=Evidence(row.text("source_id"), row.text("quote")) if body and status != UNAVAILABLE else None,
            effective_at=row.time("effective_at", at),
            at=at,
            decided_at=decisions[-1].time("created_at", at) if decisions else at,
        )


def _read_revision(row: Fields, number: int, at: datetime) -> Revision:
    kind = row.choice("kind", Memory.Kind.values, Memory.Kind.CONCEPT.value)
    status = row.choice("status", Status.values, Status.PENDING.value)
    return Revision(number, row.text("title"), row.text("body"), at, kind, status)

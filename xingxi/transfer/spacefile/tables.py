"""Which rows and fields travel. Export and import both go by the models, so a new field needs no code here."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q

from changes.models import Change, Cover
from chat import models as chat
from knowledge import models as knowledge
from mcpbridge.models import AgentKey, Offer
from spaces import models as spaces

Row = dict[str, Any]  # by the fields' `attname`


@dataclass(frozen=True, eq=False)
class Table:
    model: type[models.Model]
    only: Q = field(default_factory=Q)
    without: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.model._meta.model_name or ""

    @property
    def key(self) -> str:
        return self.model._meta.pk.attname

    @cached_property
    def fields(self) -> "list[models.Field[Any, Any]]":
        """All but its own key, its space and its accounts, which the installation that takes it supplies."""
        options = self.model._meta
        return [
            each
            for each in options.concrete_fields
            if each is not options.auto_field
            and each.related_model not in (spaces.Space, User)
            and each.name not in self.without
        ]

    @cached_property
    def references(self) -> "list[models.ForeignKey[Any, Any]]":
        return [each for each in self.fields if isinstance(each, models.ForeignKey)]

    @cached_property
    def path_to_space(self) -> str:
        if any(each.name == "space" for each in self.model._meta.concrete_fields):
            return "space"
        parent = next(each for each in self.references if not each.null)
        return f"{parent.name}__{get_target_table(parent).path_to_space}"


SPACE = Table(spaces.Space, without=("is_sample", "is_deleted", "has_members"))
# A record's versions follow it at once, and the last of them is the current one.
RECORDS = Table(spaces.Record, without=("current",))
VERSIONS = Table(spaces.Version)
# Accounts stay behind, so a record that is the exporter's alone has this mark in place of its `private_to`.
IS_PRIVATE = "is_private"
# The index is made afresh. Only its order travels, by which ranking breaks ties.
PASSAGES = Table(spaces.Passage, without=("start", "end", "slot", "length", "outline", "heading", "words"))

# Each comes after those that it refers to.
TABLES = (
    Table(spaces.Thread),
    RECORDS,
    VERSIONS,
    Table(spaces.Section),
    Table(spaces.Citation),
    Table(spaces.Event),
    Table(spaces.Imported),
    Table(Change),
    Table(Cover),
    Table(knowledge.Source),
    Table(knowledge.SourceName),
    Table(knowledge.NoteLink),
    Table(knowledge.NoteStar),
    Table(knowledge.CompiledRange),
    Table(knowledge.Memory),
    Table(knowledge.Draft),
    Table(knowledge.MemoryFile),
    Table(knowledge.WikiLink),
    Table(knowledge.Relation),
    Table(knowledge.Star),
    Table(knowledge.Merge),
    Table(knowledge.Merge.citations.through),
    Table(knowledge.Merge.relations.through),
    Table(knowledge.Merge.covers.through),
    Table(knowledge.DeletedNumber),
    Table(knowledge.Suggestion),
    Table(knowledge.Flag),
    Table(knowledge.FlagReport),
    Table(knowledge.Usage),
    Table(knowledge.AgentRecall),
    Table(knowledge.ServedMemory),
    Table(knowledge.ServedRecord),
    Table(knowledge.Feedback),
    Table(chat.Session),
    Table(chat.Message),
    Table(chat.Summary),
    Table(chat.SummaryItem),
    # A reply's job heads its reference record. Its options name this installation's model server.
    Table(spaces.Job, Q(kind=spaces.Job.Kind.REPLY), without=("options", "attempt", "lease_until")),
    Table(spaces.ModelCall),
    Table(chat.Reply),
    Table(chat.Reference),
    Table(chat.Topic),
    Table(chat.Pause),
    Table(chat.SeenTurn),
    Table(spaces.HookEvent),
    Table(spaces.Addition),
    PASSAGES,
)

# Read only by a test, which fails for a model that is in neither list.
LEFT_BEHIND = (
    # The installation's own.
    *(spaces.Membership, spaces.AuditEntry, AgentKey, spaces.Preference, spaces.SyncedFolder),
    *(spaces.FailedSignIn, spaces.PasswordLink, spaces.Grant, spaces.Erasure),
    # A person's consent, which a file must not bring with it.
    chat.CheckInSettings,
    # Made again from the text.
    *(spaces.Partition, spaces.Embedding, spaces.IndexBacklog),
    # Work that is under way.
    *(knowledge.Assignment, Offer),
)
BY_MODEL: dict[object, Table] = {table.model: table for table in TABLES}


def get_target_table(reference: "models.ForeignKey[Any, Any]") -> Table:
    return BY_MODEL[reference.related_model]

"""Gives a space that was filled without accounts to one person, whose conversations then become private."""

from collections.abc import Set

from django.apps import apps
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from changes import decisions
from changes.coverage.covers import index_old_wording
from changes.models import Change
from changes.state.states import list_changes
from knowledge.models import Feedback, Memory, Relation, Source, Star, WikiLink
from spaces import people, quotes
from spaces.accounts import members
from spaces.db.lists import any_of
from spaces.lib import acting
from spaces.models import Citation, Event, Record, Space, Status
from spaces.models.privacy import Personal
from spaces.text import records
from spaces.transactions import writes
from spaces.visibility import CHAT_KINDS


def adopt_remaining() -> None:
    """Give the first administrator, if there is one, what has not been adopted yet."""
    if first := User.objects.filter(is_superuser=True).order_by("pk").first():
        adopt_all(first)


def adopt_all(user: User) -> None:
    """Adopt each space that has no members. Each is one transaction, so doing it again finishes what was cut off."""
    with acting.acting_as(people.to_person(user)), acting.unrestricted():
        for space in Space.objects.filter(has_members=False):
            adopt(space, user)


@acting.unrestricted()
@writes
def adopt(space: Space, user: User, private: Set[int] = frozenset()) -> None:
    """Make a person a space's owner. What they have confirmed stays the space's, with its quotes as excerpts.

    `private` has the keys of records that were private where the space came from, whatever they cite.
    """
    if space.memberships.exists():
        return
    members.add_first_owner(space, user.pk)
    _take_conversations(space, user)
    was_private = Q(pk__in=any_of(private))
    for source in Source.objects.of(space).filter(was_private | Q(channel=Source.Channel.ATTACHMENT)):
        _take_source(source, user)
    for memory in Memory.objects.of(space).filter(was_private).exclude(status=Status.ACCEPTED):
        _take_proposal(memory, user)
    for memory in Memory.objects.of(space).filter(
        pk__in=_list_private_citations(space).values("owner"), private_to=None
    ):
        if _is_unseen_proposal(memory):
            _take_proposal(memory, user)
        else:
            quotes.replace_with_excerpts(memory.record)
    for change in list_changes(space):
        _take_change(change, user, was_private=change.pk in private)
    for source in _list_private_evidence(space):
        _take_source(source, user)


def _take_conversations(space: Space, user: User) -> None:
    for model in apps.get_models():
        if issubclass(model, Personal):
            model.objects.filter(Q(space=space)).update(private_to=user)
    was_chat = Q(kind=Record.Kind.DELETED, current__details__kind__in=CHAT_KINDS)
    space.records.filter(Q(thread__isnull=False) | was_chat).update(private_to=user)
    space.partitions.filter(kind__in=CHAT_KINDS).update(private_to=user)
    space.jobs.update(started_by=user)
    space.jobs.filter(record=None).update(private_to=user)
    space.model_calls.update(private_to=user)
    Feedback.objects.filter(memory__space=space).update(private_to=user)


def _list_private_citations(space: Space) -> QuerySet[Citation]:
    return Citation.objects.filter(owner__space=space, version__record__private_to__isnull=False)


def _take_source(source: Source, user: User) -> None:
    records.set_private_to(source.record, user.pk)
    Source.objects.filter(pk=source.pk).update(private_to=user)
    source.record.jobs.update(private_to=user)


def _is_unseen_proposal(memory: Memory) -> bool:
    """Whether a memory was never confirmed, nor joined to another."""
    confirmations = Event.objects.filter(version__record=memory.pk, action=Event.Action.CONFIRMED)
    drawn = list_relations(memory).exclude(origin=Relation.Origin.LINK)
    ties = (confirmations, drawn, memory.merged_from, memory.record.covers)
    return memory.status != Status.ACCEPTED and not memory.merged_into_id and not any(each.exists() for each in ties)


def list_relations(memory: Memory) -> QuerySet[Relation]:
    return Relation.objects.filter(Q(source=memory) | Q(target=memory))


def _take_proposal(memory: Memory, user: User) -> None:
    records.set_private_to(memory.record, user.pk)
    Memory.objects.filter(pk=memory.pk).update(private_to=user)
    WikiLink.objects.filter(renamed=memory).update(renamed=None)
    for rows in (
        list_relations(memory),
        memory.wiki_links.all(),
        memory.files.all(),
        Star.objects.filter(memory=memory),
    ):
        rows.delete()


def _take_change(change: Change, user: User, *, was_private: bool) -> None:
    quotes_chat = bool(change.evidence and change.evidence.private_to_id)
    was_confirmed = Status.ACCEPTED in (change.status, change.status_before)
    if change.is_private or ((quotes_chat or was_private) and not was_confirmed):
        records.set_private_to(change.record, user.pk)
    elif quotes_chat:
        decisions.share(change)
    else:
        index_old_wording(change)  # It loses the words of its copies in conversations.


def _list_private_evidence(space: Space) -> QuerySet[Source]:
    """The explanations and reports that were stored only as evidence for changes to conversations."""
    private = list_changes(space).exclude(target__record__private_to=None)
    cited_elsewhere = Citation.objects.filter(owner__space=space).exclude(owner__in=private.values("pk"))
    stored = Source.objects.of(space).filter(channel__in=[Source.Channel.EXPLANATION, Source.Channel.SUBMISSION])
    return stored.filter(pk__in=private.values("evidence")).exclude(pk__in=cited_elsewhere.values("version__record"))

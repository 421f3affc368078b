"""Relations between memories."""

from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from knowledge.models import Memory, Relation
from spaces.accounts import roles
from spaces.lib import limits, validation
from spaces.lib.errors import AppError
from spaces.lib.lookup import find
from spaces.models import Event, Space, Status
from spaces.models.actor import OWNER, Actor
from spaces.review import gate
from spaces.transactions import writes

__all__ = ["RELATION_RULES", "copy", "draw", "get_relation", "list_memory_relations", "list_relations", "set_status"]


class RelationRules(gate.ReviewRules[Relation]):
    revision = F("source__record__current__number") + F("target__record__current__number")

    def items(self, space: Space) -> QuerySet[Relation]:
        return list_relations(space)

    def build_event(self, item: Relation) -> Event:
        return Event(kind=Event.Kind.RELATION, version=item.source.record.current, other=item.target.record.current)

    def apply(self, item: Relation, status: Status, actor: Actor) -> bool:
        if item.origin == Relation.Origin.LINK:
            raise AppError(_("This relation is a [[link]] in the memory's text. Edit the text to remove it."))
        was = item.status
        item.status = status
        item.save(update_fields=["status"])
        return was != status


RELATION_RULES = RelationRules()


def list_relations(space: Space) -> QuerySet[Relation]:
    return space.relations.select_related("source__record__current", "target__record__current")


def get_relation(space: Space, relation_id: str | UUID) -> Relation:
    return find(list_relations(space), relation_id)


def list_memory_relations(memory: Memory) -> QuerySet[Relation]:
    """A memory's confirmed and suggested relations, to and from memories that are not archived."""
    return (
        Relation.objects.select_related("source__record__current", "target__record__current")
        .filter(
            (Q(source=memory) & ~Q(target__status=Status.ARCHIVED))
            | (Q(target=memory) & ~Q(source__status=Status.ARCHIVED))
        )
        .exclude(status=Status.ARCHIVED)
        .order_by("pk")
    )


@writes
def draw(source: Memory, target: Memory, label: str, *, actor: Actor = OWNER) -> Relation:
    """Save a confirmed relation, in place of a suggested or removed one with the same label."""
    roles.check_may_decide(actor, source.space)
    source.check_shared()
    target.check_shared()
    label = validation.check_line(label, _("The label"), limits.LABEL)
    if source == target or source.space_id != target.space_id:
        raise AppError(_("A relation joins two different memories of one space."))
    same = source.outgoing.filter(target=target, label=label).exclude(origin=Relation.Origin.LINK).first()
    relation = same or Relation(space=source.space, source=source, target=target, label=label, status=Status.PENDING)
    relation.origin = Relation.Origin.DRAWN
    relation.confidence = 1.0
    relation.save()
    return gate.decide(RELATION_RULES, relation, Status.ACCEPTED, actor=actor)


def set_status(relation: Relation, status: Status, *, actor: Actor = OWNER) -> None:
    """Confirm or remove a relation. A removed one is archived, not deleted, so that it is not suggested again."""
    relation.status = gate.decide(RELATION_RULES, relation, status, actor=actor).status


def copy(old: Memory, new: Memory, *, actor: Actor = OWNER) -> list[Relation]:
    """Give `new` the confirmed relations of `old`, and return those that it lacked.

    A [[link]] in the old one's text becomes a drawn relation. Links to it follow a merge by themselves.
    """
    added = []
    for relation in (
        list_memory_relations(old).filter(status=Status.ACCEPTED).exclude(origin=Relation.Origin.LINK, target=old)
    ):
        source, target = (new if end == old else end for end in (relation.source, relation.target))
        same = source.outgoing.filter(target=target, label=relation.label, status=Status.ACCEPTED)
        if source != target and not same.exists():
            added.append(draw(source, target, relation.label, actor=actor))
    return added

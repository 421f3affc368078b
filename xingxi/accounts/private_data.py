"""Deletes all that is one person's alone in a space, and nothing that they shared. The caller is `unrestricted`."""

from django.apps import apps
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.db.models.functions import Length

from changes.coverage.covers import index_old_wording
from changes.deletion import delete_records
from changes.models import Change, Cover
from spaces.db.lists import any_of
from spaces.lib.batches import in_batches
from spaces.models import Citation, Job, Partition, Record, Space, Status, Version
from spaces.models.privacy import Personal, Shareable
from spaces.text import records
from spaces.transactions import write_transaction
from xingxi.importing import uploads


def delete_all(space: Space, user: User) -> None:
    private = space.records.filter(private_to=user)
    with write_transaction(space):
        # An excerpt is the space's. Cut loose from its original, it outlives that with whatever quotes it.
        Citation.objects.filter(owner__space=space, owner__private_to=None, version__record__private_to=user).delete()
    _delete_texts(space, private.exclude(kind__in=[Record.Kind.CHANGE, Record.Kind.DELETED]))
    for job in space.jobs.filter(private_to=user, kind=Job.Kind.IMPORT, options__has_key="batch"):
        uploads.discard(space, job.options["batch"])
    with write_transaction(space):
        _delete_changes(space, user)
        records.delete(private.filter(kind=Record.Kind.DELETED, covers=None, versions__targeted_by=None))
        _delete_other_rows(space, user)


def _delete_texts(space: Space, texts: QuerySet[Record]) -> None:
    sizes = list(texts.order_by("-pk").values_list("pk", Length("current__body")))
    for batch in in_batches(sizes, lambda row: row[1]):
        with write_transaction(space):
            delete_records(Record.objects.filter(pk__in=any_of(pk for pk, _length in batch)))


def _delete_changes(space: Space, user: User) -> None:
    """Delete a person's private changes. One that retires a shared memory stays without words, or that would return."""
    changes = Change.objects.filter(space=space, record__private_to=user)
    on_memories = Cover.objects.filter(change__in=changes, record__kind=Record.Kind.MEMORY).values("change")
    kept = list(changes.filter(pk__in=on_memories, status=Status.ACCEPTED).values_list("pk", flat=True))
    going = changes.exclude(pk__in=kept).values_list("pk", flat=True)
    records.delete(Record.objects.filter(pk__in=any_of(going)))
    Version.objects.filter(record__in=kept).update(title="", body="")
    Citation.objects.filter(owner__in=kept).delete()
    changes.update(evidence=None, needs_decision=False)
    for change in changes.select_related("target__record", "record__current"):
        index_old_wording(change)


def _delete_other_rows(space: Space, user: User) -> None:
    """Go by the models, so that a new kind of private row needs no code here."""
    for model in apps.get_models():
        if issubclass(model, Personal | Shareable) and model not in (Record, Partition):
            path = "space" if hasattr(model, "space") else "memory__space"
            model.objects.filter(Q(**{path: space}), private_to=user).delete()
    space.partitions.filter(private_to=user, passage_count=0).delete()

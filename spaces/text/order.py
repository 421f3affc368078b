"""Puts a thread's records in order. Callers hold the transaction.

A thread is read in the order of its keys, so a record moves by taking a new key. Its id and its versions stay.
"""

from collections.abc import Iterator, Sequence

from django.db.models import BigIntegerField, Case, ForeignObjectRel, Model, When

from spaces.db import bulk
from spaces.db.lists import any_of
from spaces.models import Record, Thread

KEYS_A_STATEMENT = 300


def move_to_end(thread: Thread, keys: Sequence[int]) -> None:
    """Make these records the thread's last, in this order."""
    change_keys(dict(zip(keys, reserve_keys(thread, len(keys)), strict=True)))


def take_place(record: Record, deleted_key: int) -> None:
    """Move a record to where a deleted one stood."""
    change_keys({record.pk: deleted_key})


def change_keys(new_keys: dict[int, int]) -> None:
    columns: list[tuple[type[Model], str]] = [(Record, "id"), *references_to(Record)]
    for model, column in columns:
        rows = model._base_manager.order_by()
        found = list(rows.filter(**{f"{column}__in": any_of(new_keys)}).values_list(column, flat=True).distinct())
        for start in range(0, len(found), KEYS_A_STATEMENT):
            part = found[start : start + KEYS_A_STATEMENT]
            moves = Case(*(When(**{column: key}, then=new_keys[key]) for key in part), output_field=BigIntegerField())
            rows.filter(**{f"{column}__in": part}).update(**{column: moves})


def reserve_keys(thread: Thread, count: int) -> list[int]:
    """Keys above all others, which the database will not hand out again."""
    blanks = [Record(space_id=thread.space_id, kind=Record.Kind.DELETED) for _number in range(count)]
    bulk.insert(blanks)
    keys = sorted(blank.pk for blank in blanks)
    Record.objects.filter(pk__in=any_of(keys)).delete()
    return keys


def references_to(model: type[Model]) -> Iterator[tuple[type[Model], str]]:
    """Each column that holds a model's key, also by way of a model that shares that key, as a message does."""
    for relation in model._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel):
            yield relation.field.model, relation.field.attname
            if relation.field.primary_key:
                yield from references_to(relation.field.model)

"""What a line of a space's file may hold, derived from the models' fields."""

import json
from datetime import UTC, date, datetime
from functools import cache, partial, reduce
from operator import or_
from typing import Annotated, Any, Literal
from uuid import UUID

from django.db import models
from django.db.backends.base.operations import BaseDatabaseOperations
from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    NonNegativeInt,
    PositiveInt,
    TypeAdapter,
    create_model,
)

from knowledge.models.gaps import Gap, GapKind
from knowledge.models.lesson import FactType, Lesson
from xingxi.transfer.spacefile.tables import IS_PRIVATE, RECORDS, SPACE, TABLES, Table

STRICT = ConfigDict(strict=True, extra="forbid")
# Any time zone can show these.
EARLIEST = datetime(1, 1, 2, tzinfo=UTC)
LATEST = datetime(9999, 12, 30, tzinfo=UTC)
PLAIN: dict[type, Any] = {
    models.BooleanField: bool,
    models.FloatField: FiniteFloat,
    models.TextField: str,
    models.UUIDField: UUID,
    models.DateField: date,
    models.DateTimeField: Annotated[AwareDatetime, Field(ge=EARLIEST, le=LATEST)],
    models.ForeignKey: PositiveInt,
    models.OneToOneField: PositiveInt,
}


def _check_lesson(lesson: Lesson) -> Lesson:
    if any(fact.type not in FactType.values for fact in lesson.facts):
        raise ValueError("a fact is of an unknown type")
    if any("contentRef" not in artifact for artifact in lesson.artifacts):
        raise ValueError("an artifact names nothing")
    return lesson


def _check_gap(gap: Gap) -> Gap:
    GapKind(gap.kind)
    return gap


class Details(BaseModel):
    model_config = STRICT

    kind: str = ""
    has_sections: bool = False
    lesson: Annotated[Lesson, AfterValidator(_check_lesson)] = Lesson()


# Every JSON field that travels must be here, and must hold no key of a row, since those change on the way.
SHAPES: dict[str, Any] = {
    "version.details": Details,
    "draft.details": Details,
    "source.gaps": list[Annotated[Gap, AfterValidator(_check_gap)]],
    "agentrecall.scope": dict[str, str | list[str]],
    "job.result": dict[str, int],
    "reference.retired": list[tuple[NonNegativeInt, NonNegativeInt]],
    "reference.change_labels": list[str],
}


@cache
def lines() -> TypeAdapter[BaseModel]:
    """Validates a line as a row of the table that it names."""
    rows = tuple(map(_row_type, (SPACE, *TABLES)))
    line: Any = Annotated[reduce(or_, rows), Field(discriminator="table")]
    return TypeAdapter(line)


def _row_type(table: Table) -> type[BaseModel]:
    """A field with a default may be missing, as it is from the files of a release that lacked it."""
    fields: dict[str, Any] = {"table": (Literal[table.name], ...)}
    for each in table.fields:
        kind = _choose_type(table, each)
        is_optional = each.has_default() or each.blank
        fields[each.name] = (kind | None if each.null else kind, None if is_optional else ...)
    if table is RECORDS:
        fields[IS_PRIVATE] = (bool, False)
    return create_model(table.name, __config__=STRICT, **fields)


def _choose_type(table: Table, field: "models.Field[Any, Any]") -> Any:
    if field.choices:
        return Literal[(*(value for value, _label in field.flatchoices), *[""] * field.blank)]
    if isinstance(field, models.CharField):
        return Annotated[str, Field(max_length=field.max_length)]
    if isinstance(field, models.IntegerField):
        least, most = BaseDatabaseOperations.integer_field_ranges[field.get_internal_type()]
        return Annotated[int, Field(ge=least, le=most)]
    if isinstance(field, models.JSONField):
        value: Any = (SHAPES[f"{table.name}.{field.name}"], ...)
        shape = create_model("shape", __config__=STRICT, value=value)
        return Annotated[Any, AfterValidator(partial(_conforming, shape))]
    return PLAIN[type(field)]


def _conforming(shape: type[BaseModel], value: Any) -> Any:
    """A JSON value as it is, once it is known to have the shape."""
    shape.model_validate_json(json.dumps({"value": value}))
    return value

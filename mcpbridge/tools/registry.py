"""How a function becomes a tool: its signature is the input schema, and its docstring the description."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, TypeVar

from pydantic import Field, PlainValidator, WithJsonSchema, create_model

from mcpbridge.output.results import Result
from mcpbridge.tools.arguments import Arguments
from spaces.lib import limits
from spaces.lib.times import parse_time

F = TypeVar("F", bound=Callable[..., Result])

Time = Annotated[
    datetime,
    PlainValidator(lambda value: parse_time(str(value))),
    WithJsonSchema({"type": "string", "description": "ISO 8601; local time if no offset"}),
]
Query = Annotated[
    str,
    Field(description='A question, or keywords with "phrase", -word, kind:, folder:, tag:, after:. Empty: newest'),
]
Limit = Annotated[int, Field(ge=1, le=limits.RECALL)]
Offset = Annotated[int, Field(ge=0, le=limits.SOURCE, description="nextOffset of the last result")]
Before = Annotated[str | None, Field(description="nextBefore of the last result")]


@dataclass(frozen=True)
class Tool:
    """One MCP tool.

    Its function takes the space first, or `spaces`, all the visible ones, if it works in none. A parameter named
    `caller` gets the agent that calls, and is no part of the schema.
    """

    function: Callable[..., Result]
    group: str
    read_only: bool
    calls_model: bool
    keeps_private: str  # The argument that reaches the function with its `<private>` parts, if one does.

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @cached_property
    def takes_space(self) -> bool:
        return "space" in inspect.signature(self.function).parameters

    @cached_property
    def takes_caller(self) -> bool:
        return "caller" in inspect.signature(self.function).parameters

    @cached_property
    def arguments(self) -> type[Arguments]:
        _space, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters if p.name != "caller"
        }
        if self.takes_space:
            fields["space_id"] = (str | None, Field(None, description="Id or name; optional with one space"))
        return create_model(self.name, __base__=Arguments, **fields)

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        schema = self.arguments.model_json_schema()
        return _simplified(schema, schema.pop("$defs", {}))


def _simplified(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """A JSON schema without `$ref` and nullable unions, which some clients reject, or titles, which only take room."""
    schema = dict(schema)
    for option in schema.pop("anyOf", []):
        schema = schema if option.get("type") == "null" else option | schema
    if reference := schema.pop("$ref", None):
        schema = definitions[reference.rpartition("/")[2]] | schema
    if "properties" in schema:
        schema["properties"] = {name: _simplified(part, definitions) for name, part in schema["properties"].items()}
    if "items" in schema:
        schema["items"] = _simplified(schema["items"], definitions)
    return {key: value for key, value in schema.items() if key != "title" and (key != "default" or value)}


class Group:
    def __init__(self, name: str) -> None:
        self.name = name
        self.tools: list[Tool] = []

    def tool(self, *, read_only: bool = False, calls_model: bool = False, keeps_private: str = "") -> Callable[[F], F]:
        def register(function: F) -> F:
            self.tools.append(Tool(function, self.name, read_only, calls_model, keeps_private))
            return function

        return register

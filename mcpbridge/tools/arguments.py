"""A tool's arguments, taken as hosts really send them."""

import json
from contextlib import suppress
from types import UnionType
from typing import Any, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, model_validator
from pydantic.alias_generators import to_camel

from spaces.lib import clones, limits
from spaces.lib.errors import AppError
from spaces.lib.private_text import strip_private

# The zhiyi-mcp client nests some arguments under this name.
ENVELOPE = "metadata"


class Arguments(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def tidy(cls, data: Any, info: ValidationInfo) -> Any:
        """Understand snake_case and JSON in a string, drop what is unset, and note the names that mean nothing."""
        if not isinstance(data, dict):
            return data
        fields = {field.alias: field for field in cls.model_fields.values()}
        tidied: dict[str | None, Any] = {}
        for name, value in _unwrapped(data):
            key = name.removeprefix(f"{ENVELOPE}.")
            field = fields.get(key) or fields.get(to_camel(key))
            if value in ("", None) and not (field and field.is_required()):
                continue
            if not field:
                if info.context is not None:
                    info.context.append(limits.make_storable(limits.shorten(name, limits.LABEL)))
            elif not tidied.get(field.alias):
                tidied[field.alias] = _decoded(value, field.annotation)
        return tidied

    @classmethod
    def parse(cls, data: Any) -> tuple[dict[str, Any], list[str]]:
        """The values by their Python names, and the names that were ignored."""
        ignored: list[str] = []
        try:
            return dict(cls.model_validate(data, context=ignored)), list(dict.fromkeys(ignored))
        except ValidationError as error:
            faults = [f"{'.'.join(map(str, each['loc'])) or 'arguments'}: {each['msg']}" for each in error.errors()[:5]]
            raise AppError(f"Correct the arguments and call again. {'; '.join(faults)}.") from error


def _unwrapped(data: dict[str, Any]) -> list[tuple[str, Any]]:
    envelope = _decoded(data.get(ENVELOPE), Arguments)
    if not isinstance(envelope, dict):
        return list(data.items())
    own = [(name, value) for name, value in data.items() if name != ENVELOPE]
    return own + [(f"{ENVELOPE}.{name}", value) for name, value in envelope.items()]


def _decoded(value: Any, annotation: Any) -> Any:
    """The list or object that a string spells, where one is wanted. Any other string stands for a list of itself."""
    if not isinstance(value, str):
        return value
    options = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    wants_list = any(get_origin(option) is list for option in options)
    if not wants_list and not any(isinstance(option, type) and issubclass(option, Arguments) for option in options):
        return value
    with suppress(ValueError, RecursionError):
        if isinstance(spelled := json.loads(value), list | dict | None):
            return spelled
    return [value] if wants_list else value


def strip_private_arguments(arguments: Any, kept: str = "") -> Any:
    """Take the private parts out of every text among a tool's arguments, but for the argument that is `kept`."""
    if isinstance(arguments, dict):
        return {name: value if name == kept else strip_private_arguments(value) for name, value in arguments.items()}
    if isinstance(arguments, list):
        return [strip_private_arguments(value) for value in arguments]
    if not isinstance(arguments, str):
        return arguments
    public = strip_private(arguments)
    if arguments and not public:
        raise AppError("One argument is wholly marked <private>, so nothing was stored or searched for.")
    return public


def with_identity(arguments: dict[str, Any]) -> dict[str, Any]:
    """For an agent on this computer: its folder as a repository, which a team server would not work out."""
    given = arguments.get("repository")
    if isinstance(given, str) and clones.is_folder(given):
        return arguments | {"repository": clones.identify_here(given)}
    return arguments

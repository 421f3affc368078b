"""Embeds queries. Where the data folder has a server, that holds the model for every process."""

import threading
from dataclasses import asdict
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from django.db import connection

from spaces.lib import server_link
from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder
from spaces.search.embeddings import loading, state

if TYPE_CHECKING:
    from spaces.search.embeddings.model import Vectors

LOAD_SECONDS = 30

_is_server = threading.Event()


class UnavailableError(Exception):
    """The model cannot be used just now, so words must answer."""


def hold_model_here() -> None:
    _is_server.set()


def is_held_here() -> bool:
    return _is_server.is_set()


def find_holder() -> dict[str, Any] | None:
    """Return the record of the server that holds the model, unless that is this process."""
    return None if is_held_here() else server_link.find(data_folder().path)


def is_loaded() -> bool:
    """Whether this process can embed a query at once."""
    return bool(loading.loaded) and state.get_choice() in loading.loaded


@lru_cache(maxsize=4)
def embed_query(choice: state.Choice, query: str) -> "Vectors":
    if choice not in loading.loaded:
        if connection.in_atomic_block or state.get_fault():  # A write in progress does not wait for a model to load.
            raise UnavailableError
        if holder := find_holder():
            return _ask(holder, choice, query)
    try:
        return loading.load(choice).embed([query])[0]
    except AppError as error:
        state.note_fault(str(error))
        raise UnavailableError from error


def load_in_server() -> None:
    """Return once the folder's server, if there is one, has the model that searches use."""
    if (holder := find_holder()) and (choice := state.get_choice()):
        server_link.ask(holder, "embed", LOAD_SECONDS, choice=asdict(choice), query="ready")


def answer_other_process(choice: dict[str, Any], query: str) -> dict[str, Any]:
    try:
        return {"vectors": embed_query(state.Choice(**choice), query).tolist()}
    except UnavailableError:
        return {}


def _ask(holder: dict[str, Any], choice: state.Choice, query: str) -> "Vectors":
    import numpy as np

    if not (answer := server_link.ask(holder, "embed", LOAD_SECONDS, choice=asdict(choice), query=query)):
        raise UnavailableError
    return np.array(answer["vectors"], np.float32)

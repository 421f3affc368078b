"""Loads an embedding model, once a process."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder
from spaces.lib.limits import shorten
from spaces.search.embeddings.state import Choice, explain_missing_extra

if TYPE_CHECKING:
    from spaces.search.embeddings.model import Model

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # The hub reads it as it is imported.

loaded: dict[Choice, "Model"] = {}
_loading = threading.Lock()


def load(choice: Choice) -> "Model":
    if choice not in loaded:
        if reason := explain_missing_extra(choice):
            raise AppError(reason)
        with _loading:
            try:
                loaded[choice] = loaded.get(choice) or _open(choice)
            except Exception as error:  # The hub, the tokenizer and the runtime each raise their own.
                message = _("The embedding model could not be loaded (%(error)s). Check its name or folder.")
                raise AppError(message % {"error": shorten(str(error), 200)}) from error
    return loaded[choice]


def keep_only(choices: list[Choice]) -> None:
    for choice in loaded.keys() - set(choices):
        loaded.pop(choice, None)


def obtain(choice: Choice, report: Callable[[int, int], None]) -> "Model":
    """Load a model, downloading it only if it is not here, since stored vectors belong to the build that is."""
    try:
        return load(choice)
    except AppError:
        if choice.is_folder or explain_missing_extra(choice):
            raise
    from spaces.search.embeddings.download import fetch

    fetch(*_list_weights(choice), _locate_cache(), report)
    return load(choice)


def _open(choice: Choice) -> "Model":
    """The runtimes are imported here, since they would slow every start."""
    if choice.is_onnx:
        from spaces.search.embeddings.onnx import OnnxModel

        return OnnxModel(choice, _locate_cache())
    from spaces.search.embeddings.modernbert import ModernBert

    if choice.is_folder:
        return ModernBert(Path(choice.model))
    from huggingface_hub import hf_hub_download

    return ModernBert(
        Path(hf_hub_download(choice.model, "config.json", cache_dir=_locate_cache(), local_files_only=True)).parent
    )


def _list_weights(choice: Choice) -> tuple[str, list[str]]:
    """Return the repository from which a named model comes, and its files of weights."""
    if not choice.is_onnx:
        return choice.model, ["model.safetensors"]
    from spaces.search.embeddings.onnx import describe_model

    entry = describe_model(choice)
    return entry["sources"]["hf"] or choice.model, [entry["model_file"], *entry["additional_files"]]


def _locate_cache() -> Path:
    return data_folder().path / "models"

"""Loads the embedding model, once a process."""

import os
import threading
from collections.abc import Callable, Sequence
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder
from spaces.lib.limits import shorten
from spaces.search.embeddings.state import Choice, missing_extra
from spaces.search.embeddings.windows import split_windows

BATCH = 8

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # The hub reads it as it is imported.

loading = threading.Lock()
loaded: dict[Choice, "Embedder"] = {}


class Embedder:
    def __init__(self, choice: Choice) -> None:
        import onnxruntime
        from fastembed import TextEmbedding
        from loguru import logger

        onnxruntime.disable_telemetry_events()
        logger.disable("fastembed")  # It would print what is also raised.
        where: dict[str, Any] = {"specific_model_path": choice.model} if choice.is_folder else {}
        threads = max((os.cpu_count() or 1) // 2, 1)  # It runs in the background of someone's own computer.
        self.model: Any = TextEmbedding(
            _describe_model(choice)["model"], str(_cache()), threads, local_files_only=True, **where
        )

    def windows(self, text: str) -> list[str]:
        return split_windows(text, self.model.model.tokenizer)

    def embed(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        """For each text, a unit vector for each of its windows.

        Windows of like length in tokens are batched together, since a batch is padded to its longest.
        """
        if not texts:
            return []
        groups = [self.windows(text) for text in texts]
        windows = list(chain.from_iterable(groups))
        order = np.argsort([len(self.model.model.tokenizer.encode(window)) for window in windows])
        vectors = np.array(list(self.model.embed([windows[at] for at in order], batch_size=BATCH)), np.float32)
        unit: NDArray[np.float32] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.split(unit[np.argsort(order)], list(accumulate(map(len, groups[:-1]))))


def _cache() -> Path:
    return data_folder().path / "models"


def _describe_model(choice: Choice) -> dict[str, Any]:
    """The model's entry in fastembed's catalogue, to which it is added if need be."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    name = f"folder/{choice.generation}" if choice.is_folder else choice.model
    for entry in TextEmbedding.list_supported_models():
        if entry["model"].lower() == name.lower():
            return entry
    is_flat = choice.is_folder and (Path(choice.model) / "model.onnx").exists()
    file = "model.onnx" if is_flat else "onnx/model.onnx"
    TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), dim=0, model_file=file)
    return _describe_model(choice)


def load(choice: Choice) -> Embedder:
    if reason := missing_extra():
        raise AppError(reason)
    with loading:
        if choice not in loaded:
            loaded.clear()
            try:
                loaded[choice] = Embedder(choice)
            except Exception as error:  # The hub, the tokenizer and the runtime each raise their own.
                message = _("The embedding model could not be loaded (%(error)s). Check its name or folder.")
                raise AppError(message % {"error": shorten(str(error), 200)}) from error
        return loaded[choice]


def obtain(choice: Choice, report: Callable[[int, int], None]) -> None:
    """Load a model, downloading it only if it is not here, since stored vectors belong to the build that is."""
    try:
        load(choice)
    except AppError:
        if choice.is_folder or missing_extra():
            raise
        from spaces.search.embeddings.download import fetch

        entry = _describe_model(choice)
        fetch(
            entry["sources"]["hf"] or choice.model, [entry["model_file"], *entry["additional_files"]], _cache(), report
        )
        load(choice)

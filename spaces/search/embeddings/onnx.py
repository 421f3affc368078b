"""Runs an ONNX model with mean pooling, through fastembed. That is the `semantic` extra."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from loguru import logger

from spaces.search.embeddings.model import Model, Vectors
from spaces.search.embeddings.state import Choice

BATCH = 8


class OnnxModel(Model):
    def __init__(self, choice: Choice, cache: Path) -> None:
        onnxruntime.disable_telemetry_events()
        logger.disable("fastembed")  # It would print what is also raised.
        where: dict[str, Any] = {"specific_model_path": choice.model} if choice.is_folder else {}
        threads = max((os.cpu_count() or 1) // 2, 1)  # It runs in the background of someone's own computer.
        name = describe_model(choice)["model"]
        runtime: Any = TextEmbedding(name, str(cache), threads, local_files_only=True, **where)
        self.runtime = runtime
        self.tokenizer = runtime.model.tokenizer

    def run(self, windows: list[str]) -> Vectors:
        return np.array(list(self.runtime.embed(windows, batch_size=BATCH)), np.float32)


def describe_model(choice: Choice) -> dict[str, Any]:
    """Return the model's entry in fastembed's catalogue, to which it is added if need be."""
    name = f"folder/{choice.generation}" if choice.is_folder else choice.model
    for entry in TextEmbedding.list_supported_models():
        if entry["model"].lower() == name.lower():
            return entry
    is_flat = choice.is_folder and (Path(choice.model) / "model.onnx").exists()
    file = "model.onnx" if is_flat else "onnx/model.onnx"
    TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), dim=0, model_file=file)
    return describe_model(choice)

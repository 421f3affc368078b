"""Runs a ModernBERT with CLS pooling, as the default model is, in numpy. It has no ONNX build, and PyTorch is huge."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from spaces.search.embeddings.model import Model, Vectors

WEIGHTS = "model.safetensors"
TOKEN_TABLE = "embeddings.tok_embeddings.weight"
WINDOW_TOKENS = 512  # It can read more, but attention's cost grows with the square.
BATCH_TOKENS = 512  # A larger batch falls out of the processor's cache.
MASKED = np.float32(-1e9)


class ModernBert(Model):
    baseline = 0.7
    scale = 160

    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "config.json").read_bytes())
        if (self.config["model_type"], self.config["hidden_activation"]) != ("modernbert", "silu"):
            raise ValueError("It has no ONNX build, and is not of the default model's kind")
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(WINDOW_TOKENS)
        stored = dict(_map_tensors(folder / WEIGHTS))
        self.token_table = stored.pop(TOKEN_TABLE)  # It is most of the file, and stays on the disk.
        self.weights = {name.removesuffix(".weight"): _widen(tensor) for name, tensor in stored.items()}

    def run(self, windows: list[str]) -> Vectors:
        batches: list[list[list[int]]] = [[]]
        for window in windows:
            tokens = self.tokenizer.encode(window).ids
            if batches[-1] and len(tokens) * (len(batches[-1]) + 1) > BATCH_TOKENS:
                batches.append([])
            batches[-1].append(tokens)
        return np.concatenate([self._run_batch(batch) for batch in batches])

    def _run_batch(self, batch: list[list[int]]) -> Vectors:
        length = max(map(len, batch))
        positions = np.arange(length)
        tokens = np.array([each + [0] * (length - len(each)) for each in batch])
        padding = (positions >= np.array([len(each) for each in batch])[:, None])[:, None, None, :] * MASKED
        distant = (abs(positions[:, None] - positions) > self.config["local_attention"] // 2) * MASKED
        whole = padding, self._build_rotation(length, self.config["global_rope_theta"])
        near = padding + distant, self._build_rotation(length, self.config["local_rope_theta"])
        states = self._normalise(_widen(self.token_table[tokens]), "embeddings.norm")
        for number in range(self.config["num_hidden_layers"]):
            layer = f"layers.{number}"
            mask, rotation = near if number % self.config["global_attn_every_n_layers"] else whole
            inputs = self._normalise(states, f"{layer}.attn_norm") if number else states
            states = states + self._attend(inputs, layer, mask, rotation)
            if number == self.config["num_hidden_layers"] - 1:
                states = states[:, :1]  # Only the first token's state is read.
            states = states + self._feed_forward(self._normalise(states, f"{layer}.mlp_norm"), layer)
        return self._normalise(states[:, 0], "final_norm")

    def _attend(self, states: Vectors, layer: str, mask: Vectors, rotation: tuple[Vectors, Vectors]) -> Vectors:
        count, length, size = states.shape
        heads = self.config["num_attention_heads"]
        projected = self._project(states, f"{layer}.attn.Wqkv").reshape(count, length, 3, heads, size // heads)
        queries, keys, values = projected.transpose(2, 0, 3, 1, 4)
        scores = _rotate(queries, *rotation) @ _rotate(keys, *rotation).swapaxes(-1, -2)
        scores *= (size // heads) ** -0.5
        scores += mask
        scores -= scores.max(axis=-1, keepdims=True)
        np.exp(scores, out=scores)
        mixed = scores @ values / scores.sum(axis=-1, keepdims=True)
        return self._project(mixed.swapaxes(1, 2).reshape(states.shape), f"{layer}.attn.Wo")

    def _feed_forward(self, states: Vectors, layer: str) -> Vectors:
        inputs, gates = np.split(self._project(states, f"{layer}.mlp.Wi"), 2, axis=-1)
        inputs = inputs * 0.5
        activated = np.tanh(inputs)  # SiLU, in a form that cannot overflow.
        activated += 1
        activated *= inputs
        activated *= gates
        return self._project(activated, f"{layer}.mlp.Wo")

    def _project(self, states: Vectors, name: str) -> Vectors:
        rows: Vectors = states.reshape(-1, states.shape[-1]) @ self.weights[name].T
        return rows.reshape(*states.shape[:-1], -1)

    def _normalise(self, states: Vectors, name: str) -> Vectors:
        centred = states - states.mean(axis=-1, keepdims=True)
        spread = np.sqrt(np.square(centred).mean(axis=-1, keepdims=True) + self.config["norm_eps"])
        normalised: Vectors = centred / spread * self.weights[name]
        return normalised

    def _build_rotation(self, length: int, theta: float) -> tuple[Vectors, Vectors]:
        """Return the cosines and sines of the rotary position embedding."""
        size = self.config["hidden_size"] // self.config["num_attention_heads"]
        angles = np.outer(np.arange(length), theta ** -(np.arange(0, size, 2) / size)).astype(np.float32)
        return np.tile(np.cos(angles), 2), np.hstack([-np.sin(angles), np.sin(angles)])


def _rotate(states: Vectors, cosines: Vectors, sines: Vectors) -> Vectors:
    return states * cosines + np.roll(states, states.shape[-1] // 2, axis=-1) * sines


def _map_tensors(file: Path) -> Iterator[tuple[str, NDArray[np.uint16]]]:
    """Yield a safetensors file's tensors. Its own library cannot give bfloat16 to numpy."""
    content = np.memmap(file, mode="r")
    header_end = 8 + int.from_bytes(content[:8].tobytes(), "little")
    for name, tensor in json.loads(content[8:header_end].tobytes()).items():
        if name != "__metadata__":
            if tensor["dtype"] != "BF16":
                raise ValueError(f"Its weights are {tensor['dtype']}, and only BF16 can be read")
            start, end = (header_end + offset for offset in tensor["data_offsets"])
            yield name, np.asarray(content[start:end]).view("<u2").reshape(tensor["shape"])


def _widen(tensor: NDArray[np.uint16]) -> Vectors:
    """A bfloat16 is the upper half of a float32."""
    return (tensor.astype(np.uint32) << 16).view(np.float32)

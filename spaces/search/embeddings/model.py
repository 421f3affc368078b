"""What every embedding model does, whichever runtime runs it."""

from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from spaces.search.embeddings.windows import split_windows

Vectors = NDArray[np.float32]


class Model:
    tokenizer: Tokenizer
    # The cosine that two unrelated texts have. Cosines are measured from it, so that one threshold fits every model.
    baseline = 0.0
    # A vector's components are stored as bytes, times this. Its largest must stay within 127.
    scale = 254

    def run(self, windows: list[str]) -> Vectors:
        """Return a vector for each of some texts that the model reads whole. They come shortest first."""
        raise NotImplementedError

    def split(self, text: str) -> list[str]:
        return split_windows(text, self.tokenizer)

    def embed(self, texts: Sequence[str]) -> list[Vectors]:
        """Return, for each text, a unit vector for each of its windows."""
        if not texts:
            return []
        groups = [self.split(text) for text in texts]
        windows = list(chain.from_iterable(groups))
        # A batch is padded to its longest window, so those of like length go together.
        order = np.argsort([len(self.tokenizer.encode(window)) for window in windows])
        vectors = self.run([windows[at] for at in order])
        unit: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.split(unit[np.argsort(order)], list(accumulate(map(len, groups[:-1]))))

"""How close two texts are in meaning, by a small embedding model. It chooses what the large model has to read."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from codraft_agents.reader.model import folder
from codraft_agents.reader.model.runtime import open_session
from codraft_contracts.caching import cache_for_short_texts

MOST_TOKENS = 96
LABELS_REMEMBERED = 8192


class Similarity:
    def __init__(self, prepared: Path) -> None:
        self._session = open_session(prepared / folder.SIMILARITY_GRAPH)
        tokenizer = Tokenizer.from_file(prepared / folder.SIMILARITY_TOKENIZER)
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        self._embed_label = cache_for_short_texts(LABELS_REMEMBERED)(self._embed)

    def between(self, labels: Sequence[str], texts: Sequence[str]) -> NDArray[np.float32]:
        """Cosines, with a row for each label. Labels are remembered, and a person's texts are not."""
        if not labels or not texts:
            return np.zeros((len(labels), len(texts)), np.float32)
        cosines: NDArray[np.float32] = (
            np.array([*map(self._embed_label, labels)]) @ np.array([*map(self._embed, texts)]).T
        )
        return cosines

    def _embed(self, text: str) -> NDArray[np.float32]:
        """One text at a time: int8 scales are shared within a batch, so a text's vector would depend on the others."""
        ids = np.array([self._tokenizer.encode(text).ids[:MOST_TOKENS]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: NDArray[np.float32] = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

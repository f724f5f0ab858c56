"""Asks the extractive model one question about some stretches of a text."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from codraft_agents.reader.model import folder
from codraft_agents.reader.model.runtime import open_session
from codraft_agents.reader.span import Span
from codraft_contracts.caching import cache_for_short_texts

WINDOW_TOKENS = 512
QUESTION_TOKENS = 48
WORDS_REMEMBERED = 4096
# The pieces that RoBERTa's tokenizer cuts first. Each is encoded by itself, so its place in the text is known.
_PIECE = re.compile(r"'(?:s|t|re|ve|m|ll|d)\b|[^\W\d_]{1,64}|\d{1,64}|(?:[^\s\w]|_){1,64}")


@dataclass(frozen=True)
class Answers:
    """How well an answer starts and ends at each piece of the text.

    A *margin* is by how much a span beats "there is no answer". Above 0 the model prefers the span.
    """

    pieces: list[Span]
    starts: NDArray[np.float32]
    ends: NDArray[np.float32]
    no_answer: float

    def best(self, count: int, most_pieces: int) -> list[tuple[Span, float]]:
        """The likeliest spans with their margins, best first."""
        margins = self.starts[:, None] + self.ends[None, :] - self.no_answer
        lengths = np.arange(len(self.pieces))[None, :] - np.arange(len(self.pieces))[:, None]
        margins[(lengths < 0) | (lengths >= most_pieces)] = -np.inf
        ranked = (divmod(int(index), len(self.pieces)) for index in np.argsort(-margins, axis=None)[:count])
        return [
            (Span(self.pieces[first].start, self.pieces[last].end), float(margins[first, last]))
            for first, last in ranked
            if margins[first, last] > -np.inf
        ]

    def margin_of(self, span: Span, slack: int = 2) -> float | None:
        """The best margin of an answer within `span` and `slack` pieces around it. None if the model did not see it."""
        inside = [index for index, piece in enumerate(self.pieces) if piece.overlaps(span)]
        if not inside:
            return None
        first, last = inside[0], inside[-1]
        start = self.starts[max(0, first - slack) : last + 1].max()
        return float(start + self.ends[first : last + 1 + slack].max() - self.no_answer)


class Answerer:
    def __init__(self, prepared: Path) -> None:
        self._session = open_session(prepared / folder.ANSWER_GRAPH)
        self._tokenizer = Tokenizer.from_file(prepared / folder.ANSWER_TOKENIZER).compile()
        layout = json.loads((prepared / folder.MANIFEST).read_bytes())
        self._opening, self._between, self._closing = layout["opening"], layout["between"], layout["closing"]
        self._text_type = layout["text_type"]
        self._encode = cache_for_short_texts(WORDS_REMEMBERED)(self._encode_piece)

    def count_tokens(self, text: str, span: Span) -> int:
        return sum(len(ids) for _, ids in self._pieces(text, span))

    def ask(self, question: str, text: str, stretches: Sequence[Span]) -> Answers:
        """The model reads the stretches one after another. What does not fit in its window is not read."""
        asked = [token for _, ids in self._pieces(question, Span(0, len(question))) for token in ids]
        tokens = [*self._opening, *asked[:QUESTION_TOKENS], *self._between]
        text_begins = len(tokens)
        pieces, firsts, lasts = [], [], []
        for piece, ids in (each for stretch in stretches for each in self._pieces(text, stretch)):
            if len(tokens) + len(ids) + len(self._closing) > WINDOW_TOKENS:
                break
            pieces.append(piece)
            firsts.append(len(tokens))
            tokens += ids
            lasts.append(len(tokens) - 1)
        tokens += self._closing
        types = [0] * text_begins + [self._text_type] * (len(tokens) - text_begins)
        inputs = {"input_ids": np.array([tokens], np.int64), "token_type_ids": np.array([types], np.int64)}
        logits = self._session.run(None, inputs)[0][0]
        return Answers(pieces, logits[firsts, 0], logits[lasts, 1], float(logits[0].sum()))

    def _pieces(self, text: str, span: Span) -> list[tuple[Span, list[int]]]:
        found = []
        for match in _PIECE.finditer(text, span.start, span.end):
            space = " " if match.start() > 0 and text[match.start() - 1].isspace() else ""
            if ids := self._encode(space + match[0]):
                found.append((Span(*match.span()), ids))
        return found

    def _encode_piece(self, piece: str) -> list[int]:
        return self._tokenizer.encode(piece, add_special_tokens=False).ids

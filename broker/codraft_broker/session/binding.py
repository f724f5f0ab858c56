"""One generation of one session, as an agent names it. It grants nothing: the key does."""

import re
from typing import NamedTuple

_SHAPE = re.compile(r"([0-9a-f]{32})-([0-9]{1,9})")


class Binding(NamedTuple):
    session_id: str
    generation: int

    def __str__(self) -> str:
        return f"{self.session_id}-{self.generation}"

    @classmethod
    def parse(cls, text: str) -> "Binding | None":
        shape = _SHAPE.fullmatch(text.strip())
        return cls(shape[1], int(shape[2])) if shape else None

"""What a built-in agent has read in one message, before any of it is proposed."""

from dataclasses import dataclass, field
from typing import Any

# One entry of a context's `form.fields`.
Field = dict[str, Any]


@dataclass(frozen=True)
class Placed:
    """`quote` is the words of the message that gave the value. One that is not `sure` is only suggested.

    A `value` of None clears the field. With `row`, the value is the row at that position of the list `field`. With
    `file_id`, the quote is on that `page` of that file.
    """

    field: Field
    value: Any
    quote: str
    sure: bool = True
    row: int | None = None
    file_id: str | None = None
    page: int | None = None

    @property
    def path(self) -> list[str | int]:
        return [*self.field["path"]] if self.row is None else [*self.field["path"], self.row]


@dataclass(frozen=True)
class Unsettled:
    """`typed` could mean any of `choices`, so the person is asked. With `values`, each stands for one of those."""

    field: Field
    typed: str
    choices: list[str]
    values: list[Any] | None = None


@dataclass
class Reading:
    """`unplaced` has a sentence for the person about each thing that could not be used.

    `unlisted` are words for a choice on the page that name none of its present options. `notes` are sentences
    about the reading itself, such as which part of a file was not read.
    """

    placed: list[Placed] = field(default_factory=list)
    ambiguous: list[Unsettled] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)
    unlisted: list[Placed] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

"""What the reader's provider and its worker process say to each other, as lines of JSON."""

from typing import Any, Literal

import msgspec

from codraft_agents.findings import Field, Reading
from codraft_contracts.written import Writer


class NotPrepared(Exception):
    """The model cannot be used. The text says why, to a person."""


class Request(msgspec.Struct, frozen=True):
    """One message to read. A field's `sections` are the labels of the groups around it, outermost first.

    `held` is what the person has shared of the form, and `asked` the paths of the fields that the last reply asked for.
    The text may be that of a file, or of a message that came with files.
    """

    text: str
    fields: list[Field]
    writer: Writer
    held: dict[str, Any] = {}
    asked: list[list[str]] = []
    kind: Literal["message", "message_with_files", "file"] = "message"


class Progress(msgspec.Struct, frozen=True, tag=True):
    text: str
    share: float


class Failed(msgspec.Struct, frozen=True, tag=True):
    why: str


class Ready(msgspec.Struct, frozen=True, tag=True):
    pass


class Read(msgspec.Struct, frozen=True, tag=True):
    reading: Reading


FromWorker = Progress | Failed | Ready | Read

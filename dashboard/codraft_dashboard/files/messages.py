"""What the server and a file worker say to each other: one line of JSON each. A file's bytes follow its `Request`."""

import sys
from typing import Final, Literal

import msgspec

from codraft_contracts.refusals import Refusal

# What to do with a picture: read it, leave the file to the worker that can, or say that OCR is not installed.
Ocr = Literal["here", "elsewhere", "missing"]

# Only Linux can safely fork a process that has these libraries loaded. Elsewhere a worker ends after one file.
WORKER_FORKS: Final = sys.platform == "linux"
# The exit status of a worker whose child was aborted near the cap on memory.
OUT_OF_MEMORY: Final = 100


class Request(msgspec.Struct):
    size: int
    ocr: Ocr


class Ready(msgspec.Struct, tag=True):
    """A fresh process waits for a file. `is_confined` is whether the kernel keeps it off the network and the disk."""

    is_confined: bool


class AtPage(msgspec.Struct, tag=True):
    page: int
    pages: int


class Read(msgspec.Struct, tag=True):
    text: str
    notes: list[str]


class Refused(msgspec.Struct, tag=True):
    """`cause` is for the log: the type of the exception behind the refusal, if there was one."""

    refusal: Refusal
    cause: str | None = None


class LeftForOcr(msgspec.Struct, tag=True):
    pass


Outcome = Read | Refused | LeftForOcr
FromWorker = Ready | AtPage | Outcome

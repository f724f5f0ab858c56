"""The process that parses files, away from the server.

    worker [ocr]

It loads the libraries, then forks a child for each file. Only that child sees the file, and it ends once it has
answered, so nothing of one file is there for the next. The worker ends when its input closes or a child fails.
"""

import gc
import os
import signal
import sys
from contextlib import suppress
from typing import BinaryIO, NoReturn

import msgspec

from codraft_contracts import limits
from codraft_dashboard.files import confinement
from codraft_dashboard.files.messages import (
    OUT_OF_MEMORY,
    WORKER_FORKS,
    AtPage,
    FromWorker,
    LeftForOcr,
    Outcome,
    Ready,
    Refused,
    Request,
)
from codraft_dashboard.files.refusals import NeedsOcr, Unreadable

# The server's own work comes first. OCR yields less, or a scan would run out of time on a busy machine.
NICENESS, OCR_NICENESS = 10, 5


def main() -> None:
    with_ocr = sys.argv[1:] == ["ocr"]
    # A group of its own leaves Ctrl-C to the server. In a session of its own, Linux would ignore its niceness.
    os.setpgid(0, 0)
    # The answers get a descriptor of their own, so that what a library prints cannot get among them.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    confinement.forbid_network()
    _load_libraries(with_ocr=with_ocr)
    confinement.cap_memory(limits.FILE_READING_BYTES)
    is_confined = confinement.forbid_writing()
    # A child's collector would otherwise touch, and so copy, all that is loaded.
    gc.freeze()
    while WORKER_FORKS and (child := os.fork()):
        _wait_for(child)
    os.nice(OCR_NICENESS if with_ocr else NICENESS)
    _serve_one_file(answers, is_confined)


def _wait_for(child: int) -> None:
    """Ends this process too, unless the child has answered."""
    _, wait_status, usage = os.wait4(child, 0)
    status = os.waitstatus_to_exitcode(wait_status)
    # A library in C++ or Rust aborts when it is refused memory, which is mostly when it asks to double a buffer.
    if -status in (signal.SIGABRT, signal.SIGTRAP) and usage.ru_maxrss * limits.KIB > limits.FILE_READING_BYTES / 3:
        os._exit(OUT_OF_MEMORY)
    if status:
        os._exit(abs(status))


def _load_libraries(*, with_ocr: bool) -> None:
    from codraft_dashboard.files import extract

    extract.warm_up()
    if with_ocr:
        with suppress(ImportError):
            from codraft_dashboard.files import ocr  # noqa: F401


def _serve_one_file(answers: BinaryIO, is_confined: bool) -> NoReturn:
    def tell(message: FromWorker) -> None:
        answers.write(msgspec.json.encode(message) + b"\n")
        answers.flush()

    from codraft_dashboard.files.extract import read, warm_up

    # A forked child copies each page of memory that it first writes to. Better now than while a person waits.
    warm_up()
    tell(Ready(is_confined))
    line = sys.stdin.buffer.readline()
    if not line:
        os._exit(1)
    # The server keeps the time. This ends a child whose server has died.
    signal.alarm(limits.FILE_READING_SECONDS + 5)
    request = msgspec.json.decode(line, type=Request)
    outcome: Outcome
    try:
        outcome = read(sys.stdin.buffer.read(request.size), request.ocr, lambda page, pages: tell(AtPage(page, pages)))
    except NeedsOcr:
        outcome = LeftForOcr()
    except Unreadable as unreadable:
        # The type alone: an exception's text may quote the file.
        outcome = Refused(unreadable.refusal, type(unreadable.__cause__).__name__ if unreadable.__cause__ else None)
    tell(outcome)
    os._exit(0)


if __name__ == "__main__":
    main()

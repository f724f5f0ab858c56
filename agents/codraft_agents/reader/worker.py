"""The reader's own process, which keeps the models and their work away from the server.

    worker prepare MODEL    fetches and prepares the model, tells of its progress, and ends
    worker read FOLDER      loads a prepared model, then answers each line of its input with one of its output

It ends when its input closes, so it cannot outlive the server.
"""

import os
import sys
import threading
from pathlib import Path

import msgspec

from codraft_agents.reader.messages import Failed, FromWorker, NotPrepared, Progress, Read, Ready, Request
from codraft_agents.reader.span import Span

# The server's own work comes first.
NICENESS = 15
PROGRESS_STEP = 0.005
_TRIAL_TEXT, _TRIAL_QUESTION, _TRIAL_ANSWER = "The parcel was sent to Lisbon in May.", "Where was it sent?", "Lisbon"


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    task, model = sys.argv[1:]
    try:
        if task == "prepare":
            _prepare(model)
        else:
            _read_all(Path(model))
    except NotPrepared as cause:
        _tell(Failed(str(cause)))


def _prepare(model: str) -> None:
    from codraft_agents.reader.model.prepare import prepare

    told = -1.0

    def report(progress: Progress) -> None:
        nonlocal told
        if progress.share - told >= PROGRESS_STEP:
            told = progress.share
            _tell(progress)

    threading.Thread(target=_end_with_the_server, daemon=True).start()
    prepare(model, report)
    _tell(Ready())


def _end_with_the_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _read_all(prepared: Path) -> None:
    from codraft_agents.reader.model.answering import Answerer
    from codraft_agents.reader.model.similarity import Similarity
    from codraft_agents.reader.read import read
    from codraft_agents.reader.read_file import read_file

    try:
        answerer, similarity = Answerer(prepared), Similarity(prepared)
        answers = answerer.ask(_TRIAL_QUESTION, _TRIAL_TEXT, [Span(0, len(_TRIAL_TEXT))])
    except Exception:
        # Each library has its own errors for a file that it cannot load.
        raise NotPrepared("The prepared model is damaged.") from None
    if not any(_TRIAL_ANSWER in span.of(_TRIAL_TEXT) for span, _ in answers.best(1, most_pieces=4)):
        raise NotPrepared("The prepared model cannot answer a simple question in English.")
    _tell(Ready())
    for line in sys.stdin.buffer:
        try:
            request = msgspec.json.decode(line, type=Request)
            _tell(Read((read_file if request.kind == "file" else read)(request, answerer, similarity)))
        except Exception as error:
            # The type alone: an exception's text may quote the message.
            _tell(Failed(type(error).__name__))


def _tell(message: FromWorker) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(message) + b"\n")
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()

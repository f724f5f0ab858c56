"""Log lines go to stderr and hold no content. An exception's text can quote its input, so only its place is kept."""

import logging
import sys
import traceback
from pathlib import Path

import structlog
from structlog.typing import EventDict


def configure(level: int | str = logging.INFO) -> None:
    render = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            _place_of_exception,
            render,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    logging.basicConfig(level=logging.ERROR, handlers=[_Libraries()], force=True)
    # A warning can quote what a model's provider sent.
    logging.captureWarnings(True)


class _Libraries(logging.Handler):
    """Libraries put requests into their messages, so a line says only where it came from."""

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        structlog.get_logger().error("library_error", at=f"{record.name}:{record.lineno}", exc_info=error)


def _place_of_exception(_logger: object, _method: str, line: EventDict) -> EventDict:
    given = line.pop("exc_info", None)
    error = sys.exception() if given is True else given
    if isinstance(error, BaseException):
        frames = traceback.extract_tb(error.__traceback__)[-6:]
        line.update(exception=type(error).__name__, stack=[f"{Path(f.filename).name}:{f.lineno}" for f in frames])
    return line

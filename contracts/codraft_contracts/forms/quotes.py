"""An operation's `source` must quote words that the person wrote. White space and letter case do not count."""

from collections.abc import Iterable

from codraft_contracts.values import Source

NO_FILES = "`source` names a file or a page, and you were given no file. Give only `quote`."
BLANK = "The quote in `source` is blank. Copy the person's words, or leave `source` out."
NOT_FOUND = (
    "The quote in `source` is not in any message that you were given from the person. "
    "Copy their words exactly, or leave `source` out."
)


class Quotable:
    """The messages that may be quoted."""

    def __init__(self, messages: Iterable[str]) -> None:
        # A quote is compared without its white space, so it cannot match across a line break put between two messages.
        self._text = "\n".join(map(_comparable, messages))

    def fault(self, source: Source) -> str | None:
        """What is wrong with this source, in words that never repeat the quote."""
        if source.file_id is not None or source.page is not None:
            return NO_FILES
        if not (quote := _comparable(source.quote)):
            return BLANK
        return None if quote in self._text else NOT_FOUND


def _comparable(text: str) -> str:
    return "".join(text.split()).casefold()

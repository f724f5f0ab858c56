"""An operation's `source` must quote a message or a file that the person sent. White space and case do not count."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from codraft_contracts.file_text import pages_of
from codraft_contracts.values import Source
from codraft_contracts.work import expect

NO_FILES = "`source` names a file or a page, and you were given no file. Give only `quote`."
NO_SUCH_FILE = "`source` names a file that you were not given. Use a `file_id` from the context, or give only `quote`."
BLANK = "The quote in `source` is blank. Copy the person's words, or leave `source` out."
NOT_FOUND = (
    "The quote in `source` is not in any message or file that you were given from the person. "
    "Copy their words exactly, or leave `source` out."
)
NOT_THERE = "The quote in `source` is not in that file, or not on that page. Give only `quote`, copied exactly."
_CHARACTERS_PER_STEP = 500


class QuotableFile(NamedTuple):
    file_id: str
    text: str


class Quotable:
    """The messages and files that may be quoted. The files are in the order in which they were sent."""

    def __init__(self, messages: Iterable[str], files: Iterable[QuotableFile] = ()) -> None:
        # A quote is compared without its white space, so it cannot match across a line break put between two messages.
        self._messages = "\n".join(map(_comparable, messages))
        self._newest_file_first = [_SearchedFile(file) for file in files][::-1]

    def locate(self, source: Source) -> Source | str:
        """The source, with its file and page if it quotes a file. Or what is wrong, in words that never repeat it."""
        names_a_file = source.file_id is not None or source.page is not None
        files = [file for file in self._newest_file_first if source.file_id in (None, file.file_id)]
        if names_a_file and not files:
            return NO_SUCH_FILE if self._newest_file_first else NO_FILES
        if not (quote := _comparable(source.quote)):
            return BLANK
        expect((len(self._messages) + sum(file.characters for file in files)) // _CHARACTERS_PER_STEP)
        if not names_a_file and quote in self._messages:
            return source
        for file in files:
            page = file.first_page_with(quote, from_page=source.page or 1)
            if page and source.page in (None, page):
                return replace(source, file_id=file.file_id, page=page)
        return NOT_THERE if names_a_file else NOT_FOUND


class _SearchedFile:
    def __init__(self, file: QuotableFile) -> None:
        pages = [_comparable(page) for page in pages_of(file.text)]
        self.file_id = file.file_id
        self._text = "".join(pages)
        self.characters = len(self._text)
        self._page_starts = [0, *accumulate(map(len, pages[:-1]))]

    def first_page_with(self, quote: str, *, from_page: int) -> int | None:
        """A quote that runs over the end of a page is on the page where it begins."""
        if from_page > len(self._page_starts):
            return None
        start = self._text.find(quote, self._page_starts[from_page - 1])
        return None if start < 0 else bisect_right(self._page_starts, start)


def _comparable(text: str) -> str:
    expect(1 + len(text) // 64)
    return "".join(text.split()).casefold()

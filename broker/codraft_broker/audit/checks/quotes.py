"""Checks that each quote is in a message or a file which the person sent, and which that generation had been given.

Once it has been given a file, a value with no quote must be a suggestion, unless its turn's message holds it.
"""

import re
from decimal import Decimal

from codraft_broker.audit.checks.files import Files
from codraft_broker.audit.checks.transcript import Transcripts
from codraft_broker.audit.spill_map import SpillMap
from codraft_contracts import events as e
from codraft_contracts.file_text import pages_of
from codraft_contracts.forms.paths import field_name
from codraft_contracts.values import Operation, Source

_WHITE_SPACE = re.compile(r"\s+")
_DIGITS_AND_SEPARATORS = re.compile(r"\d+(?:[.,]\d+)*")
_NOT_A_WORD = re.compile(r"\W+")

# The ids of a message, and of a file that it sent.
GivenFile = tuple[str | None, str]


class Quotes:
    def __init__(self, transcripts: Transcripts, files: Files) -> None:
        self._transcripts = transcripts
        self._files = files
        # By a session's subject and a generation: the ids of the messages that it was given, oldest first.
        self._given: SpillMap[dict[str, None]] = SpillMap(dict[str, None])
        self._given_files: SpillMap[set[GivenFile]] = SpillMap(set[GivenFile])

    def released(self, subject: str, event: e.Released) -> None:
        key = f"{subject} {event.generation}"
        if event.kind == "file":
            given_file = event.turn_id, str(event.detail.get("fileId"))
            self._given_files.put(key, (self._given_files.get(key) or set()) | {given_file})
            return
        if event.kind in ("message", "answer"):
            named = [event.turn_id]
        elif event.kind == "history" and isinstance(event.detail.get("messageIds"), list):
            named = event.detail["messageIds"]
        else:
            return
        self._given.put(key, (self._given.get(key) or {}) | dict.fromkeys(map(str, named)))

    def check(self, subject: str, provenance: e.Provenance, operations: list[Operation]) -> str | None:
        """`subject` is that of the session whose messages and files these operations may quote."""
        key = f"{subject} {provenance.generation}"
        given_files = self._given_files.get(key) or set()
        for operation in operations:
            source, name = operation.source, field_name(operation.path)
            if source is None:
                if given_files and not operation.suggest and not self._is_in_message(subject, provenance, operation):
                    return f"sets {name!r} with no quote after a file, and does not only suggest it"
            elif source.file_id is not None or source.page is not None:
                if not any(self._is_in_file(subject, each, source) for each in given_files):
                    return f"cites a file for {name!r}, and its agent was given none with those words on that page"
            elif not self._was_given(subject, key, _letters(source.quote)):
                return f"quotes words for {name!r} that its agent was not given by the person"
        return None

    def _was_given(self, subject: str, key: str, quote: str) -> bool:
        message_ids = self._given.get(key) or {}
        messages = (self._transcripts.get(subject, message_id) for message_id in reversed(message_ids))
        return quote != "" and any(each and each.role == "user" and quote in _letters(each.text) for each in messages)

    def _is_in_file(self, subject: str, given: GivenFile, source: Source) -> bool:
        message_id, file_id = given
        sent = self._files.as_sent(subject, message_id, file_id) if file_id == source.file_id else None
        if sent is None or source.page is None or not (quote := _letters(source.quote)):
            return False
        from_its_page = pages_of(sent.text)[source.page - 1 :]
        start = _letters("".join(from_its_page)).find(quote)
        return start >= 0 and start < len(_letters(from_its_page[0]))

    def _is_in_message(self, subject: str, provenance: e.Provenance, operation: Operation) -> bool:
        message = self._transcripts.get(subject, provenance.turn_id)
        return message is not None and is_written_in(message.text, operation)


def is_written_in(message: str, operation: Operation) -> bool:
    """Looser than the broker's rule: a number's sign and the place of its decimal mark are not checked."""
    value = operation.value
    words = _words(str(value))
    if words.strip() and words in _words(message):
        return True
    if isinstance(value, bool) or not isinstance(value, int | float):
        return False
    written = map(_significant_digits, _DIGITS_AND_SEPARATORS.findall(message))
    return _significant_digits(f"{Decimal(str(value)):f}") in written


def _significant_digits(number: str) -> str:
    return "".join(str(int(each)) for each in number if each.isdecimal()).strip("0")


def _letters(text: str) -> str:
    return _WHITE_SPACE.sub("", text).casefold()


def _words(text: str) -> str:
    return _NOT_A_WORD.sub(" ", f" {text.casefold()} ")

"""Checks an agent's operations, and holds them to what it was given.

A file is untrusted, and nobody can tell which values an agent took from one. So once a generation has been given a
file, an operation with no checked quote is only suggested, unless the person wrote its value in that turn's message.
"""

import re
from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace

from codraft_broker.access.grant import Grant, LaunchGrant
from codraft_broker.session.shared_files import given_files
from codraft_contracts.forms.patch import check_patch
from codraft_contracts.forms.quotes import QuotableFile
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Operation
from codraft_contracts.work import expect

_NUMBER = re.compile(r"(?<![\w.,-])-?\d++(?:[.,]\d++)*+(?!\w)")
_WITH_DECIMAL_POINT = re.compile(r"-?\d+(,\d{3})*(\.\d+)?")
_WITH_DECIMAL_COMMA = re.compile(r"-?\d+(\.\d{3})*,\d\d?")


def check_operations(grant: Grant, operations: list[Operation], turn_id: str | None) -> list[Operation] | Refusal:
    if not isinstance(grant, LaunchGrant):
        return check_patch(grant.form, operations, messages=[])
    files = [QuotableFile(file.sent.file_id, file.text) for file in given_files(grant)]
    checked = check_patch(grant.form, operations, _given_messages(grant), files)
    if isinstance(checked, Refusal) or not files:
        return checked
    message = grant.session.messages[turn_id].text if turn_id else ""
    return [each if each.source or is_written_in(message, each) else replace(each, suggest=True) for each in checked]


def _given_messages(grant: LaunchGrant) -> list[str]:
    """The person's messages that are on record as released: as a turn, as a polled answer or in a history."""
    message_ids: set[str | None] = set()
    for release in grant.launch.releases.values():
        if release.kind in ("message", "answer"):
            message_ids.add(release.turn_id)
        elif release.kind == "history":
            message_ids.update(release.detail["messageIds"])
    messages = (grant.session.messages[message_id] for message_id in message_ids if message_id)
    return [message.text for message in messages if message.role == "user"]


def is_written_in(message: str, operation: Operation) -> bool:
    """Whether the message has the operation's text as whole words, or all of its number, with its sign."""
    expect(len(message) // 8)
    value = operation.value
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return False
    if isinstance(value, str):
        return bool(words := _words(value)) and f" {words} " in f" {_words(message)} "
    return Decimal(str(value)) in _numbers_in(message)


def _numbers_in(text: str) -> Iterator[Decimal]:
    for number in _NUMBER.findall(text):
        if _WITH_DECIMAL_POINT.fullmatch(number):
            yield Decimal(number.replace(",", ""))
        elif _WITH_DECIMAL_COMMA.fullmatch(number):
            yield Decimal(number.replace(".", "").replace(",", "."))


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))

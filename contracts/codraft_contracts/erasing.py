"""What an operator asks to have erased or retired, and the mark that erased records leave."""

from datetime import datetime
from typing import Final, Literal

import msgspec

from codraft_contracts import subjects
from codraft_contracts.users import User
from codraft_contracts.values import Wire

Action = Literal["erase", "retire"]

# It has fewer tokens than any record's subject, so no list of records matches it.
RECORDS_MARK: Final = f"{subjects.RECORDS}.erased"


class Wanted(msgspec.Struct, frozen=True):
    """`session` is a whole id. With a `user`, `site` is that user's. Without one, it narrows `before` to one site."""

    action: Action
    session: str | None = None
    user: User | None = None
    before: datetime | None = None
    site: str | None = None
    records: bool = False
    allow_damage: bool = False


class RecordsErased(Wire):
    """Accounts for the absence of the records' messages with these `fingerprints`. It names no user.

    They are those of the inventory in the log. Unlike sequences, they hold after a restore.
    """

    format: int
    at: datetime
    by: str
    fingerprints: list[str]

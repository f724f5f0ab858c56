"""All that is held about one person, as JSON lines: a header, each stored message, and a trailer that counts them."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import suppress
from datetime import datetime
from typing import Final, Literal

import msgspec

from codraft_broker.erasure.definitions import first_pinned_for, form_hashes_in
from codraft_broker.erasure.owners import Owners
from codraft_broker.erasure.records import records_of
from codraft_broker.erasure.target import inspect
from codraft_broker.keys import PAIRINGS
from codraft_broker.log.chain import BrokenLog, unseal
from codraft_broker.log.stream import Stored, Stream, everything
from codraft_broker.sign_ins.cache import subject_of as sign_ins_of
from codraft_contracts import commands as c
from codraft_contracts import events as e
from codraft_contracts.addresses import holder_of
from codraft_contracts.bus import Bus
from codraft_contracts.refusals import Refusal
from codraft_contracts.stored import UNREADABLE
from codraft_contracts.users import User
from codraft_contracts.values import Person, Wire

FORMAT: Final = 1
SUBJECTS_PER_ANSWER = 5_000

What = Literal["session", "bridge", "claim", "definition", "sign_out", "agent", "record"]
_BY_KIND: Final[dict[str, What]] = {"session": "session", "bridge": "bridge", "submit": "claim"}


class Header(Wire):
    codraft_person_export: int
    at: datetime
    user: str
    site: str


class Line(Wire, omit_defaults=True):
    """A message that is not JSON, such as a damaged one, is in `base64` instead."""

    what: What
    subject: str
    sequence: int
    message: object = None
    base64: bytes = b""


class Trailer(Wire):
    messages: dict[What, int]


async def owned_subjects(log: Stream, index: Stream, command: c.ListOwned) -> list[str]:
    """A broker's answer, because a dashboard may not read the index."""
    owners = Owners(log, index)
    await owners.catch_up()
    return sorted(each for each in await owners.of(command.user) if each > command.after)[:SUBJECTS_PER_ANSWER]


async def ask_for_subjects(bus: Bus, operator: Person, user: User) -> list[str] | Refusal:
    found: list[str] = []
    while True:
        more = await bus.send(c.ListOwned(operator, user, found[-1] if found else ""), list[str])
        if isinstance(more, Refusal):
            return more
        found += more
        if len(more) < SUBJECTS_PER_ANSWER:
            return found


async def person_lines(
    log: Stream, records: Stream | None, user: User, owned: list[str], now: datetime
) -> AsyncGenerator[bytes, None]:
    counts: dict[What, int] = {}
    yield _line(Header(codraft_person_export=FORMAT, at=now, user=user.name, site=user.site))
    async for what, stored in _messages(log, records, user, owned):
        counts[what] = counts.get(what, 0) + 1
        try:
            message = msgspec.json.decode(stored.data)
            yield _line(Line(what=what, subject=stored.subject, sequence=stored.sequence, message=message))
        except UNREADABLE:
            yield _line(Line(what=what, subject=stored.subject, sequence=stored.sequence, base64=stored.data))
    yield _line(Trailer(messages=counts))


def _line(value: Wire) -> bytes:
    return msgspec.json.encode(value) + b"\n"


async def _messages(
    log: Stream, records: Stream | None, user: User, owned: list[str]
) -> AsyncIterator[tuple[What, Stored]]:
    targets = [target for subject in owned if (target := await inspect(log, subject))]
    theirs = sorted((each for each in targets if each.may_belong_to(user)), key=lambda each: each.first_sequence)
    for target in theirs:
        form_hashes: set[str] = set()
        async for stored in everything(log, target.subject):
            form_hashes |= form_hashes_in(stored)
            yield _BY_KIND[target.kind], stored
        for stored in await first_pinned_for(log, target.name, form_hashes):
            yield "definition", stored
    addresses = {holder_of(each.address.email) for each in theirs if each.address}
    for known_as in (user, *sorted(addresses, key=str)):
        async for stored in everything(log, sign_ins_of(known_as)):
            yield "sign_out", stored
    async for stored in _agents(log, user):
        yield "agent", stored
    if records:
        async for stored in everything(records, records_of(user)):
            yield "record", stored


async def _agents(log: Stream, user: User) -> AsyncIterator[Stored]:
    """The keys that are theirs, and their revocations. An agent's name may pass to another key."""
    theirs: set[str] = set()
    async for stored in everything(log, PAIRINGS.subject("*")):
        with suppress(BrokenLog):
            for event in unseal(stored).events:
                if isinstance(event, e.KeyIssued):
                    theirs.discard(stored.subject)
                    if _is_theirs(event, user):
                        theirs.add(stored.subject)
        if stored.subject in theirs:
            yield stored


def _is_theirs(issued: e.KeyIssued, user: User) -> bool:
    """A key that is for one user is that user's, whoever paired it. Any other is of the operator who did."""
    sole_user = issued.audience.sole_user if issued.audience else None
    return user == (sole_user or User(issued.site, issued.owner))

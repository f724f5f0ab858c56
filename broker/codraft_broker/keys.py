"""Agent keys. A key names the subject that can vouch for it, so checking one needs no index; only its hash is stored.

A paired key (`cdk_NAME_…`) lasts until it is revoked. A hosted key (`cdh_SESSION_…`) lasts for one generation.
"""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Final

import structlog
from msgspec import Struct
from msgspec.structs import replace

from codraft_broker.log.chain import Aggregate, BrokenLog
from codraft_broker.log.replica import Replica
from codraft_contracts.audiences import UNSTATED, Audience
from codraft_contracts.canonical import sha256
from codraft_contracts.events import AnyEvent, Envelope, KeyIssued, KeyRevoked
from codraft_contracts.refusals import Refusal
from codraft_contracts.users import User

PAIRED: Final = "paired"

NO_SUCH_AGENT = Refusal("not_found", "There is no agent of that name.")

NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_SHAPE = re.compile(rf"cd([hk])_({NAME.pattern})_[0-9a-f]{{48}}")


@dataclass(frozen=True, slots=True)
class Key:
    """`name` is the session of a hosted key, or the agent of a paired one."""

    hosted: bool
    name: str
    hash: str


def mint(name: str, secret: bytes, *, hosted: bool) -> tuple[str, Key]:
    text = f"cd{'h' if hosted else 'k'}_{name}_{secret[:24].hex()}"
    return text, Key(hosted, name, sha256(text.encode()))


def parse(text: str) -> Key | None:
    shape = _SHAPE.fullmatch(text.strip())
    return Key(shape[1] == "h", shape[2], sha256(shape[0].encode())) if shape else None


class Pairing(Struct, frozen=True):
    """With `bridge`, the key drives that one form in its owner's tabs. Without, it helps in the sessions that are
    launched to it. `audience` is whom it was said to be for, if that was said."""

    key_hash: str
    owner: User
    bridge: str | None
    added_at: datetime
    revoked: bool = False
    audience: Audience | None = None

    @property
    def takes_launches(self) -> bool:
        return not self.revoked and self.bridge is None

    def is_for(self, user: User) -> bool:
        return (self.audience or UNSTATED).includes(user)


def fold(pairing: Pairing | None, envelope: Envelope) -> Pairing | None:
    for event in envelope.events:
        if isinstance(event, KeyIssued):
            owner = User(event.site, event.owner)
            audience = Audience.only(owner) if event.bridge else event.audience
            pairing = Pairing(event.key_hash, owner, event.bridge, envelope.at, audience=audience)
        elif isinstance(event, KeyRevoked) and pairing:
            pairing = replace(pairing, revoked=True)
    return pairing


PAIRINGS: Aggregate[Pairing | None] = Aggregate("agent", None, fold)


async def all_pairings(log: Replica) -> dict[str, Pairing]:
    """By name, the revoked ones too. A damaged one is left out: its key is refused, and `codraft doctor` names it."""
    names = sorted(subject.rpartition(".")[2] for subject in await log.stream.subjects(PAIRINGS.subject("*")))
    pairings = {}
    for name in names:
        try:
            if pairing := (await log.load(PAIRINGS, name)).state:
                pairings[name] = pairing
        except BrokenLog as error:
            structlog.get_logger().error("log_broken", agent=name, error=str(error))
    return pairings


def issue(pairing: Pairing | None, issued: KeyIssued) -> list[AnyEvent] | Refusal:
    if pairing and not pairing.revoked:
        return Refusal("id_conflict", "An agent of that name is paired already. Revoke it, or choose another name.")
    return [issued]


def revoke(pairing: Pairing | None) -> list[AnyEvent] | Refusal:
    if pairing is None:
        return NO_SUCH_AGENT
    return [] if pairing.revoked else [KeyRevoked()]


def vouches(pairing: Pairing | None, key_hash: str) -> bool:
    return pairing is not None and not pairing.revoked and pairing.key_hash == key_hash

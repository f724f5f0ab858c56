"""The gates: the settings, and a paired agent's key. Both are on other subjects than the one that a call changes.

This module says when a gate is closed. `admit` reads them.
"""

from typing import NamedTuple

from codraft_broker import keys
from codraft_broker.keys import Key, Pairing
from codraft_contracts.events import Actor
from codraft_contracts.refusals import NO_SUCH_TOOL, READ_ONLY, UNKNOWN_KEY, Refusal
from codraft_contracts.values import Person, Settings

ASSISTANCE_OFF = Refusal("assistance_off", "AI help is turned off. An operator can turn it on in Settings.")
RESTORE_FENCE = Refusal(
    "restore_fence", "This data was restored from a backup, or part of it was lost. An operator must lift the fence."
)
WRONG_FORM = Refusal("forbidden", "This key is for another form.")
# Every refusal that this module gives.
CLOSED_GATES = (RESTORE_FENCE, ASSISTANCE_OFF, READ_ONLY, UNKNOWN_KEY, WRONG_FORM, NO_SUCH_TOOL)


class Caller(NamedTuple):
    """An agent's key, or a user whose own script is the agent. A call over the bridge also names its form."""

    identity: Key | Person
    bridged_form_id: str | None = None

    @property
    def paired_key(self) -> Key | None:
        """A hosted key needs no gate: its session vouches for it, and that is the subject which its calls change."""
        return self.identity if isinstance(self.identity, Key) and not self.identity.hosted else None

    @property
    def actor(self) -> Actor:
        if isinstance(self.identity, Person):
            return Actor.of(self.identity.user)
        return Actor(kind="agent", name="hosted" if self.identity.hosted else self.identity.name)


def check_settings(settings: Settings) -> Refusal | None:
    if settings.restore_fence:
        return RESTORE_FENCE
    if not settings.assistance:
        return ASSISTANCE_OFF
    return READ_ONLY if settings.read_only else None


def check_pairing(pairing: Pairing | None, key: Key, bridged_form_id: str | None) -> Pairing | Refusal:
    """A key is paired either for the bridge to one form, or for sessions. It is good for nothing else."""
    if pairing is None or not keys.vouches(pairing, key.hash):
        return UNKNOWN_KEY
    if pairing.bridge == bridged_form_id:
        return pairing
    return WRONG_FORM if pairing.bridge and bridged_form_id else NO_SUCH_TOOL

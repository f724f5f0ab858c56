"""What a log has lost of what was checkpointed, and how that is put into words. None of it names a person."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Final, Literal

from codraft_contracts.values import Wire

LostKind = Literal["opt_out", "read_only", "revocation", "sign_out", "erasure", "disconnect", "records", "other"]

_AMONG_THEM: Final[dict[LostKind, tuple[str, str]]] = {
    "opt_out": ("an opt-out", "opt-outs"),
    "read_only": ("a switch to read-only", "switches to read-only"),
    "revocation": ("a key's revocation", "revocations of keys"),
    "sign_out": ("a user's sign-out or revocation", "users' sign-outs or revocations"),
    "erasure": ("an erasure or a retirement", "erasures or retirements"),
    "disconnect": ("a Disconnect", "Disconnects"),
    "records": ("notes of submitted records", "notes of submitted records"),
}
_CONSEQUENCES: Final[dict[LostKind, str]] = {
    "opt_out": " AI help had been turned off, and was turned off again.",
    "read_only": " Codraft had been made read-only, and was made so again.",
    "revocation": " Its key had been revoked, and was revoked again.",
    "sign_out": " That user had been signed out or revoked, and was so again.",
    "erasure": " It had been erased or retired. If any of it is back, erase or retire it again.",
    "disconnect": " Its agent had been disconnected, and was disconnected again or had its key revoked.",
    "records": " The records that it had noted since may be lost too, and cannot be named.",
    "other": "",
}


class Lost(Wire, omit_defaults=True):
    """A checkpoint had this subject at `version`. The log had it at `found`, and lacked the signed message."""

    subject: str
    version: int
    found: int
    kind: LostKind = "other"

    @property
    def messages(self) -> int:
        """The fewest that can have been lost."""
        return max(1, self.version - self.found)

    def __str__(self) -> str:
        if self.found >= self.version:
            state = f"the log had another chain, up to version {self.found}"
        else:
            state = f"the log ended at version {self.found}" if self.found else "the log had none of it"
        return f"{self.subject} was checkpointed at version {self.version}, and {state}.{_CONSEQUENCES[self.kind]}"


class Loss(Wire):
    """`lost` has the gravest first. In the log it is cut short, and `subjects` says how long it was.

    `empty_sequences` at the stream's end had lost their messages, which need not all have been in a checkpoint. If none
    was, nothing is in `lost`.
    """

    found_at: datetime
    checkpoint: int
    checkpoint_at: datetime
    messages: int
    subjects: int
    lost: tuple[Lost, ...]
    empty_sequences: int = 0

    def summary(self) -> str:
        """Fit for anyone to read: it names no agent and no session."""
        if not self.subjects:
            many = f"{self.messages:,} messages" if self.messages > 1 else "a message"
            return f"The log has lost {many} at its end, of which no signed checkpoint says anything."
        kinds = Counter(lost.kind for lost in self.lost)
        among = [one if kinds[k] == 1 else f"{kinds[k]:,} {many}" for k, (one, many) in _AMONG_THEM.items() if kinds[k]]
        listed = " and ".join(filter(None, [", ".join(among[:-1]), *among[-1:]]))
        return (
            f"The log is behind its signed checkpoint of {self.checkpoint_at:%Y-%m-%d %H:%M:%S} UTC: "
            f"at least {self.messages:,} {'message was' if self.messages == 1 else 'messages were'} lost or rewritten"
            f"{f', including {listed}' if among else ''}."
        )

    def details(self) -> Iterator[str]:
        yield from map(str, self.lost)
        if not self.subjects:
            yield "Repeat any revocation, sign-out, opt-out or Disconnect that is missing."
        if unlisted := self.subjects - len(self.lost):
            yield f"And {unlisted:,} more, which `codraft audit verify --json` lists."

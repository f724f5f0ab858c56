"""The rows of `codraft doctor` for the signed checkpoints."""

import asyncio
from contextlib import closing, suppress

from codraft.checkpoint_files import checkpoints_of, gone_checkpoints, journal_in, own_keys
from codraft.operations.checks import Finding
from codraft.options import Where
from codraft.output import cell
from codraft.problem import Problem
from codraft_broker.audit.signed import Signed
from codraft_broker.checkpoints import journal
from codraft_broker.checkpoints.folder import INDEX, PRIVATE_KEY, CannotWrite, Folder, what_to_do_about
from codraft_broker.checkpoints.journal import BrokenCheckpoints
from codraft_broker.checkpoints.signing_keys import fingerprint
from codraft_broker.log.stream import Stream
from codraft_contracts import subjects
from codraft_contracts.stored import UNREADABLE

CHECK = "checkpoints"
NONE = (
    "None are named, so a log that goes backwards would revive revoked keys unnoticed. "
    "Give the brokers, and this command, --checkpoints DIR."
)
SIGNING_SECONDS = 4
POLL_SECONDS = 0.25


def check_checkpoints(where: Where) -> Finding:
    path = checkpoints_of(where)
    if path is None:
        return Finding(CHECK, "warning", NONE)
    try:
        if gone := gone_checkpoints(where):
            return Finding(CHECK, "failed", f"{gone} Put them back before Codraft next starts.")
        if not where.nats and (path / INDEX).exists():
            # As a broker would. Only the index shows that the journal has lost its end.
            with closing(Folder(path)) as folder:
                folder.position()
        if not journal_in(path).exists():
            detail = f"There are none in {path}. A broker makes the first when it starts."
            return Finding(CHECK, "warning" if where.nats else "note", detail)
        keys = own_keys(path)
        proof = Signed(journal_in(path), keys).proof
        is_exposed = (path / PRIVATE_KEY).exists() and (path / PRIVATE_KEY).stat().st_mode & 0o077
    except (Problem, CannotWrite) as problem:
        return Finding(CHECK, "failed", str(problem))
    except BrokenCheckpoints as broken:
        return Finding(CHECK, "failed", what_to_do_about(broken, path))
    except OSError as error:
        return Finding(CHECK, "failed", f"Cannot read {path}: {error.strerror}.")
    if unacknowledged := [each.loss for each in proof.losses if each.lift is None]:
        # The row for damage fails while the fence is up. A lift is signed only by the broker that carried it out.
        lacking = "No lifting of the fence follows that in this folder. See `codraft fence status`."
        return Finding(CHECK, "warning", f"{unacknowledged[-1].summary()} {lacking}")
    if is_exposed:
        return Finding(CHECK, "warning", f"Other users may be able to read {path / PRIVATE_KEY}. Run chmod 600 on it.")
    losses = f" Acknowledged losses: {len(proof.losses)}. `codraft audit verify` lists them." if proof.losses else ""
    span = f"From a baseline of {cell(proof.since)} to {cell(proof.at)}"
    return Finding(CHECK, "ok", f"{span}, in {path}, by key {fingerprint(keys[0])}.{losses}")


async def check_signing(where: Where, log: Stream) -> Finding | None:
    """For a log on which a broker runs: all that is stored now must soon be in a checkpoint."""
    path, end = checkpoints_of(where), await log.last_sequence()
    if path is None or not path.is_dir():
        return None
    # `check_checkpoints` has a row for a journal that cannot be read.
    with suppress(OSError, *UNREADABLE):
        for _ in range(int(SIGNING_SECONDS / POLL_SECONDS)):
            with journal_in(path).open("rb") as file:
                signed_to = journal.last_cursor(file).sequence
            unsigned = await log.first(f"{subjects.LOG}.>", after=signed_to)
            if unsigned is None or unsigned.sequence > end:
                return None
            await asyncio.sleep(POLL_SECONDS)
        detail = f"No broker is signing new messages into {path}. See `checkpoint_failed` in the brokers' output."
        return Finding("signing", "failed", detail)
    return None

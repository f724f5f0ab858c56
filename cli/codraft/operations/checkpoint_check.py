"""The row of `codraft doctor` for the signed checkpoints."""

from codraft.checkpoint_files import checkpoints_of, journal_in, own_keys
from codraft.operations.checks import Finding
from codraft.options import Where
from codraft.output import cell
from codraft.problem import Problem
from codraft_broker.audit.signed import Signed
from codraft_broker.checkpoints.folder import PRIVATE_KEY
from codraft_broker.checkpoints.journal import BrokenCheckpoints
from codraft_broker.checkpoints.signing_keys import fingerprint

CHECK = "checkpoints"
NONE = (
    "None are named, so a log that goes backwards would revive revoked keys unnoticed. "
    "Give the brokers, and this command, --checkpoints DIR."
)


def check_checkpoints(where: Where) -> Finding:
    path = checkpoints_of(where)
    if path is None:
        return Finding(CHECK, "warning", NONE)
    try:
        if not journal_in(path).exists():
            detail = f"There are none in {path}. A broker makes the first when it starts."
            return Finding(CHECK, "warning" if where.nats else "note", detail)
        keys = own_keys(path)
        proof = Signed(journal_in(path), keys).proof
        is_exposed = (path / PRIVATE_KEY).exists() and (path / PRIVATE_KEY).stat().st_mode & 0o077
    except (Problem, BrokenCheckpoints) as problem:
        return Finding(CHECK, "failed", str(problem))
    except OSError as error:
        return Finding(CHECK, "failed", f"Cannot read {path}: {error.strerror}.")
    if unacknowledged := [each.loss for each in proof.losses if each.lift is None]:
        return Finding(CHECK, "failed", f"{unacknowledged[-1].summary()} See `codraft fence status`.")
    if is_exposed:
        return Finding(CHECK, "warning", f"Other users may be able to read {path / PRIVATE_KEY}. Run chmod 600 on it.")
    losses = f" Acknowledged losses: {len(proof.losses)}. `codraft audit verify` lists them." if proof.losses else ""
    return Finding(CHECK, "ok", f"The last is of {cell(proof.at)}, in {path}, by key {fingerprint(keys[0])}.{losses}")

"""`codraft audit key` and `audit checkpoints`, and the part that checkpoints have in `audit verify`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from codraft.auditing import counted
from codraft.checkpoint_files import checkpoints_of, journal_in, own_keys, read_keys
from codraft.options import Where, grouped
from codraft.output import cell
from codraft.problem import Problem
from codraft.whole_file import whole_file
from codraft_broker.audit.signed import Proof, Signed
from codraft_broker.checkpoints import journal, signing_keys

LOSSES_SHOWN = 20
NOT_CHECKED = "No signed checkpoint was checked, so a log that was rewritten or cut short could pass."

Key = Annotated[
    Path | None,
    typer.Option(help="The public key that the checkpoints must be signed by.", exists=True, dir_okay=False),
]


@grouped
def key(where: Where) -> None:
    """Print the public key of the checkpoints, for `audit verify --key`."""
    for public in own_keys(_existing(where)):
        sys.stdout.buffer.write(signing_keys.public_pem(public))


@grouped
def checkpoints(file: Annotated[Path, typer.Argument(help="A new file.")], where: Where) -> None:
    """Copy the signed checkpoints for an auditor, without the private key. Do so just before `audit export`."""
    path = _existing(where)
    if file.exists():
        raise Problem(f"{file} exists already. Choose another name.")
    try:
        with journal_in(path).open("rb") as source:
            last = None
            for last in journal.read(source, own_keys(path)):  # noqa: B007 - only the last is wanted
                pass
            if last is None:
                raise Problem(f"There are no checkpoints in {path} yet.")
            source.seek(0)
            with whole_file(file) as copy:
                while left := last.end - source.tell():
                    copy.write(source.read(min(left, 1024 * 1024)))
    except OSError as error:
        raise Problem(f"Cannot copy the checkpoints to {file}: {error.strerror}.") from None
    print(f"Copied the checkpoints to {file}, up to number {last.checkpoint.number} of {cell(last.checkpoint.at)}.")


def _existing(where: Where) -> Path:
    path = checkpoints_of(where)
    if path is None:
        raise Problem("Name the brokers' folder of checkpoints with --checkpoints.")
    if not journal_in(path).exists():
        raise Problem(f"There are no checkpoints in {path}. A broker makes the first when it starts.")
    return path


def signed_for(where: Where, key_file: Path | None, *, is_export: bool) -> Signed | None:
    """An export may be of any log, so it is checked only against checkpoints that are named, or that a key asks for."""
    if key_file and is_export and not (where.checkpoints or where.data):
        raise Problem("Name the checkpoints with --checkpoints. `codraft audit checkpoints FILE` copies them.")
    if not (key_file or where.checkpoints):
        path = checkpoints_of(where)
        if is_export or path is None or not journal_in(path).exists():
            return None
    path = _existing(where)
    try:
        return Signed(journal_in(path), read_keys(key_file) if key_file else own_keys(path), of_export=is_export)
    except OSError as error:
        raise Problem(f"Cannot read the checkpoints in {path}: {error.strerror}.") from None


def findings(proof: Proof | None, where: Where, key_file: Path | None) -> Iterator[str]:
    if proof is None:
        yield NOT_CHECKED
        return
    whose = f"the key in {key_file}" if key_file else "that folder's own key"
    yield (
        f"Checked against the checkpoints in {checkpoints_of(where)}, with {whose}: "
        f"they cover {counted(proof.covered, 'message')}, from a baseline of {cell(proof.since)} to {cell(proof.at)}."
    )
    if not key_file:
        yield "Whoever can write to that folder could replace both. For proof, give --key a copy that you have kept."
    if proof.later:
        yield f"Not in a checkpoint: {counted(proof.later, 'message')}."
    for each in proof.losses:
        by = f" {cell(each.lift.by)} acknowledged that on {cell(each.lift.at)}." if each.lift else ""
        yield f"A loss is on record, found on {cell(each.loss.found_at)}. {each.loss.summary()}{by}"
        yield from (f"  {cell(str(lost))}" for lost in each.loss.lost[:LOSSES_SHOWN])
        if each.loss.subjects > LOSSES_SHOWN:
            yield f"  And {each.loss.subjects - LOSSES_SHOWN:,} more, which --json lists."
        yield "  Of those subjects, checkpoints prove only that nothing has changed since the loss was found."

"""`codraft audit key` and `audit checkpoints`, and the part that checkpoints have in `audit verify`."""

import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from codraft.auditing import counted
from codraft.checkpoint_files import checkpoints_of, journal_in, missing_checkpoints, own_keys, read_keys
from codraft.options import Where, grouped
from codraft.output import cell
from codraft.problem import Problem
from codraft.whole_file import whole_file
from codraft_broker.audit.signed import Proof, Signed
from codraft_broker.checkpoints import journal, signing_keys
from codraft_broker.checkpoints.journal import BrokenCheckpoints, Checkpoint

LOSSES_SHOWN = 20
COPY_BYTES = 1024 * 1024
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
    """Copy the signed checkpoints for an auditor, without the private key. `audit export FILE` does so too."""
    last = _copy(_existing(where), file)
    print(f"Copied the checkpoints to {file}, up to number {last.number} of {cell(last.at)}.")


def _copy(path: Path, file: Path) -> Checkpoint:
    """Returns the last. A broker may be adding another."""
    if file.exists():
        raise Problem(f"{file} exists already. Choose another name.")
    try:
        with journal_in(path).open("rb") as source, whole_file(file) as copy:
            last = deque(journal.read(source, own_keys(path), ended_lines_only=True), maxlen=1)
            if not last:
                raise Problem(f"There are no checkpoints in {path} yet.")
            source.seek(0)
            while left := last[0].end - source.tell():
                copy.write(source.read(min(left, COPY_BYTES)))
    except OSError as error:
        raise Problem(f"Cannot copy the checkpoints to {file}: {error.strerror}.") from None
    return last[0].checkpoint


@contextmanager
def copied_beside(export: Path, where: Where) -> Iterator[Path | None]:
    """Around the writing of an export, because its checkpoints must be the older of the two."""
    path, copy = checkpoints_of(where), None
    try:
        if path and journal_in(path).exists():
            _copy(path, _beside(export))
            copy = _beside(export)
    except (Problem, BrokenCheckpoints, OSError) as error:
        print(f"codraft: No checkpoints go with this export. {error}", file=sys.stderr)
    try:
        yield copy
    except BaseException:
        if copy:
            copy.unlink()
        raise


def _beside(export: Path) -> Path:
    return export.with_name(f"{export.name}.checkpoints")


def _existing(where: Where) -> Path:
    path = checkpoints_of(where)
    if path is None:
        raise Problem("Name the brokers' folder of checkpoints with --checkpoints.")
    if missing := missing_checkpoints(where):
        raise Problem(f"{missing} See `codraft doctor`.")
    if not journal_in(path).exists():
        raise Problem(f"There are no checkpoints in {path}. A broker makes the first when it starts.")
    return path


def to_verify_with(where: Where, key_file: Path | None, export: Path | None) -> Path | None:
    """An export may be of any log, so it is checked only against checkpoints that are named, or that a key asks for."""
    if where.checkpoints:
        return _existing(where)
    if export is None:
        path = checkpoints_of(where)
        is_expected = key_file or missing_checkpoints(where) or (path and journal_in(path).exists())
        return _existing(where) if is_expected else None
    if key_file is None:
        return None
    if where.data:
        return _existing(where)
    if not _beside(export).is_file():
        raise Problem(f"There is no {_beside(export)}. Name the checkpoints with --checkpoints.")
    return _beside(export)


def signed_by(path: Path, key_file: Path | None, *, is_export: bool) -> Signed:
    try:
        return Signed(journal_in(path), read_keys(key_file) if key_file else own_keys(path), of_export=is_export)
    except OSError as error:
        raise Problem(f"Cannot read the checkpoints in {path}: {error.strerror}.") from None


def findings(proof: Proof | None, path: Path | None, key_file: Path | None) -> Iterator[str]:
    if proof is None:
        yield NOT_CHECKED
        return
    whose = f"the key in {key_file}" if key_file else "that folder's own key"
    yield (
        f"Checked against the checkpoints in {path}, with {whose}: "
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

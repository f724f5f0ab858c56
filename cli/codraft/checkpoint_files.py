"""Where a command finds the checkpoints and the public key."""

import sys
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from codraft.data_folder import DataFolder, default_path
from codraft.options import Where
from codraft.problem import Problem
from codraft_broker.checkpoints import signing_keys
from codraft_broker.checkpoints.folder import INDEX, JOURNAL, PRIVATE_KEY, PUBLIC_KEY, CannotWrite, Folder
from codraft_broker.checkpoints.journal import BrokenCheckpoints

IN_DATA_FOLDER = "checkpoints"
# Names the folder that a broker on this data last used, so that no later command signs into another.
REMEMBERED = "checkpoints.path"


def checkpoints_of(where: Where) -> Path | None:
    """An outside NATS has none unless they are named."""
    if where.checkpoints:
        return where.checkpoints.expanduser().absolute()
    if where.nats:
        return None
    data = DataFolder(where.data or default_path()).path
    with suppress(OSError):
        return data / (data / REMEMBERED).read_text()
    return data / IN_DATA_FOLDER


def gone_checkpoints(where: Where) -> str | None:
    """A sentence, if a data folder had checkpoints and their place is now empty, as when its disk is not mounted."""
    path, data = checkpoints_of(where), DataFolder(where.data or default_path()).path
    if where.nats or path is None or path != checkpoints_of(replace(where, checkpoints=None)):
        return None
    if (data / REMEMBERED).exists() and not (journal_in(path).exists() or (path / PUBLIC_KEY).exists()):
        return f"The checkpoints of this data were in {path}, and are gone."
    return None


def missing_checkpoints(where: Where) -> str | None:
    """A sentence, if their folder is gone, or its index remembers a journal that is."""
    path = checkpoints_of(where)
    if path and (path / INDEX).exists() and (path / PRIVATE_KEY).exists() and not journal_in(path).exists():
        try:
            with suppress(CannotWrite), closing(Folder(path)) as folder:
                folder.position()
        except BrokenCheckpoints as error:
            return str(error)
    return gone_checkpoints(where)


def checkpoints_to_keep(where: Where) -> Path | None:
    """For a broker that is about to start. A mistyped name or a missing disk must not begin a new baseline unsaid."""
    path = checkpoints_of(where)
    if path and path.is_file():
        raise Problem(f"{path} is a file. A broker needs the folder of checkpoints.")
    if path is None or where.nats:
        return path
    folder, so_far = DataFolder(where.data or default_path()), checkpoints_of(replace(where, checkpoints=None))
    if so_far and journal_in(so_far).exists() and not journal_in(path).exists():
        raise Problem(f"The checkpoints of this data are in {so_far}. Move that folder to {path} first.")
    is_inside = path.is_relative_to(folder.path)
    if gone := gone_checkpoints(where):
        if not (is_inside or where.checkpoints):
            raise Problem(f"{gone} Put them back, or name --checkpoints to begin afresh.")
        print(f"codraft: {gone} New ones begin, which take the log as it is.", file=sys.stderr)
    if path != so_far or not (folder.path / REMEMBERED).exists():
        # The folder is made first, so that it cannot seem gone. If it is unfit, the broker says why.
        with suppress(CannotWrite, BrokenCheckpoints):
            Folder(path).close()
            folder.write_private(REMEMBERED, bytes(path.relative_to(folder.path) if is_inside else path))
    return path


def journal_in(path: Path) -> Path:
    """`path` is a broker's folder, or a file that `audit checkpoints` wrote."""
    return path if path.is_file() else path / JOURNAL


def read_keys(file: Path) -> list[Ed25519PublicKey]:
    try:
        keys = signing_keys.public_keys(file.read_bytes())
    except OSError as error:
        raise Problem(f"Cannot read {file}: {error.strerror}.") from None
    if not keys:
        raise Problem(f"{file} holds no Ed25519 public key. `codraft audit key` prints one.")
    return keys


def own_keys(path: Path) -> list[Ed25519PublicKey]:
    if path.is_file():
        raise Problem(f"{path} is a copy of checkpoints, which holds no key. Name the public key with --key.")
    return read_keys(path / PUBLIC_KEY)

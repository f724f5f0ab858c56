"""Writes a file that only its owner can read, and that appears whole or not at all.

A killed writer must leave no hidden copy of private data. On Linux the draft has no name until it is whole, so the
kernel frees it. Any draft that has a name is locked by its writer, and the next writer in that folder removes the rest.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

DRAFTS = ".codraft-*.partial"
OWN_FILES = Path("/proc/self/fd")
PRIVATE = 0o600


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Replaces any file at `path`. Raises `OSError`."""
    remove_abandoned_drafts(path.parent)
    draft = path.with_name(DRAFTS.replace("*", token_hex(8)))
    nameless = _open_nameless(path.parent)
    try:
        with os.fdopen(_open_named(draft) if nameless is None else nameless, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if nameless is not None:
                # Python follows the link in /proc only when it is given a descriptor, which an absolute path ignores.
                os.link(OWN_FILES / str(nameless), draft, src_dir_fd=nameless)
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    _sync_folder(path.parent)


def remove_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(DRAFTS):
        with suppress(OSError):
            descriptor = os.open(draft, os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                draft.unlink()
            finally:
                os.close(descriptor)


def _open_nameless(folder: Path) -> int | None:
    """None on a system, or a file system, that has no such files."""
    if not (hasattr(os, "O_TMPFILE") and OWN_FILES.is_dir()):
        return None
    try:
        return _locked(os.open(folder, os.O_TMPFILE | os.O_WRONLY, PRIVATE))
    except OSError:
        return None


def _open_named(draft: Path) -> int:
    while True:
        descriptor = _locked(os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY, PRIVATE))
        # Before it was locked, another writer may have taken it for abandoned.
        if draft.exists():
            return descriptor
        os.close(descriptor)


def _locked(descriptor: int) -> int:
    # Where a file system has no locks, no draft is ever taken for abandoned either.
    with suppress(OSError):
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    return descriptor


def _sync_folder(folder: Path) -> None:
    # A folder may allow writing and not reading, and then it cannot be opened.
    with suppress(PermissionError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

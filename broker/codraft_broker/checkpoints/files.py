"""Writing that outlasts a power cut."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def draft_of(path: Path, mode: int) -> Iterator[IO[bytes]]:
    """An empty file beside `path`, which is removed unless `put_in_place` is called. Only one writer may have it."""
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)
    try:
        draft.touch(mode=mode)
        with draft.open("wb") as file:
            yield file
    finally:
        draft.unlink(missing_ok=True)


def put_in_place(draft: IO[bytes], path: Path) -> None:
    """A reader sees the old content or the new, never a part."""
    sync_file(draft)
    Path(draft.name).replace(path)
    sync_folder(path.parent)


def replace_file(path: Path, content: bytes, mode: int) -> None:
    with draft_of(path, mode) as draft:
        draft.write(content)
        put_in_place(draft, path)


def sync_file(file: IO[bytes]) -> None:
    file.flush()
    os.fsync(file.fileno())


def sync_folder(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

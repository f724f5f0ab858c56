"""Where Codraft keeps its data. One process at a time runs on it, and only its owner can read its secrets."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import get_args

import filelock
import msgspec
import platformdirs

from codraft.problem import Problem
from codraft_contracts.subjects import Role


class FolderInUse(Problem):
    pass


class Secrets(msgspec.Struct, frozen=True):
    nats_passwords: dict[Role, str]
    token_secret: str

    def __repr__(self) -> str:
        return "Secrets(...)"


def default_path() -> Path:
    return platformdirs.user_data_path("codraft", appauthor=False)


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self._lock = filelock.FileLock(self.path / "lock", blocking=False, thread_local=False)

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Creates the folder and holds it. Claims on one `DataFolder` nest; a dead process holds none."""
        with self.writing():
            tempfile.TemporaryFile(dir=self.path).close()
            try:
                self._lock.acquire()
            except filelock.Timeout:
                raise FolderInUse(
                    f"Another Codraft is using {self.path}. Stop it, or choose another folder with --data."
                ) from None
        try:
            yield
        finally:
            self._lock.release()

    def secrets(self) -> Secrets:
        """Needs no claim, so that a command can use them beside a running server."""
        file = self.path / "secrets.json"
        with self.writing(), filelock.FileLock(self.path / "secrets.lock"):
            if not file.exists():
                fresh = Secrets({role: token_hex(32) for role in get_args(Role)}, token_secret=token_hex(32))
                self.write_private(file.name, msgspec.json.encode(fresh))
            stored = file.read_bytes()
        try:
            return msgspec.json.decode(stored, type=Secrets)
        except msgspec.DecodeError:
            raise Problem(
                f"{file} is damaged. Delete it to get new secrets; everyone must then sign in again."
            ) from None

    def write_private(self, name: str, data: bytes) -> Path:
        """Mode 0600. A reader sees the old content or the new, never a part."""
        target = self.path / name
        with self.writing(), tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
            draft = Path(scratch, target.name)
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        return target

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Makes sure that the folder exists, and turns a failure to write in it into a `Problem`."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            yield
        except OSError as error:
            cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
            raise Problem(f"Cannot write to {self.path} ({cause}). Choose another folder with --data.") from error

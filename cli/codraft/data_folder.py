"""Where Codraft keeps its data. One process at a time runs on it, and only its owner can read its secrets."""

import fcntl
import hashlib
import hmac
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import get_args

import filelock
import msgspec
import platformdirs

from codraft.problem import Problem
from codraft.whole_file import whole_file
from codraft_contracts.subjects import Role

SECRETS = "secrets.json"
SECRETS_IN_USE = "secrets.in-use"
STILL_IN_USE = (
    "The Codraft that is running still uses the secrets that it held. Put that file back, or stop Codraft, remove the "
    "file and start again with new secrets; everyone must then sign in again."
)


class FolderInUse(Problem):
    pass


class Secrets(msgspec.Struct, frozen=True):
    nats_passwords: dict[Role, str]
    token_secret: str

    def __post_init__(self) -> None:
        # It is derived and never stored, so that the first release can still read the file.
        operator = self.nats_passwords.get("operator", "")
        self.nats_passwords["eraser"] = hmac.new(operator.encode(), b"eraser", "sha256").hexdigest()

    @property
    def fingerprint(self) -> bytes:
        return hashlib.sha256(msgspec.json.encode(self, order="sorted")).hexdigest().encode()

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
        """Needs no claim, so that a command can use them beside a running server. They are always that server's."""
        with self._turn_at_secrets():
            return self._read_or_make_secrets()

    @contextmanager
    def holding_secrets(self) -> Iterator[Secrets]:
        """For a server, which reads them once. Until it stops, nobody makes new ones or is given others."""
        with ExitStack() as stack:
            with self._turn_at_secrets():
                secrets = self._read_or_make_secrets()
                in_use = stack.enter_context((self.path / SECRETS_IN_USE).open("wb"))
                fcntl.flock(in_use, fcntl.LOCK_SH)
                in_use.write(secrets.fingerprint)
                in_use.flush()
            yield secrets

    @contextmanager
    def _turn_at_secrets(self) -> Iterator[None]:
        with self.writing(), filelock.FileLock(self.path / "secrets.lock"):
            yield

    def _read_or_make_secrets(self) -> Secrets:
        file, in_use = self.path / SECRETS, self._fingerprint_in_use()
        if not file.exists():
            if in_use is not None:
                raise Problem(f"{file} is missing. {STILL_IN_USE}")
            passwords = {role: token_hex(32) for role in get_args(Role) if role != "eraser"}
            fresh = {"nats_passwords": passwords, "token_secret": token_hex(32)}
            self.write_private(file.name, msgspec.json.encode(fresh))
        try:
            secrets = msgspec.json.decode(file.read_bytes(), type=Secrets)
        except (msgspec.DecodeError, UnicodeDecodeError):
            secrets = None
        if secrets is None:
            advice = "Delete it to get new secrets; everyone must then sign in again."
            raise Problem(f"{file} is damaged. {advice if in_use is None else STILL_IN_USE}")
        if in_use and in_use != secrets.fingerprint:
            raise Problem(f"{file} has been changed. {STILL_IN_USE}")
        return secrets

    def _fingerprint_in_use(self) -> bytes | None:
        """Of the secrets that a running server holds. A dead one holds no lock, so its fingerprint does not count."""
        with suppress(FileNotFoundError), (self.path / SECRETS_IN_USE).open("rb") as in_use:
            try:
                fcntl.flock(in_use, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return in_use.read()
        return None

    def write_private(self, name: str, data: bytes) -> Path:
        """Mode 0600. A reader sees the old content or the new, never a part."""
        target = self.path / name
        with self.writing(), whole_file(target) as file:
            file.write(data)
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

"""Gets a model's files from the Hugging Face hub, through its cache. Nothing else here uses the network."""

import hashlib
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
from huggingface_hub import errors, hf_hub_download, snapshot_download
from huggingface_hub.utils.tqdm import tqdm

from codraft_agents.reader.messages import NotPrepared

# Is given the bytes that have arrived, and the bytes in all.
Report = Callable[[int, int], None]


@dataclass(frozen=True)
class Repository:
    """Of `files`, those that the repository has are fetched. With no `revision` it is the newest."""

    name: str
    files: tuple[str, ...]
    revision: str | None = None


def download(repositories: Sequence[Repository], report: Report) -> list[Path]:
    """The folder of each repository's files."""
    missing = [(repository, name, size) for repository in repositories for name, size in _missing_files(repository)]
    arrived, total = 0, sum(size for _, _, size in missing)
    for repository, name, size in missing:
        report(arrived, total)
        counter = _counter(report, arrived, size, total)
        with _explained(repository):
            hf_hub_download(repository.name, name, revision=repository.revision, tqdm_class=counter)
        arrived += size
    folders = [_cached_folder(repository) for repository in repositories]
    for repository, folder in zip(repositories, folders, strict=True):
        if not all(_is_intact(folder / name) for name in repository.files):
            discard(repository, folder)
            raise NotPrepared(f"The download of {repository.name} is damaged, and was discarded.")
    return folders


def discard(repository: Repository, folder: Path) -> None:
    """Takes the files out of the cache, so that the next try fetches them again."""
    for name in repository.files:
        (folder / name).resolve().unlink(missing_ok=True)
        (folder / name).unlink(missing_ok=True)


def _missing_files(repository: Repository) -> list[tuple[str, int]]:
    """Names and sizes. A pinned repository that is in the cache already needs no network."""
    with suppress(NotPrepared):
        folder = _cached_folder(repository)
        if repository.revision and all((folder / name).is_file() for name in repository.files):
            return []
    with _explained(repository):
        listed = snapshot_download(
            repository.name, revision=repository.revision, allow_patterns=list(repository.files), dry_run=True
        )
    return [(file.filename, file.file_size or 0) for file in listed if file.will_download]


def _cached_folder(repository: Repository) -> Path:
    with _explained(repository):
        first = hf_hub_download(
            repository.name, repository.files[0], revision=repository.revision, local_files_only=True
        )
    return Path(first).parent


def _is_intact(file: Path) -> bool:
    """The cache names a large file by the SHA-256 that the hub gave for it."""
    expected = file.resolve().name
    if not file.is_file() or not re.fullmatch("[0-9a-f]{64}", expected):
        return True
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == expected


def _counter(report: Report, before: int, size: int, total: int) -> type[tqdm]:
    """The hub's library tells of its progress only to a progress bar."""

    class Counter(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": True})  # type: ignore[no-untyped-call]
            self.arrived = options.get("initial", 0)

        def update(self, n: float | None = 1) -> None:
            self.arrived += n or 0
            report(before + min(int(self.arrived), size), total)

    return Counter


@contextmanager
def _explained(repository: Repository) -> Iterator[None]:
    """The library's own messages hold addresses, which may hold a password, so they are not passed on."""
    try:
        yield
    except (httpx2.HTTPError, errors.HFValidationError, RuntimeError, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        cause = error.__cause__ if isinstance(error, errors.DryRunError) and error.__cause__ else error
        raise NotPrepared(_why(cause, repository.name)) from None


def _why(error: BaseException, name: str) -> str:
    match error:
        case errors.RepositoryNotFoundError() | errors.RevisionNotFoundError() | errors.HFValidationError():
            return f"There is no folder {name}, and no open model of that name on the hub."
        case errors.HfHubHTTPError():
            return f"The model hub answered {error.response.status_code} for {name}."
        case errors.OfflineModeIsEnabled():
            return f"HF_HUB_OFFLINE is set, so {name} cannot be fetched."
        case errors.LocalEntryNotFoundError() | errors.DryRunError() | httpx2.ConnectError() | httpx2.ConnectTimeout():
            return "The model hub cannot be reached. Check the network."
    return f"The download of {name} broke off."

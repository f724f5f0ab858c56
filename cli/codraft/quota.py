"""Turns `--store-limit` into a `Quota`."""

import re

from codraft.connecting import folder_of
from codraft.options import Where
from codraft.problem import Problem
from codraft_broker.log.quota import Quota

_SIZE = re.compile(r"(\d+(?:\.\d+)?) *(?:([kmgt])(i?))?b?", re.ASCII)


def quota_of(store_limit: str, where: Where) -> Quota:
    """An outside NATS has a disk that cannot be seen from here."""
    folder = folder_of(where).path
    return Quota(size_in_bytes(store_limit), folder if not where.nats and folder.is_dir() else None)


def size_in_bytes(text: str) -> int:
    if not (size := _SIZE.fullmatch(text.strip().lower())):
        raise Problem(f"--store-limit takes a size such as 500MB, 1.5GB or 20GiB, not {text!r}.")
    number, prefix, binary = size.groups()
    unit: int = (1024 if binary else 1000) ** " kmgt".index(prefix or " ")
    return round(float(number) * unit)

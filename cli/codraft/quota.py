"""Turns `--store-limit` into a `Quota`."""

from codraft.connecting import folder_of
from codraft.options import Where
from codraft.sizes import size_in_bytes
from codraft_broker.log.quota import Quota


def quota_of(store_limit: str, where: Where) -> Quota:
    """An outside NATS has a disk that cannot be seen from here."""
    folder = folder_of(where).path
    return Quota(size_in_bytes(store_limit), folder if not where.nats and folder.is_dir() else None)

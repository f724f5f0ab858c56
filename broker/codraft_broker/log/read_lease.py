"""Keeps a role from believing a leader that is cut off from the rest of its cluster.

NATS answers reads without a quorum. Such a leader goes on answering for ten seconds or more, while the other nodes
elect another and store a Stop or a revocation. So reads count only while a majority has lately answered the leader.
"""

import math
from time import monotonic

from nats.aio.client import Client

from codraft_broker.log import api
from codraft_broker.log.consumer import NANOSECONDS
from codraft_contracts.connection import Outage

# A node stands for election four seconds after the last heartbeat at the soonest. Heartbeats come every second.
LEASE_SECONDS = 3.5
# An operator may give a stream more copies while the roles run.
ONE_COPY_SECONDS = 60


class ReadLease:
    def __init__(self, client: Client, stream: str) -> None:
        self._client = client
        self._stream = stream
        self._ends_at = -math.inf

    @property
    def has_ended(self) -> bool:
        return monotonic() >= self._ends_at

    async def renew(self) -> None:
        asked_at = monotonic()
        info = await api.stream_info(self._client, self._stream)
        if info is None:
            return
        if (others_needed := info.config.num_replicas // 2) == 0:
            self._ends_at = asked_at + ONE_COPY_SECONDS
            return
        silences = sorted(peer.active / NANOSECONDS for peer in info.cluster.replicas if peer.active)
        if len(silences) < others_needed or (silence := silences[others_needed - 1]) >= LEASE_SECONDS:
            raise Outage(f"The leader of {self._stream} is cut off from the other nodes.")
        self._ends_at = asked_at - silence + LEASE_SECONDS

"""Holds a user's request back while their earlier ones have had more than their part of the dashboard's time."""

import asyncio
from datetime import UTC, datetime, timedelta

from codraft_contracts import limits, share_refusals
from codraft_contracts.pacing import Pacer
from codraft_contracts.refusals import Refusal
from codraft_contracts.users import User

# What a request costs where it cannot be timed: in the HTTP server, and in a broker and every follower of the log.
SECONDS_PER_REQUEST = 0.0005
SECONDS_PER_BODY_BYTE = 40e-9
URGENT_BODY_BYTES = 16 * 1024


async def wait_for_turn(pacer: Pacer, user: User, body_bytes: int) -> Refusal | None:
    wait_seconds = pacer.wait_seconds(user)
    if wait_seconds > limits.USER_TIME_WAIT_SECONDS:
        return share_refusals.server_time(datetime.now(UTC) + timedelta(seconds=wait_seconds))
    pacer.charge(user, SECONDS_PER_REQUEST + body_bytes * SECONDS_PER_BODY_BYTE)
    if wait_seconds:
        await asyncio.sleep(wait_seconds)
    return None

"""Hands `dashboard_interact` to a dashboard, because that is where the person's tabs are."""

from secrets import token_hex
from typing import Any

import msgspec
import nats.errors
from msgspec.structs import replace
from nats.aio.client import Client

from codraft_contracts.bridge import INTERACT, Forwarded, Interact, outcome_unknown
from codraft_contracts.bus import decode_reply
from codraft_contracts.refusals import UNAVAILABLE, Refusal

# Beyond the call's own wait. It keeps the longest call under the minute at which agent clients give up.
GRACE_SECONDS = 8


async def interact(client: Client, key: str, call: Interact) -> dict[str, Any] | Refusal:
    # Made here, so that the agent can be told what to retry with even if the dashboard dies.
    request_id = call.request_id or token_hex(16)
    data = msgspec.json.encode(Forwarded(key, replace(call, request_id=request_id)))
    wait_seconds = call.timeout_seconds if call.waits else 0
    try:
        answer = await client.request(INTERACT, data, wait_seconds + GRACE_SECONDS)
        told = decode_reply(answer.data, dict[str, Any])
    except nats.errors.Error:
        told = UNAVAILABLE
    return outcome_unknown(request_id) if call.action == "form_submit" and told == UNAVAILABLE else told

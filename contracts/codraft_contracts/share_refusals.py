"""What a user is told at the end of their own share. The dock translates it, in `core/words/shareRefusals.ts`."""

from datetime import UTC, date, datetime, time, timedelta

from msgspec.structs import replace

from codraft_contracts.refusals import Limit, Refusal, over_share


def launches(share: int, session_ids: list[str]) -> Refusal:
    """`session_ids` hold the places. A script has no other list of them."""
    cause = f"Your own share of running assistants is in use: {share} at once."
    when = "It frees when you stop or end one of them, in another tab for example."
    closed = "Closing its tab is enough, once it has finished answering."
    return replace(over_share("launches", f"{cause} {when} {closed}"), suggestions=session_ids)


def daily_tokens(share: int, day: date) -> Refusal:
    next_day = day + timedelta(days=1)
    cause = f"Your own share of tokens for {day} (UTC) is used up. It is {share} tokens a day."
    when = f"It frees at 00:00 UTC on {next_day}. Models that cost no tokens are not affected."
    return over_share("daily_tokens", f"{cause} {when}", datetime.combine(next_day, time(), UTC))


def sockets(share: int) -> Refusal:
    cause = f"Your own share of connected tabs is in use: {share} at once."
    return over_share("sockets", f"{cause} This one can connect when you have closed another.")


def frames(frees: datetime) -> Refusal:
    cause = "Your tabs have asked for more than your own share of updates."
    return over_share("frames", f"{cause} This one can connect again in a moment.", frees)


def checks(share: int) -> Refusal:
    cause = f"Your own share of large requests that wait to be checked is in use: {share} at once."
    return over_share("checks", f"{cause} It frees when one is answered.")


def bridge_calls(share: int) -> Refusal:
    cause = f"Your own share of calls that wait for a page is in use: {share} at once."
    return over_share("bridge_calls", f"{cause} Nothing was done. It frees when one is answered or times out.")


def waits(share: int) -> Refusal:
    cause = f"This wait gave way to a newer one. A key's own share of calls that wait for the same thing is {share}."
    return over_share("waits", f"{cause} Nothing was taken. Let one call return before you make the next.")


def server_time(frees: datetime) -> Refusal:
    cause = "Your requests have had more than your own share of the server's time."
    return Refusal("rate_limited", f"{cause} Wait a moment, then try again.", limit=Limit("commands", "user", frees))

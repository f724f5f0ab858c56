"""Reads `--erase-after` and `--retire-after`. They destroy data unattended, so whatever is doubtful is refused."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from codraft.connecting import outside_nats
from codraft.options import BrokerOptions, Where
from codraft.problem import Problem
from codraft_broker.audit import times
from codraft_broker.erasure.eraser import PASSWORD, Retention, may_erase


def retention_of(options: BrokerOptions, where: Where) -> Retention:
    erase_after, retire_after = _age("--erase-after", options.erase_after), _age("--retire-after", options.retire_after)
    if erase_after and retire_after and retire_after < erase_after:
        raise Problem("--retire-after is shorter than --erase-after. Retiring removes more, so it comes later.")
    outside = outside_nats(where)
    if (erase_after or retire_after) and outside and not may_erase(outside):
        raise Problem(
            f"On an outside NATS, a broker may erase or retire only as the user `eraser`. Set {PASSWORD}, "
            "both here and for `codraft nats-config`."
        )
    return Retention(erase_after, retire_after)


def _age(flag: str, text: str) -> timedelta | None:
    if not text:
        return None
    with suppress(OverflowError):
        if (age := times.age(text)) and datetime.now(UTC) - age:
            return age
    raise Problem(f"{flag} takes an age above zero, such as 12h, 90d or 7y. An m is minutes.")

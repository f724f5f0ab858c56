"""The time zone and locale of a Launch. Both reach a model, so neither may be free text."""

import re
import zoneinfo
from functools import cache

from codraft_contracts.refusals import Refusal

_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,7}")
_OFFSET = re.compile(r"(?:gmt|utc)?([+-])([0-9]{1,2})(?::?([0-5][0-9]))?")
# What a browser reports when it cannot tell its machine's zone.
_UNKNOWN_ZONE = "etc/unknown"
# By minutes ahead of UTC. These zones keep one offset all year, and `Etc/GMT` has whole hours only.
_BETWEEN_HOURS = {
    -570: "Pacific/Marquesas",
    210: "Asia/Tehran",
    270: "Asia/Kabul",
    330: "Asia/Kolkata",
    345: "Asia/Kathmandu",
    390: "Asia/Yangon",
    525: "Australia/Eucla",
    570: "Australia/Darwin",
}


def time_zone(given: str | None) -> str | Refusal:
    """The IANA name. A browser may report an offset such as +02:00 in its place, or Etc/Unknown, which becomes UTC."""
    name = (given or "UTC").strip().lower()
    found = "UTC" if name == _UNKNOWN_ZONE else _zones().get(name) or _zone_at_offset(name)
    return found or Refusal("invalid_request", "`timeZone` is not an IANA time zone, such as Europe/London.")


def locale(given: str | None) -> str | Refusal | None:
    if given is None:
        return None
    tag = given.strip().replace("_", "-")
    if _LANGUAGE_TAG.fullmatch(tag):
        return tag
    return Refusal("invalid_request", "`locale` is not a language tag, such as en-GB.")


def _zone_at_offset(text: str) -> str | None:
    if not (offset := _OFFSET.fullmatch(text)):
        return None
    sign, hours, minutes = offset.groups("0")
    ahead = (int(hours) * 60 + int(minutes)) * (-1 if sign == "-" else 1)
    if ahead % 60:
        return _BETWEEN_HOURS.get(ahead)
    # The sign in these names is POSIX's, so Etc/GMT-2 is two hours ahead.
    return _zones().get(f"etc/gmt{-ahead // 60:+}") if ahead else "UTC"


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in zoneinfo.available_timezones()}

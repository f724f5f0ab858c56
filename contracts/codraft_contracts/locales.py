"""The time zone and locale of a Launch. Both reach a model, so neither may be free text."""

import re
import zoneinfo
from functools import cache

from codraft_contracts.refusals import Refusal

_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,7}")


def time_zone(given: str | None) -> str | Refusal:
    found = _zones().get((given or "UTC").strip().lower())
    return found or Refusal("invalid_request", "`timeZone` is not an IANA time zone, such as Europe/London.")


def locale(given: str | None) -> str | Refusal | None:
    if given is None:
        return None
    tag = given.strip().replace("_", "-")
    if _LANGUAGE_TAG.fullmatch(tag):
        return tag
    return Refusal("invalid_request", "`locale` is not a language tag, such as en-GB.")


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in zoneinfo.available_timezones()}

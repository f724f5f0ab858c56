"""What each `format` takes. It is the same under every draft, also one that is older than the format."""

from collections.abc import Callable
from datetime import time

import jsonschema_rs

from codraft_contracts import cron, limits

_NEWER_THAN_DRAFT_4 = (
    "duration", "idn-email", "idn-hostname", "iri", "iri-reference", "json-pointer", "relative-json-pointer",
    "uri-reference", "uri-template", "uuid",
)  # fmt: skip

# By default the validator takes a mail header's `Ines <ines@example.org>`, with any text before the bracket.
EMAIL_OPTIONS = jsonschema_rs.EmailOptions(allow_display_text=False)


def _is_time(text: str) -> bool:
    """A browser's time input has no offset, and may have no seconds. RFC 3339 asks for both."""
    try:
        time.fromisoformat(text)
    except ValueError:
        return False
    return text[2:3] == ":"


def _as_in_the_newest_draft(name: str) -> Callable[..., bool]:
    return jsonschema_rs.validator_for({"format": name}, validate_formats=True, email_options=EMAIL_OPTIONS).is_valid


_is_regex = _as_in_the_newest_draft("regex")

FORMATS: dict[str, Callable[..., bool]] = {
    "cron": lambda text: cron.fault(text) is None,
    "time": _is_time,
    # The library reads a regular expression in quadratic time.
    "regex": lambda text: len(text) <= limits.PATTERN_CHARACTERS and _is_regex(text),
    **{name: _as_in_the_newest_draft(name) for name in _NEWER_THAN_DRAFT_4},
}

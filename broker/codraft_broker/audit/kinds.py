"""The subjects on which a person consents and content is released. The audit calls each of them a session.

An assistance session's id is 32 hex digits. A bridge attachment's has its number after those, such as `-0`.
"""

import re

from codraft_contracts import subjects

SESSION_KINDS = ("session", "bridge")
# A submit's claim on its request id. It names a user and an attachment, and is retired with that.
CLAIM = "submit"

SHORTEST_ID = 6
SHORT_ID = 12
ID = re.compile(rf"[0-9a-f]{{{SHORTEST_ID},32}}(-[0-9]{{1,12}})?")


def audited(name: str) -> list[str]:
    return [subject_of(kind, name) for kind in SESSION_KINDS]


def subject_of(kind: str, name: str) -> str:
    return f"{subjects.LOG}.{kind}.{name}"


def split(subject: str) -> tuple[str, str]:
    """Its kind and its name."""
    kind, _, name = subject.removeprefix(f"{subjects.LOG}.").partition(".")
    return kind, name


def shorten(name: str, digits: int = SHORT_ID) -> str:
    return name[:digits] + name[32:]


def abbreviates(given: str, name: str) -> bool:
    return name.startswith(given) or given == shorten(name, len(given.partition("-")[0]))

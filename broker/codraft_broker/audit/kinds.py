"""The subjects on which a person consents and content is released. The audit calls each of them a session."""

from codraft_contracts import subjects

SESSION_KINDS = ("session", "bridge")


def audited(name: str) -> list[str]:
    return [f"{subjects.LOG}.{kind}.{name}" for kind in SESSION_KINDS]


def split(subject: str) -> tuple[str, str]:
    """Its kind and its name."""
    kind, _, name = subject.removeprefix(f"{subjects.LOG}.").partition(".")
    return kind, name

"""The timeline of an erased session, from what its erasure kept."""

from collections.abc import Iterable, Iterator

from codraft_broker.audit.overview import label
from codraft_broker.audit.release_names import Traits, name_of_erased_release
from codraft_contracts import kept as k
from codraft_contracts.audit import AuditPhase, AuditStep, StepKind

_STOPS: dict[AuditPhase, str] = {
    "prepared": "Chose another model, which ended the consent",
    "stopped": "Stopped",
    "revoked": "Stopped, because the agent's key was revoked",
    "ended": "Ended",
    "expired": "Expired",
}


def steps_of(kept: Iterable[k.AnyKept], form: str | None, *, is_attachment: bool) -> Iterator[AuditStep]:
    phase: AuditPhase = "prepared"
    recipient: str | None = None
    is_open = False

    def step(row: k.AnyKept, actor: str, kind: StepKind, summary: str) -> AuditStep:
        fields = row.fields if isinstance(row, k.KeptRelease) else row.shared if isinstance(row, k.KeptConsent) else ()
        return AuditStep(
            version=row.version,
            at=row.at,
            actor=actor,
            kind=kind,
            summary=summary,
            fields=list(fields),
            phase=phase,
            recipient=recipient,
            given=None,
            content=None,
            may_carry=list(row.may_carry) if isinstance(row, k.KeptRelease) else [],
        )

    for row in kept:
        match row:
            case k.KeptDefinition() if not is_attachment:
                summary = "The page changed the form's definition" if is_open else f"Opened AI help on {form}"
                yield step(row, row.by, "setup", summary)
                is_open = True
            case k.KeptConsent():
                phase, recipient = "attached" if is_attachment else "active", row.recipient
                summary = f"Attached {recipient} to {form}" if is_attachment else f"Consented to share with {recipient}"
                yield step(row, row.by, "consent", summary)
            case k.KeptStop():
                phase, recipient = row.phase, None
                yield step(row, row.by, "stop", _STOPS.get(row.phase, "Disconnected the agent"))
            case k.KeptRelease():
                name = name_of_erased_release(row.kind, Traits(row.names_user, row.is_part, row.has_errors))
                yield step(row, label(row.recipient), "release", f"{name} went to {label(row.recipient)}")
            case k.KeptPatch():
                yield step(row, row.by, "patch", "Proposed a change")

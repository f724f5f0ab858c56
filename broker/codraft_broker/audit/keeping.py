"""Works out what an erasure keeps of one session, from that session's events in order."""

from codraft_broker.audit.allow_list import allowed_part
from codraft_broker.audit.overview import Overview, label
from codraft_broker.audit.release_names import traits_of
from codraft_broker.audit.usage import Uses
from codraft_contracts import events as e
from codraft_contracts import kept as k


class Keeper:
    def __init__(self) -> None:
        self.kept: list[k.AnyKept] = []
        self._uses = Uses()
        self._shared: tuple[str, ...] = ()
        self._had_consent = False

    def follow(self, overview: Overview, envelope: e.Envelope, event: e.AnyEvent) -> None:
        """`overview` is as this event left it."""
        version, at = envelope.version, envelope.at
        if use := self._uses.of(overview, envelope, event):
            counts, answered_by = use.counts, use.answered_by
            self.kept.append(
                k.KeptUse(version=version, at=at, recipient=use.recipient, counts=counts, answered_by=answered_by)
            )
        if isinstance(event, e.Released):
            self.kept.append(kept_release(overview, envelope, event))
        else:
            self.kept += self._of(overview, envelope, allowed_part(event))
        self._had_consent = overview.consent is not None

    def _of(self, overview: Overview, envelope: e.Envelope, event: e.AnyEvent) -> list[k.AnyKept]:
        version, at, by = envelope.version, envelope.at, str(envelope.actor)
        found: list[k.AnyKept] = []
        if isinstance(event, e.Prepared | e.DefinitionChanged | e.BridgeAttached):
            found.append(k.KeptDefinition(version=version, at=at, by=by, form_hash=event.form_hash))
        if isinstance(event, e.Started | e.BridgeAttached):
            self._shared = event.shared
        match event:
            case e.Started() | e.BridgeAttached() | e.BridgeReconnected() if consent := overview.consent:
                recipient, shared = consent.recipient, self._shared
                found.append(k.KeptConsent(version=version, at=at, by=consent.by, recipient=recipient, shared=shared))
            case e.ExecutionSelected() if not self._had_consent:
                pass
            case e.ExecutionSelected() | e.Stopped() | e.Expired() | e.Ended() | e.BridgeDisconnected():
                phase = overview.closing.phase if overview.closing else overview.phase
                found.append(k.KeptStop(version=version, at=at, by=by, phase=phase))
            case e.PatchProposed() | e.BridgeRequested(action="form_field_set"):
                found.append(k.KeptPatch(version=version, at=at, by=by))
        return found


def kept_release(overview: Overview, envelope: e.Envelope, event: e.Released) -> k.KeptRelease:
    traits, allowed = traits_of(event), allowed_part(event)
    consent = overview.consent if overview.consent and overview.consent.recipient == label(allowed.recipient) else None
    return k.KeptRelease(
        version=envelope.version,
        at=envelope.at,
        kind=allowed.kind,
        generation=allowed.generation,
        recipient=allowed.recipient,
        consent_by=consent.by if consent else None,
        consent_at=consent.at if consent else None,
        fields=allowed.fields,
        may_carry=allowed.may_carry,
        names_user=traits.names_user,
        is_part=traits.is_part,
        has_errors=traits.has_errors,
    )

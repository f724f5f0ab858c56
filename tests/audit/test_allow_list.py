"""Every field of every event has been classed: an erasure either may keep it, or is known to drop it."""

import typing

from codraft_broker.audit.allow_list import MAY_BE_KEPT, allowed_part
from codraft_contracts import events as e
from codraft_contracts import kept

# Before you add a field here, ask whether "who released which fields to whom, when and on whose consent" needs it.
# Of `ModelAnswered.usage` and of receipts only counts are kept, and the name that a model gave of itself.
DROPPED = {
    e.Prepared: "protocol session_id identity form_version execution idle_seconds from_page address",
    e.DefinitionChanged: "added withdrawn split",
    e.ExecutionSelected: "execution",
    e.Started: "generation request_id key_hash broker share_history snapshot time_zone locale mode "
    "history_may_carry lookups scope",
    e.StartCancelled: "request_id",
    e.Stopped: "cause failure",
    e.Expired: "",
    e.Ended: "by_operator",
    e.SnapshotStaged: "message_id snapshot unticked",
    e.FileAttached: "file_id file",
    e.MessageSent: "message_id text in_reply_to may_carry files",
    e.ReceiptRecorded: "patch_id receipt",
    e.Released: "release_id turn_id hash detail",
    e.Replied: "message_id text provenance",
    e.Asked: "message_id question_id text response_type choices provenance confirms_submit",
    e.PatchProposed: "patch_id agent_patch_id base_revision base_hash operations provenance",
    e.LookupRequested: "lookup_id scope query expires_at provenance",
    e.LookupAnswered: "lookup_id results failure",
    e.ModelRequested: "generation recipient hash",
    e.ModelAnswered: "generation recipient usage",
    e.TurnAcknowledged: "message_id",
    e.BridgeAttached: "form_version key_hash generation",
    e.BridgeRequested: "request_id tab provenance expires_at operation base",
    e.BridgeAnswered: "request_id refusal fields",
    e.BridgeDisconnected: "",
    e.BridgeReconnected: "",
    e.SubmitClaimed: "user attachment site",
}
# An erasure leaves these, because they are tombstones or on no session's subject. docs/erasing.md lists what they hold.
LEFT = {
    e.Retired: "reason form_id",
    e.Erased: "reason part more user site form_id part_of last_used_at kept",
    e.SettingsSaved: "settings",
    e.LossFound: "loss",
    e.KeyIssued: "key_hash owner bridge site audience",
    e.KeyRevoked: "",
    e.SignedOut: "user ended site",
    e.SignInsRevoked: "user ended site",
    e.SignInsEndedAgain: "ended",
    e.RecordsNoted: "entries",
    e.DamageCarried: "total damage",
    e.FormPinned: "schema",
}


def test_each_field_of_each_event_is_classed_once():
    kinds = typing.get_args(e.AnyEvent)
    assert set(kinds) == DROPPED.keys() | LEFT.keys()
    for kind in kinds:
        classed = [*MAY_BE_KEPT.get(kind, ()), *(DROPPED | LEFT)[kind].split()]
        assert sorted(classed) == sorted(kind.__struct_fields__), kind


def test_what_is_kept_has_room_for_nothing_else():
    assert {name for kind in typing.get_args(kept.AnyKept) for name in kind.__struct_fields__} == {
        *("version", "at", "by", "form_hash", "recipient", "shared", "phase", "counts", "answered_by"),
        *("kind", "generation", "consent_by", "consent_at", "fields", "may_carry"),
        *("names_user", "is_part", "has_errors"),
    }


def test_an_erasure_is_shown_only_the_fields_that_it_may_keep():
    changed = allowed_part(e.DefinitionChanged(form_hash="kept", added=("dropped",)))
    assert (changed.form_hash, changed.added) == ("kept", None)

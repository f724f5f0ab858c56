"""What counts as damage, in memory."""

import json
from collections import Counter
from datetime import UTC, datetime

import pytest

from codraft.operations.archive import Archive
from codraft_broker.damage.inventory import Inventory
from codraft_broker.damage.log_damage import LogDamage
from codraft_broker.damage.noting import NOTES, STAMP
from codraft_broker.damage.record_damage import RecordDamage
from codraft_broker.log.chain import Folded, seal
from codraft_broker.log.stream import Stored
from codraft_contracts import subjects
from codraft_contracts.events import RecordsNoted
from codraft_contracts.inventory import INVENTORY_SUBJECT, Noted, fingerprint, list_key_of
from operations.format_1 import BACKUP


def stored_under(prefix):
    messages = (each for each in Archive(BACKUP).messages() if each.subject.startswith(prefix))
    return [Stored(subject, sequence, data) for sequence, (subject, data) in enumerate(messages, 1)]


LOG, OLD_RECORDS = stored_under(subjects.LOG), stored_under(subjects.RECORDS)
RECORD = OLD_RECORDS[0]._replace(data=json.dumps(json.loads(OLD_RECORDS[0].data) | {"salt": "9f2c"}).encode())


def log_damage(messages):
    damage = LogDamage()
    for stored in messages:
        damage.take(stored)
    return damage.found(len(LOG), Counter())


def record_damage(noted, found, unreadable=()):
    entries = tuple(Noted(s.sequence, list_key_of(s.subject), fingerprint(s.subject, s.data)) for s in noted)
    note = seal(Folded(NOTES, None), STAMP, datetime.now(UTC), [RecordsNoted(entries=entries)])
    inventory = Inventory()
    inventory.take_note(Stored(INVENTORY_SUBJECT, 1, note))
    damage = RecordDamage(inventory)
    damage.take(found)
    return [each.error for each in damage.found(Counter(unreadable))]


def has_successor(stored):
    return any(later.subject == stored.subject for later in LOG[stored.sequence :])


def test_a_sound_log_with_a_retired_session_has_none():
    assert log_damage(LOG) == []


def test_each_message_that_is_dropped_or_altered_is_named_once():
    for stored in filter(has_successor, LOG):
        before, after = LOG[: stored.sequence - 1], LOG[stored.sequence :]
        for in_its_place in ([], [stored._replace(data=stored.data + b" ")]):
            assert [each.subject for each in log_damage([*before, *in_its_place, *after])] == [stored.subject]


def test_a_dropped_end_shows_in_the_sequences_and_does_not_hide_other_damage():
    found = log_damage([LOG[0]._replace(data=b"{"), *LOG[1:-2]])
    assert found[0].error == f"Message 1 on {LOG[0].subject} cannot be read."
    assert found[-1].error.startswith(f"The log lacks 2 messages from sequence {len(LOG) - 1},")


def with_other_values(stored):
    return stored._replace(data=json.dumps(json.loads(stored.data) | {"values": {}, "digest": "0"}).encode())


def test_a_record_that_was_rewritten_under_a_sound_checksum_is_named():
    assert record_damage([RECORD], [RECORD]) == []
    (error,) = record_damage([RECORD], [with_other_values(RECORD)])
    assert error.endswith("lack message 1, lost or altered.")


def test_the_fingerprint_of_a_record_with_no_salt_says_nothing_of_its_values():
    for old in OLD_RECORDS:
        assert fingerprint(old.subject, old.data) == fingerprint(old.subject, with_other_values(old).data)


@pytest.mark.parametrize(
    ("found", "unreadable", "error"),
    [([], [RECORD.subject], "can no longer read"), ([RECORD._replace(data=b"{")], [], "is not a record")],
)
def test_a_record_that_was_never_noted_is_named_if_it_cannot_be_read(found, unreadable, error):
    (named,) = record_damage([], found, unreadable)
    assert error in named

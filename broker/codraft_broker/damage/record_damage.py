"""Lists the records that the inventory has and the stream lacks, and those that cannot be read."""

from collections import Counter, defaultdict
from contextlib import suppress
from itertools import groupby

import msgspec

from codraft_broker.audit.spill_map import SpillMap
from codraft_broker.damage.inventory import Inventory
from codraft_broker.damage.wording import messages, numbered
from codraft_broker.log.stream import Stored
from codraft_contracts import subjects
from codraft_contracts.erasing import RECORDS_MARK
from codraft_contracts.inventory import Damage, fingerprint, list_key_of
from codraft_contracts.stored import FORMAT, UNREADABLE, format_of
from codraft_contracts.users import DEFAULT_SITE, User


class _Whose(msgspec.Struct, rename="camel"):
    form_id: str
    user: str
    values: dict[str, msgspec.Raw]
    site: str = DEFAULT_SITE


_whose = msgspec.json.Decoder(_Whose).decode


class RecordDamage:
    """The `inventory` must have been read before the records, which can then only have grown or been erased."""

    def __init__(self, inventory: Inventory) -> None:
        self.messages = 0
        self._inventory = inventory
        # Each form's id and each user's name, by its hash in a subject.
        self._names = SpillMap(str)
        self._undecodable: list[Stored] = []

    def take(self, batch: list[Stored]) -> None:
        self.messages += len(batch)
        self._inventory.excuse(fingerprint(stored.subject, stored.data) for stored in batch)
        for stored in batch:
            if stored.subject == RECORDS_MARK:
                self._inventory.take_mark(stored)
            elif not self._learn_names(stored):
                self._undecodable.append(stored._replace(data=b""))

    def found(self, unreadable: Counter[str]) -> list[Damage]:
        unreadable_by_list: defaultdict[str, list[str]] = defaultdict(list)
        for subject in unreadable.elements():
            unreadable_by_list[list_key_of(subject)].append(subject)
        found = []
        for key, entries in groupby(self._inventory.unexcused(), lambda noted: noted.list_key):
            sequences = [noted.sequence for noted in entries]
            error = f"{self._list(key)} lack {numbered('message', sequences)}, lost or altered."
            # What NATS cannot read is among what is missing, and it still knows the subject, which has the record's id.
            subjects_known = unreadable_by_list[key]
            subject = subjects_known[0] if len(sequences) == len(subjects_known) == 1 else _wildcard(key)
            if len(subjects_known) <= len(sequences):
                subjects_known.clear()
            found.append(Damage(stream="records", error=error, subject=subject, sequence=sequences[0]))
        for key, subjects_known in unreadable_by_list.items():
            for subject, count in Counter(subjects_known).items():
                error = f"{self._list(key)} have {messages(count)} that NATS can no longer read, on {subject}."
                found.append(Damage(stream="records", error=error, subject=subject))
        for subject, sequence, _ in self._undecodable:
            error = f"{self._list(list_key_of(subject))} have message {sequence}, which is not a record."
            found.append(Damage(stream="records", error=error, subject=subject, sequence=sequence))
        return found

    def _learn_names(self, stored: Stored) -> bool:
        """Whether it is a record, or of a format that this version cannot judge."""
        form_hash, _, user_hash = list_key_of(stored.subject).partition(".")
        with suppress(*UNREADABLE):
            if format_of(stored.data) <= FORMAT:
                whose = _whose(stored.data)
                self._names.put(f"form {form_hash}", whose.form_id)
                self._names.put(f"user {user_hash}", str(User(whose.site, whose.user)))
            return True
        return False

    def _list(self, key: str) -> str:
        """A user or a form of which no record is left has only its hash."""
        if key == list_key_of(RECORDS_MARK):
            return "The marks of erased records"
        form_hash, _, user_hash = key.partition(".")
        form, user = self._names.get(f"form {form_hash}"), self._names.get(f"user {user_hash}")
        return f"The records of {user or f'the user with the hash {user_hash}'} on {form or f'the form {form_hash}'}"


def _wildcard(list_key: str) -> str:
    return f"{subjects.RECORDS}.{list_key}{'.*' if '.' in list_key else ''}"

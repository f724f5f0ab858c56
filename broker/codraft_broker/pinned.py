"""Form definitions, stored once under their hash. A session is judged, and audited, by the one that it began with.

Only disclosure follows the loaded form: a field that has been withheld since is withheld in older sessions too.
"""

from collections.abc import Iterable

from cachetools import LRUCache

from codraft_broker.log.chain import Aggregate, BrokenLog, Stamp
from codraft_broker.log.replica import Replica
from codraft_broker.log.store import Store
from codraft_broker.session.stamps import SYSTEM
from codraft_contracts.events import Envelope, FormPinned, Prepared
from codraft_contracts.forms.form import Form, compile_pinned

COMPILED_FORMS = 256


def fold(pinned: FormPinned | None, envelope: Envelope) -> FormPinned | None:
    return next((event for event in envelope.events if isinstance(event, FormPinned)), pinned)


PINNED: Aggregate[FormPinned | None] = Aggregate("form", None, fold)


async def pin(store: Store, form: Form) -> None:
    if (await store.peek(PINNED, form.manifest.hash)).state is None:
        event = FormPinned(schema=form.schema)
        await store.transact(PINNED, form.manifest.hash, Stamp("Pin", SYSTEM), lambda old, _: [] if old else [event])


class PinnedForms:
    """A large form takes seconds to compile, so only one that is no longer `loaded` is compiled from the log."""

    def __init__(self, replica: Replica, loaded: Iterable[Form]) -> None:
        self._replica = replica
        self._loaded = {form.manifest.hash: form for form in loaded}
        self._loaded_by_id = {form.manifest.id: form for form in self._loaded.values()}
        self._compiled: LRUCache[str, Form] = LRUCache(COMPILED_FORMS)

    async def of(self, prepared: Prepared) -> Form:
        form = self._loaded.get(prepared.form_hash) or self._compiled.get(prepared.form_hash)
        if form is None:
            pinned = (await self._replica.load(PINNED, prepared.form_hash)).state
            if pinned is None:
                raise BrokenLog(f"The log lacks the definition of form {prepared.form_hash}.")
            later = self._loaded_by_id.get(prepared.form_id)
            form = self._compiled[prepared.form_hash] = compile_pinned(pinned.schema, prepared.form_id, later=later)
        return form

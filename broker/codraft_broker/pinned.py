"""Form definitions, stored once under their hash. A session is judged, and audited, by the one that is in force.

For a loaded form that is the one that the session began with. Only disclosure follows the loaded form: a field that has
been withheld since is withheld in older sessions too.
"""

import asyncio
import threading
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import msgspec

from codraft_broker.log.chain import Aggregate, BrokenLog, Stamp, unseal
from codraft_broker.log.replica import Replica
from codraft_broker.log.store import Store
from codraft_broker.session.stamps import SYSTEM
from codraft_broker.session.state import Session
from codraft_broker.stored_bytes.payers import PINNED_FOR
from codraft_contracts import slow_work
from codraft_contracts.canonical import sha256
from codraft_contracts.commands import OnSession
from codraft_contracts.events import Envelope, FormPinned
from codraft_contracts.forms.form import Form, compile_pinned
from codraft_contracts.forms.form_cache import form_cache
from codraft_contracts.forms.page_definition import check_sender, compile_page_definition
from codraft_contracts.refusals import Refusal
from codraft_contracts.sites import Sites
from codraft_contracts.users import User
from codraft_contracts.values import Person


def fold(is_pinned: bool, envelope: Envelope) -> bool:
    """The state holds no schema, which is needed only to compile the form."""
    return is_pinned or any(isinstance(event, FormPinned) for event in envelope.events)


PINNED: Aggregate[bool] = Aggregate("form", False, fold, kept_bytes=lambda *_: 0)


async def pin(store: Store, form: Form, from_page_of: OnSession | None = None) -> bool:
    """Whether it was new. A definition that came from a page counts towards the share of that session's user."""
    if (await store.peek(PINNED, form.manifest.hash)).state:
        return False
    event, stamp = FormPinned(schema=form.schema), Stamp("Pin", SYSTEM)
    if from_page_of:
        stamp = Stamp(PINNED_FOR + from_page_of.session_id, SYSTEM, charged_to=from_page_of.person.user)
    await store.transact(PINNED, form.manifest.hash, stamp, lambda old, _: [] if old else [event])
    return True


class PinnedForms:
    """A large form takes seconds to compile, so that is done in a thread, and only for one that is not loaded.

    Each waits behind its own user's slow work only. Two users may so compile the same definition at once.
    """

    def __init__(self, replica: Replica, sites: Sites) -> None:
        self._replica = replica
        self._sites = sites
        self._compiled = form_cache()
        # The threads use the cache too, so that many users who wait for one definition do not each compile it.
        self._cache_lock = threading.Lock()
        self._compiling: WeakValueDictionary[tuple[User, str], asyncio.Lock] = WeakValueDictionary()

    async def of(self, session: Session) -> Form:
        form_hash, form_id = session.form_hash, session.prepared.form_id
        later = self._sites.of(session.prepared.site).catalog.forms.get(form_id)
        if later and later.manifest.hash == form_hash:
            return later
        # What is withheld depends on the loaded form too, which differs by site and changes with a reload.
        key = f"{form_hash} under {later.manifest.hash}" if later else form_hash
        if form := self._cached(key):
            return form

        def compile_once(schema: dict[str, Any]) -> Form:
            if known := self._cached(key):
                return known
            form = compile_pinned(schema, form_id, later=later)
            if session.prepared.from_page and form.manifest.hash != form_hash:
                # Each decision would take it for a definition that has been replaced, and ask for it again.
                raise BrokenLog(f"The definition of form {form_hash} does not have that hash.")
            return self._keep(key, form)

        user = session.prepared.owner
        async with self._compiling.setdefault((user, key), asyncio.Lock()):
            if form := self._cached(key):
                return form
            return await slow_work.in_thread(user, partial(compile_once, await self._read_schema(form_hash)))

    async def from_page(self, person: Person, form_id: str, definition: dict[str, Any]) -> Form | Refusal:
        """The form that this person's page has defined. Nothing is pinned here."""
        if refusal := check_sender(person, form_id, self._sites.of(person.site).catalog.forms):
            return refusal
        as_sent = f"sent {sha256(msgspec.json.encode([form_id, definition]))}"

        def compile_once() -> Form | Refusal:
            form = self._cached(as_sent) or compile_page_definition(definition, form_id)
            if isinstance(form, Form):
                self._keep(form.manifest.hash, self._keep(as_sent, form))
            return form

        if known := self._cached(as_sent):
            return known
        return slow_work.check_room(person.user) or await slow_work.in_thread(person.user, compile_once)

    def _cached(self, key: str) -> Form | None:
        with self._cache_lock:
            return self._compiled.get(key)

    def _keep(self, key: str, form: Form) -> Form:
        with self._cache_lock:
            self._compiled.setdefault(key, form)
        return form

    async def _read_schema(self, form_hash: str) -> dict[str, Any]:
        stored = await self._replica.stream.head(PINNED.subject(form_hash))
        for event in unseal(stored).events if stored else ():
            if isinstance(event, FormPinned):
                return event.schema
        raise BrokenLog(f"The log lacks the definition of form {form_hash}.")

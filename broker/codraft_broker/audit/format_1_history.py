"""Format 1 did not record what a history may carry. This works it out from the events before."""

import msgspec
from msgspec.structs import replace

from codraft_broker.audit.kinds import subject_of
from codraft_broker.audit.lineage import Lineage
from codraft_broker.audit.logged_forms import LoggedForms
from codraft_broker.audit.spill_map import SpillMap
from codraft_broker.audit.written_fields import written_fields
from codraft_contracts import events as e


class _Session(msgspec.Struct, array_like=True):
    """`written_in` has each message's generation, by its id."""

    form_hash: str
    lineage: Lineage = msgspec.field(default_factory=Lineage)
    generation: int = 0
    written_in: dict[str, int] = {}


class Format1History:
    def __init__(self, forms: LoggedForms) -> None:
        self._forms = forms
        self._sessions = SpillMap(_Session)
        # From the subject of a walkthrough's attachment to that of its session.
        self._launched_in = SpillMap(str)

    def completed(self, subject: str, event: e.AnyEvent) -> e.AnyEvent:
        """This event of format 1, with the `may_carry` that it would have today."""
        session = self._sessions.get(self._launched_in.get(subject) or subject)
        match event:
            case e.Prepared():
                self._sessions.put(subject, _Session(event.form_hash))
            case e.BridgeAttached(session_id=str(session_id)):
                self._launched_in.put(subject, subject_of("session", session_id))
            case e.PatchProposed() | e.BridgeRequested() if session:
                if form := self._forms.get(session.form_hash):
                    session.lineage.learned(event.provenance.generation, written_fields(form, event))
            case e.Started() if session:
                session.generation = event.generation
                session.lineage.launched(event.generation, event.shared)
            case e.MessageSent() | e.Replied() | e.Asked() if session:
                session.written_in[event.message_id] = session.generation
            case e.Released(kind="history", detail={"messageIds": list(message_ids)}) if session:
                quoted = (session.written_in.get(str(each), event.generation) for each in message_ids)
                return replace(event, may_carry=tuple(sorted(session.lineage.inherit(event.generation, quoted))))
            case e.Released() if session:
                session.lineage.shown(event.generation, event.fields)
        return event

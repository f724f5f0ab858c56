"""Every session's messages, and the check of a history that was made from them."""

from typing import Literal

import msgspec

from codraft_broker.audit.checks.consent import LiveConsent
from codraft_broker.audit.checks.hashes import quick_hash
from codraft_broker.audit.lineage import Lineage
from codraft_broker.audit.spill_map import SpillMap
from codraft_contracts import events as e


class Message(msgspec.Struct, array_like=True, gc=False):
    generation: int
    role: Literal["user", "assistant"]
    text: str
    asks_yes_or_no: bool = False


class Transcripts:
    def __init__(self) -> None:
        self._messages = SpillMap(Message)

    def add(self, subject: str, generation: int, event: e.MessageSent | e.Replied | e.Asked) -> None:
        role: Literal["user", "assistant"] = "user" if isinstance(event, e.MessageSent) else "assistant"
        asks_yes_or_no = isinstance(event, e.Asked) and event.response_type == "boolean"
        self._messages.put(f"{subject} {event.message_id}", Message(generation, role, event.text, asks_yes_or_no))

    def get(self, subject: str, message_id: object) -> Message | None:
        return self._messages.get(f"{subject} {message_id}")

    def check_history(
        self, subject: str, consent: LiveConsent, lineage: Lineage, event: e.Released, format: int
    ) -> str | None:
        message_ids = event.detail.get("messageIds")
        if not isinstance(message_ids, list):
            return "releases a history, and does not say of which messages"
        history, generations = [], set()
        for message_id in message_ids:
            message = self.get(subject, message_id)
            if message is None:
                return "releases a history with a message that is not of its session"
            history.append({"message_id": message_id, "role": message.role, "text": message.text})
            generations.add(message.generation)
        if quick_hash(history) != event.hash:
            return "releases a history that is not the messages it names"

        generations.discard(consent.generation)
        if wrong := _check_earlier(consent, lineage, generations):
            return wrong
        unsaid = lineage.inherit(consent.generation, generations).difference(event.may_carry)
        if unsaid and format > 1:
            return f"releases a history that may carry {min(unsaid)!r}, and does not say so"
        return None


def _check_earlier(consent: LiveConsent, lineage: Lineage, generations: set[int]) -> str | None:
    """Whether the Launch lets in the messages of these earlier generations."""
    if generations and not consent.shares_history:
        return "releases earlier messages, under a Launch that did not share the conversation so far"
    if consent.history_may_carry is None:
        return None
    for generation in generations:
        known = lineage.generations.get(generation)
        if known and (beyond := known.could_know - consent.shared - consent.history_may_carry):
            return f"releases earlier messages that may carry {min(beyond)!r}, which the person did not agree to"
    return None

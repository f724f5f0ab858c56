"""Checks that each submit in a walkthrough had a Yes of its own from the person."""

import re

import msgspec

from codraft_contracts import events as e

NO_YES = "is a submit in a walkthrough that the person had not said Yes to"

_BROKERS_QUESTION = re.compile(r"(^|\n\n)Shall I submit the form as it stands \(“.*”\)\?\Z", re.DOTALL)


class Confirmation(msgspec.Struct, array_like=True):
    """Message ids: of the question that a Yes could answer, and of the Yes that would allow a submit now.

    `file_turns` are the messages that brought a file, until they are acknowledged.
    """

    question: str | None = None
    yes: str | None = None
    file_turns: set[str] = set()

    def follow(self, event: e.AnyEvent) -> str | None:
        """What is wrong, as the end of a sentence, or nothing."""
        if isinstance(event, e.MessageSent) and event.files:
            self.file_turns.add(event.message_id)
        elif isinstance(event, e.TurnAcknowledged):
            self.file_turns.discard(event.message_id)
        match event:
            case e.BridgeRequested(action="form_submit") if event.provenance.turn_id in self.file_turns:
                return "is a submit in a turn that brought a file"
            case e.Asked(confirms_submit=True):
                self.question = event.message_id if _BROKERS_QUESTION.search(event.text) else None
                self.yes = None
            case e.MessageSent() if self.question and event.in_reply_to == self.question:
                self.question = None
                self.yes = event.message_id if event.text == "Yes" else None
            case e.MessageSent() | e.BridgeDisconnected():
                self.yes = None
            case e.TurnAcknowledged() if event.message_id == self.yes:
                self.yes = None
            case e.BridgeRequested(action="form_submit") if self.yes is None:
                return NO_YES
            case e.BridgeRequested(action="form_submit" | "form_field_set" | "form_cancel"):
                self.question = self.yes = None
        return None

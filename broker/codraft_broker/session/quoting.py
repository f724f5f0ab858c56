"""What an agent may quote as a value's source: the person's messages that are on record as released to it."""

from codraft_broker.session.state import Launch, Session


def messages_given(session: Session, launch: Launch) -> list[str]:
    """As a turn, as a polled answer or in a history. The agent's own replies are in a history too, and do not count."""
    message_ids: set[str | None] = set()
    for release in launch.releases.values():
        if release.kind in ("message", "answer"):
            message_ids.add(release.turn_id)
        elif release.kind == "history":
            message_ids.update(release.detail["messageIds"])
    messages = (session.messages[message_id] for message_id in message_ids if message_id)
    return [message.text for message in messages if message.role == "user"]

"""The checker's rules for a log whose end was cut off: the loss is said, and nothing that was withdrawn comes back."""


def unsaid(cut):
    """The last thing answered before a cut is an opt-out, so a checkpoint has all that was stored up to that."""
    if not cut.fence.get("fence"):
        yield f"{len(cut.lost)} messages were cut off, and the fence stayed down"
    if cut.verified:
        yield "`audit verify` passed before anyone had acknowledged the loss"
    named = {lost["subject"] for loss in cut.fence.get("losses", ()) for lost in loss["lost"]}
    opt_out = max(message.sequence for message in cut.lost if message.subject.endswith(".settings.main"))
    # A tombstone is signed only once it is whole.
    signed = {message.subject for message in cut.lost if message.sequence <= opt_out and not message.is_tombstone}
    yield from (f"`fence status` does not name {subject}, which lost messages" for subject in sorted(signed - named))
    for subject in sorted(named - {message.subject for message in cut.lost}):
        yield f"`fence status` names {subject}, which lost nothing"


def revived(ledger):
    """Every Launch is stopped after a loss, and each bridge agent had been disconnected or revoked before it."""
    cut, revoked = ledger.cut, {told.about for told in ledger.told if told.what == "revoke" and not told.refusal}
    if cut.settings.get("assistance"):
        yield "AI help had been turned off, and was on after the cut"
    for told in (*cut.fenced, *cut.lifted):
        # `no_tab` is said only to an agent that has been let in.
        if told.refusal in (None, "no_tab"):
            yield f"{told} was let in after the cut"
    for told in cut.lifted:
        if told.who in revoked and told.refusal not in (None, "no_tab", "unauthorized"):
            yield f"The key of {told.who} had been revoked, and was valid after the cut"

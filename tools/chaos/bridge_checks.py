"""The checker's rules for the Form Bridge. An action, a Disconnect and a page's answer are `about` their agent."""

from collections import Counter

from chaos.history import hash_of

OPEN, SET, READ, SUBMIT = ACTIONS = ("form_open", "form_field_set", "form_get_state", "form_submit")
BARRED = {"assistance_off", "disconnected", "no_tab"}
EARNED = {
    OPEN: BARRED,
    SET: BARRED,
    # A retry conflicts with the read that it gave up on, while that still waits.
    READ: BARRED | {"timeout", "id_conflict"},
    SUBMIT: BARRED | {"timeout", "request_expired"},
    # The page's answer may be a repeat, or come when its read has stopped waiting or may no longer be given.
    "state": {"not_found", "assistance_off", "disconnected", "unauthorized"},
    "outcome": {"not_found"},
    "set receipt": {"not_found"},
    "disconnect": set(),
    "allow": set(),
}


def effects(told, history):
    """The events that a request stands for, or none if it needs none."""
    request = told.request

    def find(event_type, **holding):
        return history.find_on_bridge(told.about, event_type, **holding)

    def released(kind, content):
        events = find("Released", kind=kind, hash=hash_of(content))
        return [event for event in events if event.body["detail"]["requestId"] == request["request_id"]]

    def requested():
        return find("BridgeRequested", requestId=request["request_id"], action=told.what)

    stored = {
        OPEN: requested,
        SET: lambda: [event for event in requested() if event.body["operation"]["value"] == request["value"]],
        READ: lambda: released("bridge_state", told.answer["fields"]),
        SUBMIT: lambda: released("bridge_outcome", told.answer),
        "set receipt": lambda: find("ReceiptRecorded", patchId=request["patchId"]),
        "disconnect": lambda: find("BridgeDisconnected"),
        "allow": lambda: find("BridgeReconnected"),
    }
    return stored[told.what]() if told.what in stored and not told.refusal else None


def check(ledger, history):
    requests = (e.body for e in history.events if e.type == "BridgeRequested" and e.body["action"] != READ)
    for (action, request_id), count in Counter((each["action"], each["requestId"]) for each in requests).items():
        if count > 1:
            yield f"The {action} {request_id} is in the log {count} times"
    runs, forms = Counter(ledger.submits), {}
    yield from (f"The page ran {request_id} {count} times" for request_id, count in runs.items() if count > 1)
    for told in ledger.told:
        if told.what == SUBMIT and told.refusal in (None, "request_expired"):
            if bool(runs[told.request["request_id"]]) == bool(told.refusal):
                yield f"{told} was told the opposite of what the page did"
        elif told.what == SET:
            # A set that was refused may have been stored by an earlier attempt.
            forms[told.about] = None if told.refusal else {told.request["field"]: told.request["value"]}
        elif told.what == READ and not told.refusal and forms.get(told.about) not in (None, told.answer["fields"]):
            yield f"{told} does not show the set before it, so the page missed that"

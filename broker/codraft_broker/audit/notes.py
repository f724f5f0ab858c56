"""What an answer says of its own limits. An empty answer must not pass as an all-clear that it is not."""


def unsearched_retired(count: int) -> list[str]:
    return [f"{_retired_sessions_were(count)} not searched. What a session had released goes with it."] if count else []


def uncounted_retired(count: int) -> list[str]:
    return [f"{_retired_sessions_were(count)} not counted. What a session had used goes with it."] if count else []


def uncounted_tokens(answers: int) -> list[str]:
    some = "1 answer" if answers == 1 else f"{answers:,} answers"
    return [f"{some} came with no count of tokens, so the true totals are higher."] if answers else []


def _retired_sessions_were(count: int) -> str:
    return "1 retired session was" if count == 1 else f"{count:,} retired sessions were"


def address_of(user: str, address: str) -> str:
    return f"{address} is the address of the user {user}, and no user's name. Use that name."


def unknown_name(kind: str, name: str, *, has_retired: bool) -> str:
    """A tombstone keeps its form, and the form its fields. It drops the user and the recipients."""
    if kind == "field":
        return f"No form in the log has a field like {name!r}. Check the spelling."
    unknown = f"No session in the log names a {kind} like {name!r}"
    if has_retired and kind != "form":
        return f"{unknown}, but a retired one no longer names any."
    return f"{unknown}. Check the spelling."

"""Reasoning that a server leaves in the text of an answer."""

OPEN, CLOSE = "<think>", "</think>"
# pydantic-ai would take these tags out wherever they stand, in a value that the person gave too. So it is given
# tags that no answer holds.
NO_TAGS: dict[str, object] = {"thinking_tags": ("\0think", "\0/think")}


def without_thinking(text: str) -> str:
    """Some chat templates write the opening tag themselves, so that the answer has only the closing one."""
    start = text.lstrip()
    if start.startswith(("{", "```")):
        return text
    _, closed, answer = text.partition(CLOSE)
    if closed:
        return answer.lstrip()
    return "" if OPEN.startswith(start[: len(OPEN)]) else text

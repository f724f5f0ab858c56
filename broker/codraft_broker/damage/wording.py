"""Numbers in the sentences that name damage."""

from collections.abc import Iterable

MOST_RUNS = 8


def numbered(noun: str, numbers: Iterable[int]) -> str:
    """Such as "message 4" or "messages 4, 7 to 9"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number == runs[-1][1] + 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    named = [str(first) if first == last else f"{first} to {last}" for first, last in runs[:MOST_RUNS]]
    is_one = len(runs) == 1 and runs[0][0] == runs[0][1]
    return f"{noun}{'' if is_one else 's'} {', '.join(named)}{' and more' if len(runs) > MOST_RUNS else ''}"


def messages(number: int) -> str:
    return f"{number:,} message{'' if number == 1 else 's'}"

"""Scores short requests on the built-in forms. The requests and their expected values are model-labelled.

They are grouped by form, so that a local server can reuse its work on the start of the prompt.
"""

import json
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from cronsim import CronSim

from codraft_contracts.forms.catalog import load_forms
from evals.serving import Subject

FIRINGS_COMPARED = 200


class Request(msgspec.Struct, frozen=True):
    form: str
    message: str
    draft: dict[str, Any]
    expected: dict[str, Any]


class Score(msgspec.Struct, frozen=True):
    """Field names. `unasked` were changed though the request gave no value for them."""

    right: list[str]
    wrong: list[str]
    unasked: list[str]


def run(subject: Subject) -> None:
    requests = msgspec.json.Decoder(Request).decode_lines(Path(__file__).with_name("requests.jsonl").read_bytes())
    scores = [_try(subject, number, request) for number, request in enumerate(requests, 1)]
    print()
    for form in dict.fromkeys(request.form for request in requests):
        print(_summary(form, [each for each, request in zip(scores, requests, strict=True) if request.form == form]))
    print(_summary("all", scores))


def _try(subject: Subject, number: int, request: Request) -> Score:
    today, view = datetime.now(UTC).date(), subject.send(request.form, request.draft, request.message)
    draft = dict(request.draft)
    operations = (operation for patch in view["patches"] for operation in patch["operations"])
    for operation in (operation for operation in operations if not operation.get("suggest")):
        name, *inside = operation["path"]
        if inside:
            # Both forms are flat, so this is a position in a list.
            items = draft.get(name) or []
            draft[name] = [*items[: inside[0]], operation.get("value"), *items[inside[0] + 1 :]]
        else:
            draft[name] = operation.get("value")
    fields = load_forms(None)[request.form].manifest.fields
    result = score(request, draft, {field.name: field.empty for field in fields if field.empty}, today)
    notes = [f"{name}={json.dumps(draft.get(name))[:60]}" for name in result.wrong]
    notes += [f"unasked {name}" for name in result.unasked]
    notes += [f"stopped: {view['failure']['code']}"] if view["failure"] else []
    print(f"{number:2} {request.form:12} {len(result.right)}/{len(request.expected)}  {'; '.join(notes)}", flush=True)
    return result


def _summary(name: str, scores: list[Score]) -> str:
    right, wrong = sum(len(each.right) for each in scores), sum(len(each.wrong) for each in scores)
    unasked, whole = sum(len(each.unasked) for each in scores), sum(not (s.wrong or s.unasked) for s in scores)
    accuracy = f"{right}/{right + wrong} fields right ({right / (right + wrong):.0%})"
    return f"{name:12} {accuracy}, {unasked} changed unasked, {whole}/{len(scores)} requests wholly right"


def score(request: Request, draft: dict[str, Any], defaults: dict[str, Any], today: date) -> Score:
    """`draft` is the request's own, after every operation that is not a suggestion."""
    right = [name for name, expected in request.expected.items() if _matches(expected, draft.get(name), today)]
    before, after = defaults | request.draft, defaults | draft
    changed = [name for name in before | after if before.get(name) != after.get(name)]
    wrong = [name for name in request.expected if name not in right]
    return Score(right, wrong, [name for name in changed if name not in request.expected])


def _matches(expected: Any, value: Any, today: date) -> bool:
    match expected:
        case {"words": words}:
            return isinstance(value, str) and all(word in value.casefold() for word in words)
        case {"cron": schedule}:
            return isinstance(value, str) and _firings(value) == _firings(schedule)
        case {"days_from_today": days}:
            return bool(value == str(today + timedelta(days=days)))
        case {"equals": whole}:
            return bool(value == whole)
    return bool(value == expected)


def _firings(schedule: str) -> list[datetime]:
    return list(islice(CronSim(schedule, datetime(2031, 1, 1, tzinfo=UTC)), FIRINGS_COMPARED))
